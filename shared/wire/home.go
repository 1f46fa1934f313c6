// Package wire picks the adapters for the command line, and puts the flow together from them.
package wire

import (
	"context"
	"net/http"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost/github"
	"github.com/saturday/saturday/shared/backend/source"
	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/safety/redact/gitleaks"
	"github.com/saturday/saturday/shared/safety/signing"
	"github.com/saturday/saturday/shared/wire/models"
	"github.com/saturday/saturday/shared/wire/sources"
)

// System is the environment, clock and HTTP client. Tests replace them.
type System struct {
	Getenv func(string) string
	Now    func() time.Time
	HTTP   *http.Client
}

// Home is a place where Saturday keeps its records, with the owner's settings for it. It holds what a LocalHome
// and a RemoteHome have in common.
type Home struct {
	Target   Target
	Settings settings.Settings
	Env      flow.Env
	Vault    vault.Vault
	Mask     redact.Masker

	system  System
	machine *models.Machine // nil for a stack
}

// Mask returns the masker of secrets. It loads its rules on first use.
func Mask() redact.Masker { return gitleaks.New() }

// Models picks each stage's model from the current settings.
func (h *Home) Models() flow.Models { return h.named().For }

// Price returns what a model costs, and whether that is known.
func (h *Home) Price(name string) (model.Price, bool) { return h.named().Price(name) }

// ContextSize returns the context that the owner stated for a model, or zero.
func (h *Home) ContextSize(name string) int { return h.named().ContextSize(name) }

func (h *Home) named() models.Named {
	return models.Named{Settings: h.Settings, Vault: h.Vault, HTTP: h.system.HTTP, Machine: h.machine}
}

// AvailableModels says what on this machine could serve as the model, and how to choose it.
func (h *LocalHome) AvailableModels() []string { return models.Available(h.system.Getenv) }

// peopleKey is never rotated: a new key would give each person a second identity.
func (h *Home) peopleKey(ctx context.Context) (string, error) {
	return h.Vault.Get(ctx, vault.PeopleKey)
}

// Linker signs links to this home's pages.
func (h *Home) Linker(ctx context.Context) (signing.Linker, error) {
	keys, err := vault.SigningKeys(ctx, h.Vault, vault.LinkKeys)
	return signing.Linker{Base: h.Settings.URL, Keys: keys, Life: h.Settings.LinkLife}, err
}

// Sources opens the outside sources in the owner's settings.
func (h *Home) Sources() source.Catalogue {
	options := h.githubOptions(h.Settings)
	options.Token = func(ctx context.Context, _ string) (string, error) { return h.Vault.Get(ctx, vault.GitHubToken) }
	return sources.Named{Settings: h.Settings, Vault: h.Vault, GitHub: github.New(options), Getenv: h.system.Getenv}
}
