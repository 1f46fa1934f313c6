package setup

import (
	"errors"
	"testing"

	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/backend/vault/local"
	"github.com/saturday/saturday/shared/config/settings"
)

func TestASourcesSecretIsStoredKeptAndReplaced(t *testing.T) {
	secrets := local.New(t.TempDir(), func(string) string { return "" })
	for _, step := range []struct {
		given   string
		replace []vault.Name
		want    string
	}{{"", nil, ""}, {"first", nil, "first"}, {"second", nil, "first"}, {"second", []vault.Name{"source-chat"}, "second"}} {
		env := map[string]string{"SATURDAY_SOURCE_CHAT": step.given}
		w := wizard{
			Setup:   Setup{Vault: secrets, Getenv: func(name string) string { return env[name] }, Say: func(string) {}},
			Request: Request{Replace: step.replace},
			owner:   settings.Settings{Sources: map[string]settings.Source{"chat": {Auth: "SATURDAY_SOURCE_CHAT"}, "open": {}}},
		}
		if err := errors.Join(w.checkRequest(t.Context()), w.sourceSecrets(t.Context())); err != nil {
			t.Fatal(err)
		}
		if got, _ := vault.Optional(t.Context(), w.Vault, "source-chat"); got != step.want || (got == "") != (len(w.report.Missing) == 1) {
			t.Errorf("%+v: it is %q, and missing are %q", step, got, w.report.Missing)
		}
	}
}
