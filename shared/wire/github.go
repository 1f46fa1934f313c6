package wire

import (
	"context"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/codehost/github"
	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/config/settings"
)

func (h *Home) withToken(token string) *github.Client {
	options := h.githubOptions(h.Settings)
	options.Token = func(context.Context, string) (string, error) { return token, nil }
	return github.New(options)
}

// ReviewReader reads the comments on a repository's recent pull requests.
type ReviewReader interface {
	RecentComments(ctx context.Context, repo string, since time.Time, limit int) (said map[int][]codehost.Comment, more bool, err error)
}

// ReviewReader reads GitHub with the owner's token.
func (h *LocalHome) ReviewReader() ReviewReader {
	options := h.githubOptions(h.Settings)
	options.Token = func(ctx context.Context, _ string) (string, error) {
		return vault.Optional(ctx, h.Vault, vault.GitHubToken)
	}
	return github.New(options)
}

// ReviewReader reads GitHub as the stack's App.
func (h *RemoteHome) ReviewReader() ReviewReader { return h.appReader() }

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
	return github.OpenApp(h.githubOptions(h.Settings), secret)
}

func (h *Home) githubOptions(owner settings.Settings) github.Options {
	return github.Options{HTTP: h.system.HTTP, APIURL: owner.GitHub.APIURL, Now: h.system.Now}
}

// installedApp adapts the App for setup and doctor, which name repositories as owner/name.
type installedApp struct {
	app     *github.App
	options github.Options
}

func (i installedApp) Check(ctx context.Context, repo string) error {
	return i.app.Check(ctx, github.RepoID(i.options.APIURL, repo))
}

func (i installedApp) HasWorkflow(ctx context.Context, repo, workflow string) (bool, error) {
	i.options.Token = i.app.Tokens(codehost.Read)
	return github.New(i.options).HasWorkflow(ctx, github.RepoID(i.options.APIURL, repo), workflow)
}
