// Package wire picks the adapters for the command line, and puts the flow together from them.
package wire

import (
	"context"
	"net/http"
	"time"

	"github.com/saturday/saturday/shared/safety/signing"
	"github.com/saturday/saturday/shared/wire/models"

	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/safety/redact/gitleaks"
)

// System is what the process is given from outside.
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

	system System
	// key reads a signing key. A local home creates it on first use; a stack gets its keys from setup.
	key func(context.Context, vault.Name) (string, error)
}

// Mask returns the masker of secrets. It loads its rules on first use.
func Mask() redact.Masker { return gitleaks.New() }

// Models picks each stage's model from the current settings.
func (h *Home) Models() flow.Models { return h.named().For }

func (h *Home) named() models.Named {
	return models.Named{Settings: h.Settings, Vault: h.Vault, HTTP: h.system.HTTP}
}

// Keys returns a set of signing keys.
func (h *Home) Keys(ctx context.Context, name vault.Name) (signing.Keys, error) {
	text, err := h.key(ctx, name)
	if err != nil {
		return signing.Keys{}, err
	}
	return signing.ParseKeys(text)
}

// peopleKey is never rotated: a new one would count everybody twice.
func (h *Home) peopleKey(ctx context.Context) (string, error) { return h.key(ctx, vault.PeopleKey) }

// Linker signs links to this home's pages.
func (h *Home) Linker(ctx context.Context) (signing.Linker, error) {
	keys, err := h.Keys(ctx, vault.LinkKeys)
	return signing.Linker{Base: h.Settings.URL, Keys: keys, Life: h.Settings.LinkLife}, err
}
