package fix

import (
	"context"
	"errors"
	"slices"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/safety/escape"
)

const maxWhy = 1_500

// errOvertaken says that another worker moved the build on first.
var errOvertaken = errors.New("the build has moved on")

// update reads a build and stores it as change leaves it.
func update(ctx context.Context, d flow.Env, id string, change func(*record.Tx, *record.Build) error) (b *record.Build, err error) {
	err = d.DB.Update(ctx, func(tx *record.Tx) (err error) {
		if b, err = record.Get[record.Build](ctx, d.DB, id); err != nil {
			return err
		}
		tx.Put(b)
		return change(tx, b)
	})
	return b, err
}

// amend is update for a build that must still be where seen was. It brings seen up to date.
func amend(ctx context.Context, d flow.Env, seen *record.Build, change func(*record.Tx, *record.Build) error) error {
	b, err := update(ctx, d, seen.ID, func(tx *record.Tx, b *record.Build) error {
		if b.State != seen.State || b.Jobs != seen.Jobs {
			return errOvertaken
		}
		return change(tx, b)
	})
	if err == nil {
		*seen = *b
	}
	return err
}

// conclude moves a build on from where it was seen.
func conclude(ctx context.Context, d flow.Env, seen *record.Build, to record.BuildState, why string) error {
	return amend(ctx, d, seen, func(tx *record.Tx, b *record.Build) error { return move(ctx, d, tx, b, to, why) })
}

// move puts a build in a state, and adds all that follows from that to the transaction.
func move(ctx context.Context, d flow.Env, tx *record.Tx, b *record.Build, to record.BuildState, why string) error {
	from := b.State
	if b.Approval.Unasked() && (to == record.BuildCapped || to.HandedOver() || (to == record.BuildFailed && b.Change.Branch != "")) {
		to = record.BuildWithdrawn // nobody asked for it, so nobody is asked to take it further
	}
	b.State, b.Why, b.Since = to, escape.Cut(why, maxWhy), d.Now()
	if b.Month != "" && to != record.BuildStarting && to != record.BuildRunning {
		if err := d.Settle(ctx, tx, b.Month, b.ID, b.Spent-b.Settled); err != nil {
			return err
		}
		b.Month, b.Settled = "", b.Spent
	}
	if needsJob(from) && !needsJob(to) {
		if err := dequeue(ctx, d, tx, b); err != nil {
			return err
		}
	}
	if to.HandedOver() || mayHaveOpenPR(b) {
		tx.Put(record.NewEffect(record.FollowBuild, b.Repo, b.ID, d.Now()))
	}
	if from.Underway() && !to.Underway() && !b.Approval.Unasked() {
		d.Tell(tx, outcome(b))
	}
	return mirror(ctx, d, tx, b)
}

// mayHaveOpenPR reports whether a build that came to nothing may have left a pull request open, known or not.
func mayHaveOpenPR(b *record.Build) bool {
	return (b.State == record.BuildWithdrawn || b.State == record.BuildFailed) && b.Change.Branch != ""
}

func needsJob(s record.BuildState) bool {
	return s == record.BuildQueued || s == record.BuildStarting || s == record.BuildRunning
}

// dequeue gives the repository's next build its turn.
func dequeue(ctx context.Context, d flow.Env, tx *record.Tx, b *record.Build) error {
	queue, err := d.DB.BuildQueue(ctx, b.Repo)
	if err != nil {
		return err
	}
	first := slices.Index(queue.Builds, b.ID) == 0
	queue.Builds = slices.DeleteFunc(queue.Builds, func(id string) bool { return id == b.ID })
	tx.Put(queue)
	if !first || len(queue.Builds) == 0 {
		return nil
	}
	return wake(ctx, d, tx, record.RunBuild, queue.Builds[0])
}

// wake makes an effect due now, if there is one.
func wake(ctx context.Context, d flow.Env, tx *record.Tx, kind record.EffectKind, subject string) error {
	effect, err := record.Find[record.Effect](ctx, d.DB, record.EffectKey(kind, subject))
	if effect != nil {
		effect.Due = d.Now()
		tx.Put(effect)
	}
	return err
}

// mirror shows a build's state on its finding. One that was not fixed waits for an answer again.
func mirror(ctx context.Context, d flow.Env, tx *record.Tx, b *record.Build) error {
	f, err := record.Get[record.Finding](ctx, d.DB, b.Finding.ID)
	switch {
	case err != nil:
		return err
	case b.State == record.BuildMerged:
		f.State = finding.Shipped
	case f.Build != b.ID || f.State != finding.Accepted:
		return nil
	case b.State == record.BuildOutdated:
		f.State = finding.Outdated
	case givenUp(b.State):
		f.State, f.Decision = finding.Waiting, nil
	}
	f.Build, f.Outcome, f.URL = b.ID, Status(b), b.Change.URL
	tx.Put(f)
	return nil
}

func givenUp(s record.BuildState) bool {
	return s == record.BuildFailed || s == record.BuildObjected || s == record.BuildLeft || s == record.BuildClosed
}

// perform makes a Performer's Do. Step works on a build for as long as it is in one of the states, and returns a
// *flow.Later to wait. If it fails beyond hope, the build is put in the state lost.
func perform(d flow.Env, lost record.BuildState, step func(context.Context, *record.Build) error, states ...record.BuildState) func(context.Context, *record.Effect) (flow.Result, error) {
	return func(ctx context.Context, e *record.Effect) (flow.Result, error) {
		for {
			b, err := record.Get[record.Build](ctx, d.DB, e.Subject)
			if err != nil || !slices.Contains(states, b.State) {
				return sequels(d, e), err
			}
			if err = step(ctx, b); flow.ShouldGiveUp(err, e) && !errors.Is(err, errOvertaken) && b.State.Underway() {
				if err = giveUp(ctx, d, b, lost, err); err == nil {
					return sequels(d, e), nil
				}
			}
			if err != nil && !errors.Is(err, errOvertaken) {
				return nil, err
			}
		}
	}
}

// giveUp outlives the attempt, since the cause may be that its time ran out.
func giveUp(ctx context.Context, d flow.Env, b *record.Build, lost record.BuildState, cause error) error {
	ctx, stop := flow.CleanupContext(ctx)
	defer stop()
	return conclude(ctx, d, b, lost, sentence("Saturday could not go on: "+cause.Error()))
}

// sequels hands on the effects that a build's moves have left due, so that they need not wait for the next sweep.
func sequels(d flow.Env, done *record.Effect) flow.Result {
	kinds := []record.EffectKind{record.RunBuild, record.PublishBuild, record.MergeBuild, record.FollowBuild, record.TellOutcome}
	return func(ctx context.Context, tx *record.Tx) error {
		for _, kind := range kinds {
			prefix := done.Subject
			switch kind {
			case done.Kind:
				continue
			case record.TellOutcome:
				prefix = outcomePrefix + prefix
			}
			effects, err := record.List[record.Effect](ctx, d.DB, record.EffectKey(kind, prefix))
			if err != nil {
				return err
			}
			for _, e := range effects {
				tx.Put(e)
			}
		}
		return nil
	}
}
