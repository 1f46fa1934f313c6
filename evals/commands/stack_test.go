package commands_test

import (
	"encoding/json"
	"errors"
	"html"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/scheduler"
	"github.com/aws/aws-sdk-go-v2/service/scheduler/types"
	"github.com/aws/aws-sdk-go-v2/service/sns"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/codehost/codehosttest"
	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/safety/signing"
)

// TestAStack follows one owner from the deploy on, so each part needs those before it.
func TestAStack(t *testing.T) {
	d := deploy(t)
	for _, part := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"setup", d.setUp}, {"daily commands", d.daily}, {"adopt", d.adopt},
		{"setup again", d.setUpAgain}, {"doctor", d.examine}, {"the wrong home", d.wrongHome},
	} {
		if !t.Run(part.name, part.run) {
			return
		}
	}
}

func (d *deployed) findings(t *testing.T, flags string) (found []record.Finding) {
	must(t, json.Unmarshal([]byte(d.run(t, 0, "findings --json "+flags)), &found))
	return found
}

func (d *deployed) secret(t *testing.T, name vault.Name) string {
	value, err := d.home(t).Vault.Get(t.Context(), name)
	must(t, err)
	return value
}

func (d *deployed) setUp(t *testing.T) {
	d.run(t, 0, "scout", "Home: this machine")
	d.run(t, 0, "decide "+d.findings(t, "")[0].ID+" no on purpose")
	file := filepath.Join(os.Getenv("SATURDAY_HOME"), "settings.yaml")
	must(t, os.WriteFile(file, []byte("# Mine.\neffort: low\n"), 0o600))

	t.Setenv("SATURDAY_RESEND_URL", d.resend.URL)
	t.Setenv("SATURDAY_GITHUB_API_URL", d.hub.URL)
	t.Setenv("SATURDAY_RESEND_KEY", "wrong")
	d.run(t, 1, "setup --stack teem", "no such stack")
	d.run(t, 2, "setup --stack team --repo shop", "owner/name")
	d.run(t, 1, "setup --stack team", "Missing: a repository", "Missing: a Resend key that works", "Missing: the passphrase", "Missing: the GitHub App")
	if text, _ := os.ReadFile(file); string(text) != "# Mine.\neffort: low\nstack:\n  name: team\n  region: us-east-1\n" {
		t.Errorf("the laptop's settings are now %q", text)
	}

	t.Setenv("SATURDAY_RESEND_KEY", resendKey)
	t.Setenv("SATURDAY_PASSPHRASE", "four quite unrelated words")
	d.heard = func(line string) {
		if page := regexp.MustCompile(`http://127\.0\.0\.1:\d+/\w+`).FindString(line); page != "" {
			createApp(t, page, d.hub.URL+"/organizations/acme/settings/apps/new")
		}
	}
	d.run(t, 0, "setup --repo acme/shop --mail-to owner@example.com --mail-from saturday@example.com --create-app --org acme --month-cap 40",
		"Stored github-app", "said No to on this machine, now copied to the stack: 1", "5 scouts", "cannot fund the schedule", "The stack is set up")
	d.heard = nil
	if sent := d.resend.Sent(); len(sent) != 1 || !strings.Contains(sent[0].Text, "https://pages.example.com/l/") {
		t.Errorf("want one test email with a link to the stack, got %v", sent)
	}
	must(t, signing.CheckPassphrase(d.secret(t, vault.Passphrase), "four quite unrelated words"))
}

// createApp does what a browser would with setup's page, after trying an answer with another state.
func createApp(t *testing.T, page, registration string) {
	send := func(method, address, form string) (int, string) {
		request, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(form))
		must(t, err)
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		return fetch(t, request)
	}
	if status, _ := send(http.MethodGet, page[:strings.LastIndex(page, "/")]+"/created?code=other&state=other", ""); status != http.StatusForbidden {
		t.Errorf("an answer with another state got %d", status)
	}
	_, body := send(http.MethodGet, page, "")
	form := regexp.MustCompile(`action="([^"]*)".*value="([^"]*)"`).FindStringSubmatch(body)
	if form == nil || !strings.HasPrefix(form[1], registration+"?") {
		t.Fatalf("the page does not post to %s: %s", registration, body)
	}
	if status, body := send(http.MethodPost, form[1], url.Values{"manifest": {html.UnescapeString(form[2])}}.Encode()); status != http.StatusOK {
		t.Fatalf("creating the App: %d %s", status, body)
	}
}

func (d *deployed) daily(t *testing.T) {
	d.run(t, 2, "scout --cap 5", "do not apply to a stack")
	d.run(t, 1, "scout --topic refused", "saturday: not today")
	d.run(t, 0, "scout --json", `"home":{"kind":"stack","stack":"team","region":"us-east-1","account":"123456789012"}`, "default branch of github.com/acme/shop", `"verdict":"rejected"`)
	waiting := d.findings(t, "--state waiting")
	if len(waiting) != 1 || len(d.resend.Sent()) != 2 {
		t.Fatalf("want one finding, the other being an imported No, and its email; got %d and %d emails", len(waiting), len(d.resend.Sent()))
	}
	d.run(t, 0, "decide "+waiting[0].ID+" other ask the authors", "The stack will act on it within five minutes")
	if d.run(t, 0, "status", "Not done yet: issue "+waiting[0].ID); len(d.shop.Issues()) > 0 {
		t.Error("the laptop opened the issue, which is the sweeper's to open")
	}
}

func (d *deployed) setUpAgain(t *testing.T) {
	token := strings.TrimSpace(strings.TrimPrefix(d.run(t, 0, "link"), "https://pages.example.com/l/"))
	open := func() error {
		keys, err := signing.ParseKeys(d.secret(t, vault.LinkKeys))
		must(t, err)
		_, err = keys.Open(token, time.Now())
		return err
	}
	all := func() (text string) {
		for _, name := range []vault.Name{vault.LinkKeys, vault.SealKeys, vault.PeopleKey, vault.Passphrase, vault.ResendKey, vault.GitHubApp} {
			text += d.secret(t, name)
		}
		return text + d.run(t, 0, "setup --show")
	}
	d.run(t, 0, "decide "+d.findings(t, "--state rejected")[0].ID+" undo")
	d.run(t, 0, "pause", "Paused all on the stack team")
	before := all()
	t.Setenv("SATURDAY_MAIL_TO", "laptop@example.com")
	t.Setenv("SATURDAY_PASSPHRASE", "five other quite unrelated words")
	d.run(t, 0, "setup", "No test email was sent")
	if d.run(t, 0, "status", "Everything is paused"); all() != before || len(d.findings(t, "--state rejected")) > 0 {
		t.Error("a repeat changed a secret, a setting or an answer")
	}
	d.run(t, 0, "resume")

	const again = "setup --no-test-email "
	d.run(t, 0, again+"--rotate link-keys --replace passphrase --month-cap 200", "Rotated link-keys")
	must(t, errors.Join(open(), signing.CheckPassphrase(d.secret(t, vault.Passphrase), "five other quite unrelated words")))
	if d.run(t, 0, again+"--replace link-keys"); !errors.Is(open(), signing.ErrUnknownKey) {
		t.Error("a link outlived the replacement of its key")
	}
	d.run(t, 2, again+"--replace resend-key", "SATURDAY_RESEND_KEY")
	d.run(t, 2, again+"--set caps.mnth=3", "month")
	d.run(t, 1, again+"--model anthropic/claude-opus-5-6", "needs a key")
	t.Setenv("SATURDAY_MODEL_KEY", "first")
	d.run(t, 0, again, "Stored model-key")
	d.run(t, 2, again+"--model compatible/m --model-url "+d.hub.URL, "would go to another provider")
	d.run(t, 0, again+"--model compatible/m --replace model-key --model-url "+d.hub.URL, "Replaced model-key")

	waiting := d.findings(t, "--state waiting")
	d.run(t, 0, "decide "+waiting[0].ID+" yes --dry-run", "saturday-build.yml")
	d.shop.Commit(map[string]string{".github/workflows/saturday-build.yml": "on: workflow_dispatch\n"})
	d.run(t, 0, "decide "+waiting[0].ID+" yes --dry-run", "pull request")
}

func (d *deployed) examine(t *testing.T) {
	d.run(t, 1, "doctor", "nobody is subscribed", "no enabled schedule", "could not be tested") // the model's address is no model server's
	_, err := sns.NewFromConfig(d.aws).Subscribe(t.Context(), &sns.SubscribeInput{
		TopicArn: new(d.home(t).Outputs.Alarms), Protocol: new("email"), Endpoint: new("owner@example.com"),
	})
	must(t, err)
	_, err = scheduler.NewFromConfig(d.aws).CreateSchedule(t.Context(), &scheduler.CreateScheduleInput{
		Name: new("tick"), ScheduleExpression: new("cron(0 6 ? * SAT *)"), FlexibleTimeWindow: &types.FlexibleTimeWindow{Mode: types.FlexibleTimeWindowModeOff},
		Target: &types.Target{Arn: new("arn:aws:lambda:us-east-1:123456789012:function:researcher"), RoleArn: new("arn:aws:iam::123456789012:role/tick")},
	})
	must(t, err)
	provider := modeltest.Serve(t, nil)
	provider.Key = "second"
	replace := "setup --no-test-email --replace model-key --model-url " + provider.URL
	t.Setenv("SATURDAY_MODEL_KEY", "first")
	d.run(t, 0, replace)
	d.run(t, 0, "resume evolve")
	d.run(t, 1, "doctor", "does not accept the key", "--replace model-key", "has no .github/workflows/saturday-evolve.yml", "has no .github/workflows/saturday-reproduce.yml")
	t.Setenv("SATURDAY_MODEL_KEY", "second")
	d.run(t, 0, replace)
	d.run(t, 0, "pause evolve")
	d.shop.Commit(map[string]string{".github/workflows/saturday-reproduce.yml": "on: workflow_dispatch\n"})
	sent := len(d.resend.Sent())
	t.Log(d.run(t, 0, "doctor", "0 warnings, 0 failed"))

	d.skew = 9 * 24 * time.Hour
	d.hub.Configure(func(c *codehosttest.Config) { c.Granted["issues"] = codehost.ReadAccess })
	d.put(t, "secrets/seal-keys", "damaged")
	d.run(t, 1, "doctor --json", `"ok":false`, "lacks issues: write", "hours late", "--replace seal-keys", "has waited")
	if d.skew = 0; len(d.resend.Sent()) != sent {
		t.Error("doctor sent an email")
	}
}

func (d *deployed) put(t *testing.T, name, value string) {
	_, err := ssm.NewFromConfig(d.aws).PutParameter(t.Context(), &ssm.PutParameterInput{Name: new("/saturday/team/" + name), Value: &value, Type: "String", Overwrite: new(true)})
	must(t, err)
}

func (d *deployed) wrongHome(t *testing.T) {
	d.run(t, 2, "serve --stack team", "runs only on this machine")
	d.run(t, 2, "pause --stack=", "--stack is empty")
	d.run(t, 2, "pause --local --stack team", "--local cannot be combined with --stack")
	d.run(t, 1, "pause --region eu-west-1", "no such stack", "Nothing was done")
	d.run(t, 0, "status --local --json", `"home":{"kind":"local","path":`, `"all":true`)
	d.run(t, 0, "pause --local", "Paused all on this machine")
	d.run(t, 0, "status --json", `"all":true`)

	d.put(t, "settings", "planet: x")
	d.run(t, 0, "pause", "Paused all on the stack team")
	d.run(t, 1, "doctor", "planet")

	d.run(t, 0, "resume --local")
	t.Setenv("AWS_ENDPOINT_URL", d.resend.URL) // it answers, but not as AWS
	d.run(t, 1, "pause", "cannot be reached")
	d.run(t, 0, "status --local --json", `"all":true`)
}
