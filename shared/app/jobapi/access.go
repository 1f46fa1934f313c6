package jobapi

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/llm/model"
)

// Access is what a job needs to call the owner's models, and none of the other settings.
type Access struct {
	Key            string                                 `json:"key,omitempty"`
	Model          string                                 `json:"model,omitempty"`
	Stages         map[settings.Stage]settings.StageModel `json:"stages,omitempty"`
	URL            string                                 `json:"url,omitempty"`
	MaxTokensField string                                 `json:"max_tokens_field,omitempty"`
	Extra          map[string]json.RawMessage             `json:"extra,omitempty"`
	CacheTTL       time.Duration                          `json:"cache_ttl,omitempty"`
	Prices         map[string]model.Price                 `json:"prices,omitempty"`
}

// Grant reads the owner's access.
func Grant(ctx context.Context, owner settings.Settings, secrets vault.Vault) (Access, error) {
	key, err := secrets.Get(ctx, vault.ModelKey)
	if err != nil && !errors.Is(err, vault.ErrNotSet) {
		return Access{}, err
	}
	return Access{key, owner.Model, owner.Stages, owner.ModelURL, owner.MaxTokensField, owner.ModelExtra, owner.CacheTTL, owner.Prices}, nil
}

// Settings is the access, less its key, as the owner's settings.
func (a Access) Settings() settings.Settings {
	return settings.Settings{
		Model: a.Model, Stages: a.Stages, ModelURL: a.URL, MaxTokensField: a.MaxTokensField, ModelExtra: a.Extra, CacheTTL: a.CacheTTL, Prices: a.Prices,
	}
}
