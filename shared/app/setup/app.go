package setup

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/config/settings"
)

func (w *wizard) githubApp(ctx context.Context) error {
	wanted, err := w.wanted(ctx, vault.GitHubApp)
	if !wanted {
		if err == nil && (w.App != "" || w.CreateApp) {
			w.warn("The stack keeps the GitHub App that it has. To change it, add --replace github-app.")
		}
		return err
	}
	if secret := cmp.Or(w.App, w.variable(vault.GitHubApp)); secret != "" {
		if _, _, err := w.Services.App(w.owner, secret); err != nil {
			return UsageError{err}
		}
		return w.store(ctx, vault.GitHubApp, secret)
	}
	if w.Terminal == nil && !w.CreateApp {
		w.missing("the GitHub App; give --create-app to make one in a browser, or --app-id and --app-key for one that exists.")
		return nil
	}
	return w.createApp(ctx)
}

func (w *wizard) createApp(ctx context.Context) error {
	org, account := w.Org, w.Org
	if org == "" && len(w.owner.Repos) > 0 {
		account, _, _ = strings.Cut(w.owner.Repos[0].Name, "/")
	}
	if org == "" && account != "" && w.Terminal != nil {
		answer, err := w.Terminal.Ask(ctx, "The App must belong to "+account+". Is that an organisation? [y/N]")
		if err != nil {
			return err
		}
		if strings.HasPrefix(strings.ToLower(answer), "y") {
			org = account
		}
	}
	code, err := awaitCode(ctx, registration(w.owner.GitHub.APIURL, org), account, func(page string) {
		w.Say("To create the GitHub App, open this in a browser on this machine:\n  " + page)
	})
	if err != nil {
		return err
	}
	// GitHub hands out the key once, so an interrupt from here on must not lose it.
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), keepTime)
	defer stop()
	secret, err := w.Services.ConvertManifest(ctx, w.owner, code)
	if err != nil {
		return err
	}
	return w.store(ctx, vault.GitHubApp, secret)
}

// installations checks the App on each repository, and at a terminal waits for the owner to install it.
func (w *wizard) installations(ctx context.Context) error {
	secret, err := vault.Optional(ctx, w.Vault, vault.GitHubApp)
	if secret == "" || len(w.owner.Repos) == 0 {
		return err
	}
	app, installURL, err := w.Services.App(w.owner, secret)
	if err != nil {
		w.missing("a GitHub App that works: %v. Add --replace github-app.", err)
		return nil
	}
	left := slices.Clone(w.owner.Repos)
	for {
		var problems []string
		left = slices.DeleteFunc(left, func(repo settings.Repo) bool {
			err := app.Check(ctx, repo.Name)
			if err != nil {
				problems = append(problems, "the App on "+repo.Name+": "+err.Error())
			}
			return err == nil
		})
		if len(left) == 0 {
			w.did("The GitHub App can work on every repository.")
			return nil
		}
		again, err := w.awaitInstall(ctx, installURL, problems)
		if err != nil {
			return err
		}
		if !again {
			for _, problem := range problems {
				w.missing("%s", problem)
			}
			return nil
		}
	}
}

func (w *wizard) awaitInstall(ctx context.Context, installURL string, problems []string) (again bool, err error) {
	if w.Terminal == nil || ctx.Err() != nil {
		return false, ctx.Err()
	}
	w.Say("Install the App on your repositories at " + installURL + "\nStill needed:\n  " + strings.Join(problems, "\n  "))
	answer, err := w.Terminal.Ask(ctx, "Press Enter to check again, or type skip")
	return answer == "", err
}
