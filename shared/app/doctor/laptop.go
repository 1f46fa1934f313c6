package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/source"
	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/llm/sourcetools"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/sandbox"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/testrun"
	"github.com/saturday/saturday/shared/safety/redact"
)

// Repositories reads GitHub with the owner's token.
type Repositories interface {
	Tracks(repo string) bool
	Repository(ctx context.Context, repo string) (codehost.Repository, error)
}

// Laptop is the home on this machine.
type Laptop struct {
	Home
	// Root is $SATURDAY_HOME. BadRecords and BadSettings are the errors from reading its database and settings.
	Root                    string
	BadRecords, BadSettings error
	GitHub                  func(token string) Repositories
	Sources                 source.Catalogue
	Mask                    redact.Masker
	Sandbox                 sandbox.Runner
	// Trusted returns a commit's commands, with a *testrun.Unavailable unless they are approved and could run.
	Trusted func(context.Context, *git.Repo, *snapshot.Snapshot) (testrun.Commands, error)
}

// Checks lists the checks of a laptop.
func (l Laptop) Checks() []Check {
	if l.BadSettings != nil {
		return []Check{{"git", gitProgram}, {"home", l.root}, Broken("settings", l.BadSettings, "fix it; the other checks need the settings")}
	}
	return []Check{
		{"git", gitProgram},
		{"home", l.root},
		{"settings", l.settings},
		{"switches", l.switches},
		{"model", l.model},
		{"mail", l.mail},
		{"github", l.github},
		{"sandbox", l.sandbox},
		{"configuration", l.configuration},
		{"tests", l.tests},
		{"sources", l.sources},
		{"census", l.lintHarness},
		{"effects", l.effects},
	}
}

func gitProgram(ctx context.Context) []Result {
	version, err := exec.CommandContext(ctx, "git", "version").Output()
	if err != nil {
		return failed("git does not run: "+err.Error(), "install git, and put it on PATH")
	}
	return ok("%s", strings.TrimSpace(string(version)))
}

func (l Laptop) root(context.Context) []Result {
	const remedy = "set SATURDAY_HOME to a folder that you can write to"
	switch info, err := os.Stat(l.Root); {
	case errors.Is(err, fs.ErrNotExist):
		return ok("%s will be made by the first scout", l.Root)
	case err != nil:
		return failure(err, remedy)
	case !info.IsDir():
		return failed(l.Root+" is not a folder", remedy)
	case l.BadRecords != nil:
		return failure(l.BadRecords, remedy)
	}
	return ok("%s", l.Root)
}

func (l Laptop) settings(context.Context) []Result {
	caps := l.Settings.Caps
	return ok("at most %s a scout, %s a build and %s a month", caps.Scout, caps.Build, caps.Month)
}

func (l Laptop) model(ctx context.Context) []Result {
	return l.models(ctx, "set "+vault.ModelKey.Variable()+" to a working key")
}

func (l Laptop) mail(ctx context.Context) []Result {
	results := l.resend(ctx, "set "+vault.ResendKey.Variable()+" to a working key", "set SATURDAY_MAIL_TO, or mail.to in settings.yaml")
	if results == nil && len(l.Settings.Mail.To) > 0 {
		return warning("recipients are named, but there is no Resend key, so emails stay in the outbox", "set "+vault.ResendKey.Variable())
	}
	return orOK(results, "there is no Resend key, so emails go to %s", filepath.Join(l.Root, "outbox"))
}

func (l Laptop) github(ctx context.Context) []Result {
	remedy := "set " + vault.GitHubToken.Variable() + " to a token that may open this repository's issues"
	token, err := l.Vault.Get(ctx, vault.GitHubToken)
	if errors.Is(err, vault.ErrNotSet) {
		return ok("there is no token, so answers open no issues")
	} else if err != nil {
		return failure(err, remedy)
	}
	hub := l.GitHub(token)
	checkout, err := git.Open(ctx, l.Dir)
	if err != nil || !hub.Tracks(checkout.ID()) {
		return ok("there is a token; run doctor in a checkout from GitHub to try it")
	}
	repo, err := hub.Repository(ctx, checkout.ID())
	switch {
	case err != nil:
		return failure(err, remedy)
	case !repo.HasIssues:
		return warning(repo.Name+" has its issues turned off", "turn them on so that your answers can open issues")
	}
	return ok("the token reads %s", repo.Name)
}

func (l Laptop) sandbox(ctx context.Context) []Result {
	if _, err := l.Sandbox.Open(ctx); err != nil {
		return warning(fmt.Sprintf("there is no sandbox here (%v), so tests do not run, and a build's linter runs only if you approve it", err),
			"on Linux, install bubblewrap and allow it user namespaces; for the linter alone, list it under approved_lint in settings.yaml")
	}
	if runtime.GOOS != "linux" {
		return warning("tests run in sandbox-exec, but a build's linter runs only if you approve it", "list the command under approved_lint in settings.yaml")
	}
	return ok("tests and a build's linter run in bubblewrap, which passed its self-check")
}

// sources reads each outside source once. Some are about a repository, so it needs a checkout.
func (l Laptop) sources(ctx context.Context) (results []Result) {
	if len(l.Settings.Sources) == 0 {
		return nil
	}
	untried := warning("the outside sources were not tried", "run doctor in a checkout that has a commit")
	checkout, code, err := git.OpenHead(ctx, l.Dir)
	if err != nil {
		return untried
	}
	defer code.Close()
	about := source.Subject{Repo: checkout.ID(), Code: code, Now: l.Now()}
	probed, err := sourcetools.Probe(ctx, l.Sources, l.Sources.Names(about.Repo), about, l.Mask)
	if err != nil {
		return untried
	}
	for _, s := range probed {
		switch {
		case s.Down != "":
			results = append(results, failure(fmt.Errorf("%s cannot be read: %s", s.Name, s.Down), "fix its address or its key in the settings, or remove it")...)
		case l.Settings.Sources[s.Name].Search > 0:
			results = append(results, ok("%s is web search, which costs money and was not tried", s.Name)...)
		default:
			results = append(results, ok("%s answers", s.Name)...)
		}
	}
	return results
}
