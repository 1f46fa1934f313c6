package rig

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/awsstack/params"
	"github.com/saturday/saturday/shared/backend/codehost/codehosttest"
	"github.com/saturday/saturday/shared/backend/mail/mailtest"
	"github.com/saturday/saturday/shared/backend/store/dynamo"
	"github.com/saturday/saturday/shared/backend/switches"
	switchssm "github.com/saturday/saturday/shared/backend/switches/ssm"
	"github.com/saturday/saturday/shared/backend/vault"
	vaultssm "github.com/saturday/saturday/shared/backend/vault/ssm"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/safety/jobidentity/jobidentitytest"
	"github.com/saturday/saturday/shared/safety/signing"
)

// The owner of every stack.
const (
	Owner      = "owner@example.com"
	Passphrase = "a long walk before coffee"
)

const modelName = "anthropic/claude-opus-5-6"

// World is a stack that has been set up, with the services that it talks to.
type World struct {
	*Stack
	GitHub   *codehosttest.Server
	Resend   *mailtest.Resend
	Model    *modeltest.Server
	DB       *record.DB
	Switches switches.Board

	issuer  *jobidentitytest.Issuer
	secrets map[vault.Name]string
}

// SetUp gives a stack its secrets and switches, as "saturday setup" does. Add repositories to GitHub, then Watch them.
// When the test ends it checks that the logs are JSON, and hold no secret or link.
func (s *Stack) SetUp(script modeltest.Script) *World {
	t := s.t
	t.Helper()
	const resendKey, modelKey = "re_" + "stand-in-key", "sk-" + "stand-in-key"
	w := &World{
		Stack: s, GitHub: codehosttest.Serve(t), Resend: mailtest.Serve(t, mailtest.Options{APIKey: resendKey}),
		Model: modeltest.Serve(t, script), DB: record.Open(dynamo.New(s.AWS, s.Outputs.Table)),
	}
	hash, err := signing.HashPassphrase(Passphrase)
	must(t, err)
	w.secrets = map[vault.Name]string{
		vault.LinkKeys: signing.NewKeys().Encode(), vault.SealKeys: signing.NewKeys().Encode(), vault.PeopleKey: signing.NewKeys().Encode(),
		vault.Passphrase: hash, vault.ResendKey: resendKey, vault.ModelKey: modelKey, vault.GitHubApp: w.GitHub.AppSecret(),
	}
	for name, value := range w.secrets {
		must(t, vaultssm.New(s.AWS, s.Name.Secrets(), time.Now).Put(t.Context(), name, value))
	}
	board := switchssm.New(s.AWS, s.Name.Switches())
	w.Switches = board
	_, err = board.Create(t.Context())
	must(t, err)
	t.Cleanup(func() {
		s.Settle()
		w.checkLogs(t)
	})
	return w
}

// Secret stores one more secret, which the logs must not hold either.
func (w *World) Secret(name vault.Name, value string) {
	w.t.Helper()
	w.secrets[name] = value
	must(w.t, vaultssm.New(w.AWS, w.Name.Secrets(), time.Now).Put(w.t.Context(), name, value))
}

// Watch writes the owner's settings. Each repository is a line of YAML: owner/name, or {name: …, every: …}.
func (w *World) Watch(repos ...string) { w.Configure("repos: [" + strings.Join(repos, ", ") + "]\n") }

// Configure writes the owner's settings: this YAML, after the lines that point at the stand-ins.
func (w *World) Configure(more string) {
	w.t.Helper()
	text := fmt.Sprintf("model: %s\nmodel_url: %s\nmail: {to: [%s], resend_url: %q}\ngithub: {api_url: %q%s}\n",
		modelName, w.Model.URL, Owner, w.Resend.URL, w.GitHub.URL, w.issuerSetting())
	must(w.t, params.New(w.AWS, w.Name).PutSettings(w.t.Context(), text+more))
}

// Billed is what the model's vendor would charge for the calls so far.
func (w *World) Billed() (sum money.Amount) {
	price, _ := model.ListPrice(modelName)
	for _, exchange := range w.Model.Exchanges() {
		sum += price.Cost(exchange.Usage)
	}
	return sum
}

// Switch turns a kill switch on or off. It may be called from a model's script.
func (w *World) Switch(name switches.Name, on bool) {
	w.check(w.Switches.Set(context.Background(), name, on))
}

// Runs lists every run, newest first.
func (w *World) Runs() []*record.Run {
	w.t.Helper()
	runs, err := w.DB.Runs(w.t.Context(), "")
	must(w.t, err)
	return runs
}

// Link returns the address of the first button in an email whose label starts so.
func (w *World) Link(email mailtest.Email, label string) string {
	w.t.Helper()
	found := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(label) + `[^:\n]*: (https://\S+)`).FindStringSubmatch(email.Text)
	if found == nil {
		w.t.Fatalf("the email has no %s button:\n%s", label, email.Text)
	}
	return found[1]
}

func (w *World) checkLogs(t testing.TB) {
	private := []string{Passphrase, w.Outputs.URL + "/l/", "PRIVATE KEY"}
	for _, secret := range w.secrets {
		private = append(private, secret)
	}
	for _, request := range w.GitHub.Requests() {
		private = append(private, request.Token)
	}
	for _, line := range w.Logs() {
		if !strings.HasPrefix(line, "{") && !strings.Contains(line, "(rapid)") { // rapid is the emulator
			t.Errorf("a line in the log is not JSON: %s", line)
		}
		for _, text := range private {
			if text != "" && strings.Contains(line, text) {
				t.Errorf("a line in the log holds a secret or a link: %s", line)
			}
		}
	}
}
