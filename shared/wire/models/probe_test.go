package models_test

import (
	"errors"
	"net/http"
	"testing"

	"github.com/saturday/saturday/shared/backend/vault/local"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/wire/models"
)

func TestAProbeTriesTheKeyAndCallsNoModel(t *testing.T) {
	server := modeltest.Serve(t, nil)
	server.Key = "right"
	for _, provider := range []string{"anthropic", "openai", "compatible"} {
		probe := func(key string) error {
			owner := settings.Settings{Model: provider + "/m", ModelURL: server.URL, Prices: map[string]model.Price{provider + "/m": {}}}
			secrets := local.New(t.TempDir(), func(string) string { return key })
			choice, err := models.Named{Settings: owner, Vault: secrets}.For(t.Context(), settings.Research)
			if err != nil {
				t.Fatal(err)
			}
			return choice.Model.(model.Prober).Probe(t.Context())
		}
		refusal, refused := errors.AsType[*model.Error](probe("wrong"))
		if err := probe("right"); err != nil || !refused || refusal.Status != http.StatusUnauthorized || len(server.Requests()) > 0 {
			t.Errorf("%s: the right key gave %v, and the wrong one %v", provider, err, refusal)
		}
	}
}
