package models

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/llm/model"
)

// Named picks each stage's model from the owner's settings.
type Named struct {
	Settings settings.Settings
	Vault    vault.Vault
	HTTP     *http.Client
	// AWS is for a bedrock/ model. If it is nil, the usual configuration is loaded.
	AWS *aws.Config
}

// For returns the model of a stage, or nil if the owner named none. A mistake in the set-up is a *config.Error.
func (n Named) For(ctx context.Context, stage settings.Stage) (*model.Choice, error) {
	named := n.Settings.For(stage)
	if named.Model == "" {
		return nil, nil
	}
	owners, err := n.owners()
	if err != nil {
		return nil, &config.Error{File: "model", Message: err.Error()}
	}
	spec := Spec{
		Name: named.Model, Effort: named.Effort,
		HourCache: n.Settings.HourCache(), MaxTokensField: n.Settings.MaxTokensField, Extra: n.Settings.ModelExtra, HTTP: n.HTTP, AWS: n.AWS,
	}
	if provider(named.Model) == owners.url {
		spec.URL = n.Settings.ModelURL
	}
	if provider(named.Model) == owners.key {
		key, err := n.Vault.Get(ctx, vault.ModelKey)
		if err != nil && !errors.Is(err, vault.ErrNotSet) {
			return nil, err
		}
		spec.Key = func(string) (string, error) { return key, nil }
	}
	if price, ok := n.Settings.Prices[named.Model]; ok {
		spec.Price = &price
	}
	choice, err := Choose(ctx, spec)
	if err != nil {
		return nil, &config.Error{File: "model", Message: err.Error()}
	}
	return &choice, nil
}

// Promised returns the model that a Yes was given for, whatever the settings have named since.
func (n Named) Promised(ctx context.Context, named record.Model) (*model.Choice, error) {
	stages := map[settings.Stage]settings.StageModel{}
	maps.Copy(stages, n.Settings.Stages)
	stages[settings.Build] = settings.StageModel{Model: named.Name, Effort: named.Effort}
	n.Settings.Stages = stages
	return n.For(ctx, settings.Build)
}

// owners names the providers that the one key and the one address are meant for. No other may get them.
type owners struct{ key, url string }

func (n Named) owners() (owners, error) {
	uses := n.providers()
	first := func(names ...string) string {
		if at := slices.IndexFunc(names, func(name string) bool { return uses[name] }); at >= 0 {
			return names[at]
		}
		return ""
	}
	found := owners{key: first("anthropic", "openai", "compatible"), url: first("compatible", "anthropic", "openai", "bedrock")}
	switch {
	case uses["anthropic"] && uses["openai"]:
		return owners{}, errors.New("the stages name both anthropic/ and openai/, but there is one model key; choose one of them")
	case n.Settings.ModelURL != "" && uses["bedrock"] && found.url != "bedrock" && found.url != "compatible":
		return owners{}, fmt.Errorf("the stages name both bedrock/ and %s/, but there is one model URL; choose one of them, or remove the URL", found.url)
	}
	return found, nil
}

func (n Named) providers() map[string]bool {
	uses := map[string]bool{}
	for _, stage := range settings.Stages() {
		uses[provider(n.Settings.For(stage).Model)] = true
	}
	return uses
}

func provider(name string) string {
	p, _, _ := strings.Cut(name, "/")
	return p
}
