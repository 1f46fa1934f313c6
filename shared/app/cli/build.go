package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/stage/mergecheck"
	"github.com/saturday/saturday/shared/wire"
)

type buildOptions struct {
	modelFlags
	note          string
	extend, leave bool
	pull, now     bool
}

func (p *program) build() *cobra.Command {
	var o buildOptions
	command := &cobra.Command{
		Use:   "build ID",
		Short: "Say Yes to a finding, and build its fix on a new branch",
		Long: `Say Yes to a finding, and build its fix on a new branch. Your working tree is never touched.

A finding that comes with an exact edit needs no model. For any other, a model writes a plan and then the code, and
each is audited three times. In a trusted repository the tests must pass too. The result is sealed (signed), so
that any later change to the branch is detected.

Run it again to continue an interrupted build, or to check the seal. ID is the id of a finding or a build.
It exits with 0 only if the branch exists with a valid seal, or has been merged.`,
		Example: `  saturday build k3m9x2-7fq2ne4d
  saturday build k3m9x2-7fq2ne4d --model anthropic/ID --cap 5
  saturday build k3m9x2-7fq2ne4d --pr
  saturday build k3m9x2-7fq2ne4d --extend`,
		Args:              takes(1, 1),
		ValidArgsFunction: byPosition(p.findingIDs(finding.Waiting, finding.Accepted)),
		RunE: p.atLocalHome(func(ctx context.Context, home *wire.LocalHome, args []string) error {
			id, err := fullID(ctx, home.Env.DB, strings.ToLower(args[0]), findingIDs, buildIDs)
			if err != nil {
				return err
			}
			return p.runBuild(ctx, home, id, o)
		}),
	}
	o.add(command)
	command.Flags().StringVar(&o.note, "note", "", "extra guidance for the model")
	command.Flags().BoolVar(&o.extend, "extend", false, "continue a build that reached a cap, with its caps doubled (allowed once)")
	command.Flags().BoolVar(&o.leave, "leave", false, "give up a build that reached a cap")
	command.Flags().BoolVar(&o.pull, "pr", false, "also open a pull request, with the token in SATURDAY_GITHUB_TOKEN")
	command.Flags().BoolVar(&o.now, "now", false, "do not wait for an earlier fix of the same code to be merged")
	command.MarkFlagsMutuallyExclusive("extend", "leave")
	command.MarkFlagsMutuallyExclusive("pr", "leave")
	return command
}

func (p *program) runBuild(ctx context.Context, home *wire.LocalHome, id string, o buildOptions) error {
	if err := o.apply(ctx, home.Home, &home.Settings.Caps.Build, settings.Build, settings.Audit); err != nil {
		return err
	}
	home.Settings.GitHub.PullRequests = home.Settings.GitHub.PullRequests || o.pull
	build, err := p.chooseBuild(ctx, home.BuildDriver(nil), id, o)
	switch {
	case errors.Is(err, fix.ErrUnknownID):
		return usagef("there is no finding or build %s on %s; saturday findings lists them", id, home.Target)
	case errors.Is(err, fix.ErrNeedsModel):
		return fmt.Errorf("%w; name one with --model or SATURDAY_MODEL", err)
	case errors.Is(err, fix.ErrNoteUnused):
		return usagef("this fix is an exact edit, so no model would read --note; leave that out, or answer with: saturday decide %s other", id)
	case err != nil:
		return err
	}
	started := home.Env.Now()
	b, err := p.finishBuild(ctx, home, build)
	if err != nil {
		return err
	}
	// A build that has just tried to open its pull request reports why it could not.
	if o.pull && (b.Change.NoPull == "" || b.Since.Before(started)) {
		if err := home.BuildDriver(nil).OpenPull(ctx, b); err != nil {
			return err
		}
	}
	sound, err := p.reportBuild(ctx, home, b)
	if err == nil && (!sound || (o.pull && b.State == record.BuildReady)) && !o.leave {
		return errReported
	}
	return err
}

// chooseBuild starts, extends or gives up a build, as the flags say, and returns its id.
func (p *program) chooseBuild(ctx context.Context, driver fix.Driver, id string, o buildOptions) (build string, err error) {
	if o.pull {
		if err := driver.CheckRemote(ctx, id); err != nil {
			return "", err
		}
	}
	isNew := false
	if o.extend || o.leave {
		build, err = driver.Find(ctx, id)
	} else {
		build, isNew, err = driver.Start(ctx, id, o.note)
	}
	if err != nil {
		return "", err
	}
	if !isNew && (o.modelFlags != (modelFlags{}) || o.note != "") {
		p.remark("A build keeps the model, cap and note that it was approved with, so those flags do not apply.")
	}
	if o.extend {
		_, err = fix.Extend(ctx, driver.Env, build)
	} else if o.leave {
		_, err = fix.Leave(ctx, driver.Env, build)
	} else if o.now {
		err = driver.SkipWait(ctx, build)
	}
	return build, err
}

func (p *program) finishBuild(ctx context.Context, home *wire.LocalHome, id string) (*record.Build, error) {
	show, stop := p.progress()
	defer stop()
	return home.BuildDriver(show).Finish(ctx, id, func(why string) { p.remark("%s", why) })
}

// reportBuild prints a build, and reports whether it was merged or has a branch that passes its checks.
func (p *program) reportBuild(ctx context.Context, home *wire.LocalHome, b *record.Build) (sound bool, err error) {
	driver := home.BuildDriver(nil)
	if b, err = driver.Refresh(ctx, b); err != nil {
		return false, err
	}
	check, err := driver.Inspect(ctx, b)
	if err != nil {
		return false, err
	}
	sound = b.State == record.BuildFixed || b.State == record.BuildMerged || (b.State == record.BuildWaiting && !b.Change.Unsound) || (check != nil && check.Sound)
	if p.json {
		return sound, emit(p, buildAsJSON(b, check))
	}
	p.printBuild(b, check)
	return sound, nil
}

func (p *program) printBuild(b *record.Build, check *mergecheck.Verdict) {
	news := fix.NewsOf(b)
	p.say("%s.", news.Headline)
	switch {
	case check == nil:
		p.say("%s", fix.Detail(b))
	case !check.Sound:
		p.say("The fix is on the branch %s. It has CHANGED since Saturday built it, or the write policy no longer allows it.", b.Change.Branch)
	case b.Approval.Exact():
		p.say("The fix is on the branch %s. Its seal is valid, and it passed the write policy.", b.Change.Branch)
	default:
		p.say("The fix is on the branch %s. Its seal is valid, and it passed the write policy and the audits.", b.Change.Branch)
	}
	row := func(label string, lines ...string) {
		for _, line := range lines {
			if line != "" {
				p.say("  %-13s%s", label, line)
				label = ""
			}
		}
	}
	if b.Change.Commit != "" {
		row("summary:", b.Summary)
	}
	row("changes:", fix.ChangedFiles(b)...)
	row("tests:", fix.TestResults(b)...)
	row("linter:", b.Lint)
	row("audits:", fix.AuditResults(b)...)
	if b.State.HandedOver() {
		row("merge check:", b.Change.Reasons...)
	}
	row("address:", b.Change.URL)
	p.say("%s", fix.Cost(b))
	if b.State == record.BuildCapped {
		promise, most := fix.Extension(b)
		p.say("\n%s\n\nIf you extend it: %s In all it then costs at most %s.", fix.Plan(b), promise, most)
	}
	p.say("\n%s", news.Next)
	for _, command := range news.Commands {
		p.say("  %s", command)
	}
}

// buildAfterYes runs the build that a Yes has queued.
func (p *program) buildAfterYes(ctx context.Context, home *wire.LocalHome, f *record.Finding) error {
	b, err := p.finishBuild(ctx, home, f.Build)
	if err != nil {
		return err
	}
	if f, err = record.Get[record.Finding](ctx, home.Env.DB, f.ID); err != nil {
		return err
	}
	if p.json {
		err = p.emitFinding(f)
	} else {
		p.say("%s is %s.", f.ID, f.State)
		_, err = p.reportBuild(ctx, home, b)
	}
	if err == nil && (f.State == finding.Waiting || b.State == record.BuildCapped) {
		err = errReported
	}
	return err
}
