package wire

import (
	"context"
	"errors"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/codehost/github"
	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/config/settings"
)

// connectGitHub lets a laptop open issues, if the owner gave it a token.
func (h *LocalHome) connectGitHub(ctx context.Context) error {
	token, err := h.Vault.Get(ctx, vault.GitHubToken)
	if errors.Is(err, vault.ErrNotSet) {
		return nil
	} else if err != nil {
		return err
	}
	h.tracker = h.withToken(token)
	return nil
}

func (h *Home) withToken(token string) *github.Client {
	options := h.githubOptions(h.Settings)
	options.Token = func(context.Context, string) (string, error) { return token, nil }
	return github.New(options)
}

// appReader reads GitHub as the stack's App. It fetches the App's key only when it first needs a token.
func (h *RemoteHome) appReader() *github.Client {
	options := h.githubOptions(h.Settings)
	options.Token = codehost.CacheTokens(h.system.Now, func(ctx context.Context, repo string) (codehost.Token, error) {
		app, err := h.app(ctx)
		if err != nil {
			return codehost.Token{}, err
		}
		return app.Token(ctx, repo, codehost.Read)
	})
	return github.New(options)
}

func (h *RemoteHome) app(ctx context.Context) (*github.App, error) {
	secret, err := h.Vault.Get(ctx, vault.GitHubApp)
	if err != nil {
		return nil, err
	}
	credentials, err := github.ParseCredentials(secret)
	if err != nil {
		return nil, err
	}
	return github.NewApp(h.githubOptions(h.Settings), credentials)
}

func (h *Home) githubOptions(owner settings.Settings) github.Options {
	return github.Options{HTTP: h.system.HTTP, APIURL: owner.GitHub.APIURL, Now: h.system.Now}
}
