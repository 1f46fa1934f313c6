package wire

import (
	"context"

	"github.com/saturday/saturday/shared/backend/codehost/github"
	"github.com/saturday/saturday/shared/backend/source"
	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/wire/sources"
)

// Sources opens the outside sources in the owner's settings.
func (h *Home) Sources() source.Catalogue {
	hub := github.New(github.Options{
		HTTP: h.system.HTTP, APIURL: h.Settings.GitHub.APIURL, Now: h.system.Now,
		Token: func(ctx context.Context, _ string) (string, error) { return h.Vault.Get(ctx, vault.GitHubToken) },
	})
	return sources.Named{Settings: h.Settings, Vault: h.Vault, GitHub: hub, Getenv: h.system.Getenv}
}
