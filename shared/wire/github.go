package wire

import (
	"context"
	"errors"

	"github.com/saturday/saturday/shared/forge/github"
	"github.com/saturday/saturday/shared/vault"
)

// connectGitHub lets a laptop open issues, if the owner gave it a token.
func (h *Home) connectGitHub(ctx context.Context) error {
	token, err := h.Vault.Get(ctx, vault.GitHubToken)
	if errors.Is(err, vault.ErrNotSet) {
		return nil
	} else if err != nil {
		return err
	}
	h.tracker = github.New(github.Options{
		HTTP: h.world.HTTP, APIURL: h.Settings.GitHub.APIURL, Now: h.world.Now,
		Token: func(context.Context, string) (string, error) { return token, nil },
	})
	return nil
}
