package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/retry"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/decision"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/stage/mergecheck"
	"github.com/saturday/saturday/shared/wire"
)

type buildOptions struct {
	modelFlags
	note          string
	extend, leave bool
}

func (p *program) build() *cobra.Command {
	var o buildOptions
	command := &cobra.Command{
		Use:   "build ID",
		Short: "Say Yes to a finding, and build its fix on a sealed branch",
		Long: `Say Yes to a finding, and build its fix on a sealed branch. Your working tree is never touched.

An exact edit needs no model. Any other fix is planned, audited three times, written, and audited three times more.
Run it again to go on with a build that was interrupted, or to check the seal on its branch.
ID is a finding's or a build's. The exit code is 0 only if there is a branch whose seal holds, or a scout has seen it merged.`,
		Example: `  saturday build k3m9x2-7fq2ne4d
  saturday build k3m9x2-7fq2ne4d --model anthropic/ID --cap 5
  saturday build k3m9x2-7fq2ne4d --extend`,
		Args:              takes(1, 1),
		ValidArgsFunction: inTurn(p.findingIDs(finding.Waiting, finding.Accepted)),
		RunE: p.atLocalHome(func(ctx context.Context, home *wire.LocalHome, args []string) error {
			return p.runBuild(ctx, home, strings.ToLower(args[0]), o)
		}),
	}
	o.add(command)
	command.Flags().StringVar(&o.note, "note", "", "something for the model to bear in mind")
	command.Flags().BoolVar(&o.extend, "extend", false, "double the caps of a build that reached one; this can be done once")
	command.Flags().BoolVar(&o.leave, "leave", false, "give up a build that reached a cap")
	command.MarkFlagsMutuallyExclusive("extend", "leave")
	return command
}

func (p *program) runBuild(ctx context.Context, home *wire.LocalHome, id string, o buildOptions) error {
	if err := o.apply(ctx, home.Home, &home.Settings.Caps.Build, settings.Build, settings.Audit); err != nil {
		return err
	}
	id, err := p.findBuild(ctx, home, id, o)
	switch {
	case err != nil:
	case o.extend:
		_, err = fix.Extend(ctx, home.Env, id)
	case o.leave:
		_, err = fix.Leave(ctx, home.Env, id)
	}
	if err != nil {
		return err
	}
	b, err := p.finishBuild(ctx, home, id)
	if err != nil {
		return err
	}
	sound, err := p.reportBuild(ctx, home, b)
	if err == nil && !sound && !o.leave {
		return errSaid
	}
	return err
}

// findBuild returns the build that an id stands for. For a finding that waits or has none, that means saying Yes.
func (p *program) findBuild(ctx context.Context, home *wire.LocalHome, id string, o buildOptions) (string, error) {
	f, err := record.Find[record.Finding](ctx, home.Env.DB, id)
	if err != nil {
		return "", err
	}
	if f == nil {
		if _, err = record.Get[record.Build](ctx, home.Env.DB, id); errors.Is(err, record.ErrNotFound) {
			err = usagef("there is no finding or build %s on %s; saturday findings lists them", id, home.Target)
		}
		return id, err
	}
	if f.Unbuilt() { // that Yes must have run its course before the next begins
		if f, err = settleYes(ctx, home, id); err != nil {
			return "", err
		}
	}
	if (f.State == finding.Waiting || f.Unbuilt()) && !o.extend && !o.leave {
		if f, err = p.sayYes(ctx, home, f, o.note); err != nil {
			return "", err
		}
	} else if o.modelFlags != (modelFlags{}) || o.note != "" {
		p.remark("A build keeps the model, cap and note of its Yes, so those flags do not apply.")
	}
	if f.State == finding.Accepted { // the check of its evidence may have failed before
		if f, err = settleYes(ctx, home, id); err != nil {
			return "", err
		}
	}
	if f.Build == "" {
		return "", errors.New(strings.TrimSpace(fmt.Sprintf("%s is %s, and has no build. %s", f.ID, f.State, f.Outcome)))
	}
	return f.Build, nil
}

// settleYes checks an accepted finding's evidence, if that is still to do.
func settleYes(ctx context.Context, home *wire.LocalHome, id string) (*record.Finding, error) {
	if err := home.Effects().Perform(ctx, record.Accept, id); err != nil {
		return nil, err
	}
	return record.Get[record.Finding](ctx, home.Env.DB, id)
}

// sayYes records nothing unless a build can follow at once.
func (p *program) sayYes(ctx context.Context, home *wire.LocalHome, f *record.Finding, note string) (*record.Finding, error) {
	repo, err := home.Env.DB.Repo(ctx, f.Repo)
	if err != nil {
		return nil, err
	}
	offer, err := home.Builds().Offer(ctx, repo, f.Finding)
	switch {
	case err != nil:
		return nil, err
	case offer.Says == fix.NeedsModel:
		return nil, errors.New(offer.Says + " Name one with --model or SATURDAY_MODEL.")
	case !offer.Possible:
		return nil, errors.New(offer.Says)
	}
	if err := switches.Allow(ctx, home.Env.Switches, switches.Build); err != nil {
		return nil, err
	}
	if note != "" && offer.Most == 0 {
		return nil, usagef("this fix is an exact edit, so no model would read --note; leave that out, or answer with: saturday decide %s other", f.ID)
	}
	return home.Decider().Decide(ctx, f.ID, decision.Reply{Answer: finding.Yes, Note: note, Via: "terminal", Shown: finding.ToBuild})
}

// finishBuild works on a build, after those that are ahead of it, until it is no longer under way or builds are paused.
func (p *program) finishBuild(ctx context.Context, home *wire.LocalHome, id string) (*record.Build, error) {
	show, stop := p.progress()
	defer stop()
	effects := home.EffectsShowing(show)
	for round := 0; ; round++ {
		b, err := record.Get[record.Build](ctx, home.Env.DB, id)
		if err != nil || !b.State.Underway() {
			return b, err
		}
		if off := switches.Allow(ctx, home.Env.Switches, switches.Build); off != nil {
			p.remark("The build waits, because %v", off)
			return b, nil
		}
		if round == 2 {
			p.remark("Another saturday is building in this repository; waiting for it.")
		}
		if round >= 2 {
			if err := retry.For(ctx, time.Second); err != nil {
				return nil, err
			}
		}
		if err := advanceBuild(ctx, effects, b); err != nil {
			return nil, err
		}
	}
}

func advanceBuild(ctx context.Context, effects flow.Effects, b *record.Build) error {
	queue, err := effects.DB.BuildQueue(ctx, b.Repo)
	if err != nil {
		return err
	}
	for _, id := range queue.Builds[:slices.Index(queue.Builds, b.ID)+1] {
		if err := effects.Perform(ctx, record.RunBuild, id); err != nil {
			return err
		}
	}
	return effects.Perform(ctx, record.PublishBuild, b.ID)
}

// reportBuild prints a build, and reports whether it has a branch that is in order or was merged.
func (p *program) reportBuild(ctx context.Context, home *wire.LocalHome, b *record.Build) (sound bool, err error) {
	var check *mergecheck.Verdict
	sound = b.State == record.BuildFixed
	if b.State == record.BuildReady {
		verdict, err := home.Publisher().Inspect(ctx, b)
		if errors.Is(err, codehost.ErrNotFound) {
			err = home.Effects().Perform(ctx, record.FollowBuild, b.ID)
			return false, errors.Join(fmt.Errorf("the branch %s is gone; if you merged it, the next scout marks its finding as shipped, and if not, that waits for an answer again", b.Change.Branch), err)
		} else if err != nil {
			return false, err
		}
		check, sound = &verdict, verdict.Sound
	}
	if p.json {
		return sound, emit(p, buildAsJSON(b, check))
	}
	p.printBuild(b, check)
	return sound, nil
}

func (p *program) printBuild(b *record.Build, check *mergecheck.Verdict) {
	if check == nil {
		p.say("%s", fix.Status(b))
	} else {
		seal := "Its seal, the policy and the audits hold."
		if !check.Sound {
			seal = "It is NOT as Saturday left it, or is no longer allowed."
		} else if b.Approval.Exact() {
			seal = "Its seal and the policy hold."
		}
		p.say("The fix is on the branch %s. %s\n  changes: %s\n  merge check: %s", b.Change.Branch, seal, strings.Join(b.Change.Paths, ", "), strings.Join(check.Reasons, "; "))
	}
	if b.Lint != "" && check != nil {
		p.say("  %s", b.Lint)
	}
	p.say("%s", fix.Cost(b))
	switch {
	case check != nil && check.Sound:
		p.say("\n  git show %[1]s\n  git merge %[1]s", b.Change.Branch)
	case b.State == record.BuildCapped:
		promise, most := fix.Extension(b)
		p.say("\n%s\n\n  saturday build %s --extend\n%s In all it then costs at most %s.\n\n  saturday build %[2]s --leave\nThe finding waits for an answer again.",
			fix.Plan(b), b.Finding.ID, promise, most)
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
		err = errSaid
	}
	return err
}

// followBranches records what has become of a repository's sealed branches. A sweep looks only once an hour.
func followBranches(ctx context.Context, home *wire.LocalHome, repo string) error {
	builds, err := home.Env.DB.Builds(ctx, repo)
	for _, b := range builds {
		if b.State == record.BuildReady {
			err = errors.Join(err, home.Effects().Perform(ctx, record.FollowBuild, b.ID))
		}
	}
	return err
}

// pendingOf says why an effect is not done. For one that tends a build, that is where the build stands.
func pendingOf(ctx context.Context, db *record.DB, e *record.Effect) pendingWork {
	if e.Error == "" && slices.Contains([]record.EffectKind{record.RunBuild, record.MergeBuild, record.FollowBuild}, e.Kind) {
		if b, err := record.Get[record.Build](ctx, db, e.Subject); err == nil {
			return pendingWork{Kind: record.RunBuild, Subject: b.ID, Why: fix.Status(b)}
		}
	}
	return pendingWork{Kind: e.Kind, Subject: e.Subject, Why: waitingFor(e)}
}
