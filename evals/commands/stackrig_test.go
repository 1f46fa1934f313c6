package commands_test

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/saturday/saturday/shared/app/cli"
	"github.com/saturday/saturday/shared/backend/codehost/codehosttest"
	"github.com/saturday/saturday/shared/backend/codehost/github"
	"github.com/saturday/saturday/shared/backend/mail"
	"github.com/saturday/saturday/shared/backend/mail/mailtest"
	"github.com/saturday/saturday/shared/backend/mail/resend"
	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/check/docdrift"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/config/stack"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/notify"
	"github.com/saturday/saturday/shared/flow/scout"
	"github.com/saturday/saturday/shared/repo/git/gittest"
	"github.com/saturday/saturday/shared/testenv"
	"github.com/saturday/saturday/shared/testenv/moto"
	"github.com/saturday/saturday/shared/wire"
	"github.com/saturday/saturday/shared/wire/cloud/githubapp"
)

const resendKey = "re_" + "stand-in"

// tinyStack has the parts of template.yaml that the command line touches.
const tinyStack = `
Resources:
  Table:
    Type: AWS::DynamoDB::Table
    Properties:
      TableName: records
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions: [{AttributeName: pk, AttributeType: S}, {AttributeName: sk, AttributeType: S}]
      KeySchema: [{AttributeName: pk, KeyType: HASH}, {AttributeName: sk, KeyType: RANGE}]
  Bucket: {Type: "AWS::S3::Bucket", Properties: {BucketName: blobs}}
  Alarms: {Type: "AWS::SNS::Topic", Properties: {TopicName: alarms}}
  Outputs:
    Type: AWS::SSM::Parameter
    Properties:
      Name: /saturday/team/outputs
      Type: String
      Value: >-
        {"url": "https://pages.example.com", "table": "records", "bucket": "blobs", "researcher": "researcher",
        "machine": "arn:aws:states:us-east-1:123456789012:stateMachine:team-scout",
        "alarms": "arn:aws:sns:us-east-1:123456789012:alarms", "schedule": "cron(0 6 ? * SAT *)", "time_zone": "UTC"}
`

// deployed is a stack called team that has just been deployed, and a checkout of acme/shop as the working folder.
type deployed struct {
	aws    aws.Config
	hub    *codehosttest.Server
	shop   *codehosttest.Repo
	resend *mailtest.Resend
	// skew moves the command line's clock, and heard is given each line of its standard error.
	skew  time.Duration
	heard func(string)
}

func deploy(t *testing.T) *deployed {
	endpoint, cfg := moto.Start(t)
	testenv.Clear(t)
	files := map[string]string{"README.md": "See [the guide](docs/guide.md).\n\nAnd [the notes](docs/notes.md).\n", "docs/other.md": "# Other\n"}
	d := &deployed{aws: cfg, hub: codehosttest.Serve(t), resend: mailtest.Serve(t, mailtest.Options{APIKey: resendKey, Domains: []string{"example.com"}})}
	d.shop = d.hub.Add("acme/shop", files)
	checkout := gittest.New(t, files)
	checkout.Git("remote", "add", "origin", "git@github.com:acme/shop.git")
	t.Chdir(checkout.Dir)
	researcher := httptest.NewServer(d.researcher(t))
	t.Cleanup(researcher.Close)
	t.Setenv("SATURDAY_HOME", t.TempDir())
	t.Setenv("AWS_ENDPOINT_URL", endpoint)
	t.Setenv("AWS_ENDPOINT_URL_LAMBDA", researcher.URL)

	form := url.Values{"Action": {"CreateStack"}, "Version": {"2010-05-15"}, "StackName": {"team"}, "TemplateBody": {tinyStack}}
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, endpoint, strings.NewReader(form.Encode()))
	must(t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=testing/20260101/us-east-1/cloudformation/aws4_request") // moto routes by it
	if status, body := fetch(t, request); status != http.StatusOK {
		t.Fatalf("create the stack: %d %s", status, body)
	}
	return d
}

func (d *deployed) system() wire.System {
	return wire.System{Getenv: os.Getenv, Now: func() time.Time { return time.Now().Add(d.skew) }, HTTP: &http.Client{}}
}

func (d *deployed) home(t *testing.T) *wire.RemoteHome {
	home, err := wire.OnStack(t.Context(), d.system(), settings.Stack{Name: "team"})
	must(t, err)
	return home
}

// researcher answers Lambda's Invoke, and then takes the run through the real steps. evals/cloud tests the function itself.
func (d *deployed) researcher(t *testing.T) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var event stack.Event
		must(t, json.NewDecoder(r.Body).Decode(&event))
		if event.Topic == "refused" {
			w.Header().Set("X-Amz-Function-Error", "Unhandled")
			must(t, json.NewEncoder(w).Encode(map[string]string{"errorType": stack.Refused, "errorMessage": "not today"}))
			return
		}
		ctx, home := t.Context(), d.home(t)
		must(t, home.ReadSettings(ctx))
		run, err := home.Env.Start(ctx, flow.Order{Repo: event.Repo, Name: "acme/shop"})
		must(t, err)
		code := githubapp.Code{Client: github.New(github.Options{APIURL: d.hub.URL, Token: d.hub.Tokens})}
		env, caps := home.Env, home.Settings.Caps
		mailer := notify.Mailer{
			Env: env, Linker: home.Linker, From: home.Settings.Mail.Sender(), To: home.Settings.Mail.To,
			Sender: func(ctx context.Context) (mail.Sender, error) {
				key, err := home.Vault.Get(ctx, vault.ResendKey)
				return resend.New(&http.Client{}, home.Settings.Mail.ResendURL, key), err
			},
		}
		effects := flow.Effects{Env: env, Handlers: map[record.EffectKind]flow.EffectHandler{record.SendMail: mailer.Handler()}}
		go func() {
			if _, err := (scout.Scout{
				Env: env, Code: code, Drift: docdrift.Engine{}, Mask: home.Mask, Models: home.Models(),
				Caps: caps, Mailer: mailer, Effects: effects,
			}).Run(ctx, run.ID); err != nil && ctx.Err() == nil {
				t.Error(err)
			}
		}()
		must(t, json.NewEncoder(w).Encode(stack.Started{Run: run.ID}))
	}
}

type listener struct {
	bytes.Buffer
	heard func(string)
}

func (l *listener) Write(line []byte) (int, error) {
	if l.heard != nil {
		l.heard(string(line))
	}
	return l.Buffer.Write(line)
}

// run types a command, and checks its exit code and that it printed each of the phrases. It returns standard output.
func (d *deployed) run(t *testing.T, code int, line string, phrases ...string) string {
	t.Helper()
	var out bytes.Buffer
	remarks := listener{heard: d.heard}
	got := cli.Run(t.Context(), strings.Fields(line), cli.Process{System: d.system(), In: strings.NewReader(""), Out: &out, Err: &remarks})
	all := remarks.String() + out.String()
	if got != code || strings.Contains(all, resendKey) || strings.Contains(all, "PRIVATE KEY") {
		t.Fatalf("saturday %s: exit %d, want %d and no secret:\n%s", line, got, code, all)
	}
	for _, phrase := range phrases {
		if !strings.Contains(all, phrase) {
			t.Errorf("saturday %s does not say %q:\n%s", line, phrase, all)
		}
	}
	return out.String()
}

func fetch(t *testing.T, request *http.Request) (status int, body string) {
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	var text bytes.Buffer
	_, err = text.ReadFrom(response.Body)
	must(t, err)
	return response.StatusCode, text.String()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
