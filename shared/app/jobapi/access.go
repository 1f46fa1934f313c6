package jobapi

import (
	"context"
	"encoding/json"
	"time"

	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/llm/model"
)

// Access is what a job needs to call the owner's models, and none of the other settings.
type Access struct {
	Key string `json:"key,omitempty"`
	// OwnKeys are the keys that are each for one provider.
	OwnKeys        map[vault.Name]string                  `json:"own_keys,omitempty"`
	Workspace      string                                 `json:"workspace,omitempty"`
	ContextSize    int                                    `json:"context_size,omitempty"`
	Model          string                                 `json:"model,omitempty"`
	Stages         map[settings.Stage]settings.StageModel `json:"stages,omitempty"`
	URL            string                                 `json:"url,omitempty"`
	MaxTokensField string                                 `json:"max_tokens_field,omitempty"`
	Extra          map[string]json.RawMessage             `json:"extra,omitempty"`
	CacheTTL       time.Duration                          `json:"cache_ttl,omitempty"`
	Prices         map[string]model.Price                 `json:"prices,omitempty"`
}

// Grant reads the owner's access. It holds no key that the settings would not use.
func Grant(ctx context.Context, owner settings.Settings, secrets vault.Vault) (a Access, err error) {
	a = Access{
		Model: owner.Model, Stages: owner.Stages, URL: owner.ModelURL, MaxTokensField: owner.MaxTokensField, Extra: owner.ModelExtra,
		CacheTTL: owner.CacheTTL, Prices: owner.Prices, Workspace: owner.Workspace, ContextSize: owner.ContextSize, OwnKeys: map[vault.Name]string{},
	}
	for _, provider := range owner.Providers(model.Provider.TakesKey) {
		name := vault.ModelKeyOf(provider)
		key, err := vault.Optional(ctx, secrets, name)
		if err == nil && key != "" {
			a.OwnKeys[name] = key
		} else if err == nil && provider == owner.GeneralKeyRecipient().Provider {
			a.Key, err = vault.Optional(ctx, secrets, vault.ModelKey)
		}
		if err != nil {
			return Access{}, err
		}
	}
	return a, nil
}

// Secret returns one of the keys, or "".
func (a Access) Secret(name vault.Name) string {
	if name == vault.ModelKey {
		return a.Key
	}
	return a.OwnKeys[name]
}

// Settings is the access, less its keys, as the owner's settings.
func (a Access) Settings() settings.Settings {
	return settings.Settings{
		Model: a.Model, Stages: a.Stages, ModelURL: a.URL, MaxTokensField: a.MaxTokensField, ModelExtra: a.Extra, CacheTTL: a.CacheTTL, Prices: a.Prices,
		Workspace: a.Workspace, ContextSize: a.ContextSize,
	}
}
