package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/patch"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/writepolicy"
	"github.com/saturday/saturday/shared/wire"
)

type checkResult struct {
	writepolicy.Verdict
	NeedsPerson []string `json:"needs_person,omitempty"`
}

func (p *program) check() *cobra.Command {
	var repo string
	command := &cobra.Command{
		Use:   "check PATCH|-",
		Short: "Check a patch against the rules for what a build may write",
		Long: `Say whether a build would be allowed to write this git diff, and if not, why. Exits with 1 when it is refused.

With --repo it also knows that repository's protected paths, caps, links and submodules, as of its HEAD commit.
Nothing is applied or stored.`,
		Example: `  git diff | saturday check -
  saturday check --repo . --json fix.patch`,
		Args: takes(1, 1),
		RunE: func(command *cobra.Command, args []string) error { return p.runCheck(command.Context(), args[0], repo) },
	}
	command.Flags().StringVar(&repo, "repo", "", "the checkout `DIR` that the patch is for")
	return command
}

func (p *program) runCheck(ctx context.Context, file, dir string) error {
	in, err := p.input(file)
	if err != nil {
		return err
	}
	defer in.Close()
	diff, err := io.ReadAll(io.LimitReader(in, patch.MaxBytes+1))
	if err != nil {
		return err
	}
	rules := writepolicy.Rules{Profile: writepolicy.Build(), Mask: wire.Mask()}
	var base *snapshot.Snapshot
	if dir != "" {
		if _, base, err = git.OpenHead(ctx, dir); err != nil {
			return err
		}
		defer base.Close()
		if rules, err = p.rulesFor(ctx, base, rules); err != nil {
			return err
		}
	}
	result := checkResult{Verdict: rules.Judge(base, diff)}
	if parsed, err := patch.Parse(diff); err == nil && result.Allowed {
		result.NeedsPerson = writepolicy.NeedsPerson(ctx, base, parsed)
	}
	return p.printCheck(result)
}

// rulesFor adds the limits that a build of base would have.
func (p *program) rulesFor(ctx context.Context, base *snapshot.Snapshot, rules writepolicy.Rules) (writepolicy.Rules, error) {
	repo, err := repoconfig.Load(ctx, base)
	if err != nil {
		return rules, err
	}
	caps := repoconfig.DefaultCaps()
	if home, err := settings.Home(p.Getenv); err == nil {
		owner, err := settings.Load(home, p.Getenv)
		if err != nil {
			return rules, err
		}
		caps = owner.Caps
	}
	caps = caps.Lower(repo.Caps)
	rules.Files, rules.Lines, rules.Protected = caps.Files, caps.Lines, repo.Protected
	return rules, nil
}

func (p *program) printCheck(result checkResult) error {
	switch {
	case p.json:
		if err := emit(p, result); err != nil {
			return err
		}
	case !result.Allowed:
		p.sayReasons("Refused:", result.Reasons)
	case len(result.NeedsPerson) > 0:
		p.sayReasons("Allowed, but only a person would merge it:", result.NeedsPerson)
	default:
		p.say("Allowed.")
	}
	if !result.Allowed {
		return errReported
	}
	return nil
}

func (p *program) sayReasons(heading string, reasons []string) {
	p.say("%s", heading)
	for _, reason := range reasons {
		p.say("  %s", reason)
	}
}
