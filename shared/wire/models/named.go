package models

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/saturday/saturday/shared/model"
	"github.com/saturday/saturday/shared/settings"
	"github.com/saturday/saturday/shared/strictyaml"
	"github.com/saturday/saturday/shared/vault"
)

// Named picks each stage's model from the owner's settings.
type Named struct {
	Settings settings.Settings
	Vault    vault.Vault
	HTTP     *http.Client
}

// For returns the model of a stage, or nil if the owner named none. A mistake in the set-up is a *strictyaml.Error.
func (n Named) For(ctx context.Context, stage settings.Stage) (*model.Choice, error) {
	named := n.Settings.For(stage)
	if named.Model == "" {
		return nil, nil
	}
	key, err := n.Vault.Get(ctx, vault.ModelKey)
	if err != nil && !errors.Is(err, vault.ErrNotSet) {
		return nil, err
	}
	// There is one key and one address. With several providers, neither may reach one that it was not meant for.
	uses := n.providers()
	if uses["anthropic"] && uses["openai"] {
		return nil, &strictyaml.Error{File: "model", Message: "the stages name both anthropic/ and openai/, but there is one model key; choose one of them"}
	}
	spec := Spec{
		Name: named.Model, Effort: named.Effort, URL: n.Settings.ModelURL,
		HourCache: n.Settings.HourCache(), MaxTokensField: n.Settings.MaxTokensField, HTTP: n.HTTP,
	}
	if provider(named.Model) != "compatible" && uses["compatible"] {
		spec.URL = ""
	}
	if provider(named.Model) == "compatible" && (uses["anthropic"] || uses["openai"]) {
		key = ""
	}
	spec.Key = func(string) (string, error) { return key, nil }
	if price, ok := n.Settings.Prices[named.Model]; ok {
		spec.Price = &price
	}
	choice, err := Choose(ctx, spec)
	if err != nil {
		return nil, &strictyaml.Error{File: "model", Message: err.Error()}
	}
	return &choice, nil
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
