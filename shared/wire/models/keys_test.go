package models_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/backend/vault/local"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/testenv"
	"github.com/saturday/saturday/shared/wire/models"
)

// laptop writes a home's settings, and reads them with variables given as NAME=value.
func laptop(t *testing.T, home, yaml, variables string) models.Named {
	t.Helper()
	env := map[string]string{}
	for entry := range strings.FieldsSeq(variables) {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	getenv := func(name string) string { return env[name] }
	testenv.Want(t, os.WriteFile(filepath.Join(home, settings.FileName), []byte(yaml+priced), 0o600), nil)
	owner, err := settings.Load(home, getenv)
	testenv.Want(t, err, nil)
	return models.Named{Settings: owner, Vault: local.New(filepath.Join(home, "secrets"), getenv), Machine: &models.Machine{Home: home, Getenv: getenv}}
}

// keySent returns the key that research sends, "none", or the error.
func keySent(t *testing.T, n models.Named) string {
	sent := &recorder{}
	n.HTTP = &http.Client{Transport: sent}
	choice, err := n.For(t.Context(), settings.Research)
	if err != nil {
		return err.Error()
	}
	_, _ = choice.Model.Reply(t.Context(), model.Request{})
	if _, rest, found := strings.Cut(sent.header, "Bearer "); found {
		return "<" + strings.Split(rest, "]")[0] + ">"
	}
	return "none"
}

func TestEachVendorGetsItsOwnKey(t *testing.T) {
	const usual, general = "ANTHROPIC_API_KEY=A OPENAI_API_KEY=O", " SATURDAY_MODEL_KEY=G"
	for _, c := range []struct{ yaml, variables, want string }{
		{stages(claude, claude), usual, "<A>"},
		{stages(claude, claude), usual + general, "<G>"},
		{stages(claude, claude), "OPENAI_API_KEY=O", "ANTHROPIC_API_KEY"},
		{stages(claude, gpt), usual + general, "<A>"},
		{stages(gpt, claude), usual, "<O>"},
		{stages(gpt, claude), "ANTHROPIC_API_KEY=A" + general, "each needs a key of its own"},
		{stages(gpt, claude), usual + " SATURDAY_MODEL_KEY_OPENAI=own", "<own>"},
		{stages(llama, llama) + address, usual, "none"},
		{stages(llama, claude) + address, usual + general, "none"},
		{stages(claude, llama) + address, usual + general, "<A>"},
		{stages(llama, claude) + address, "SATURDAY_MODEL_KEY_COMPATIBLE=own" + general, "<own>"},
	} {
		if got := keySent(t, laptop(t, t.TempDir(), c.yaml, c.variables)); !strings.Contains(got, c.want) {
			t.Errorf("%swith %s: got %s, want %s", c.yaml, c.variables, got, c.want)
		}
	}
}

func TestAStoredKeyGoesToOneRecipient(t *testing.T) {
	home, named := t.TempDir(), "model: "+claude+"\n"
	for _, step := range []struct{ store, yaml, variables, want string }{
		{"first", named, "SATURDAY_MODEL=" + gpt, "is for anthropic/"},
		{"", named, "", "<first>"},
		{"", named + address, "", "is for anthropic/"},
		{"", stages(llama, llama) + address, "", "none"},
		{"", stages(claude, gpt), "", "<first>"},
		{"", stages(gpt, gpt), "OPENAI_API_KEY=O", "<O>"},
		{"second", address, "SATURDAY_MODEL=" + llama, "<second>"},
		{"", address, "SATURDAY_MODEL_URL=http://127.0.0.1:9/v1 SATURDAY_MODEL=" + llama, "none"},
	} {
		n := laptop(t, home, step.yaml, step.variables)
		if step.store != "" {
			testenv.Want(t, n.Vault.Put(t.Context(), vault.ModelKey, step.store), nil)
		}
		if got := keySent(t, n); !strings.Contains(got, step.want) {
			t.Errorf("%+v gave %s", step, got)
		}
	}
}

func TestAPromisedModelIsNotSentItsSuccessorsKey(t *testing.T) {
	n := laptop(t, t.TempDir(), stages(llama, llama)+address, "SATURDAY_MODEL_KEY=G")
	if _, err := n.Promised(t.Context(), record.Model{Name: claude}); err == nil || !strings.Contains(err.Error(), "needs a key") {
		t.Errorf("err = %v", err)
	}
}

func TestOnlyAPrivateServerIsFreeUnasked(t *testing.T) {
	for host, free := range map[string]bool{
		"localhost:1": true, "[::1]": true, "192.168.1.9": true, "100.101.2.3": true, "ollama:11434": true, "host.docker.internal": true,
		"gateway.example": false, "203.0.113.7": false, "[2001:db8::1]": false, "localhost.example": false,
	} {
		n := laptop(t, t.TempDir(), stages(llama, llama), "SATURDAY_MODEL_URL=http://"+host+"/v1")
		if _, err := n.For(t.Context(), settings.Research); (err == nil) != free || !free && !strings.Contains(err.Error(), "input: 0, output: 0") {
			t.Errorf("%s: %v", host, err)
		}
		n.Settings.Prices[llama] = model.Price{}
		_, err := n.For(t.Context(), settings.Research)
		testenv.Want(t, err, nil)
	}
}
