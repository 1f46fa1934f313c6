package fix

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/retry"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/stage/mergecheck"
)

// Reasons why a Driver starts no build.
var (
	ErrUnknownID  = errors.New("there is no finding or build with that id")
	ErrNeedsModel = errors.New("building this fix needs a model, and none is named")
	ErrNoteUnused = errors.New("this fix is an exact edit, so no model would read the note")
)

// Driver takes one build from Yes to a local branch while the owner waits, instead of leaving it to a sweep.
type Driver struct {
	flow.Effects
	Planner   Planner
	Publisher Publisher
	// SayYes records a Yes that must lead to a build.
	SayYes func(ctx context.Context, id, note string) error
}

// Start returns the id of the build that belongs to a finding or build id. If the finding has no build yet,
// Start answers Yes to it, and reports that the build is new.
func (d Driver) Start(ctx context.Context, id, note string) (build string, isNew bool, err error) {
	f, err := record.Find[record.Finding](ctx, d.DB, id)
	if f != nil && f.Unbuilt() { // the earlier Yes must be dealt with before another is given
		f, err = d.accept(ctx, id)
	}
	if err != nil {
		return "", false, err
	}
	if isNew = f != nil && (f.Answerable() || f.Unbuilt()); isNew {
		if err := d.approve(ctx, f, note); err != nil {
			return "", false, err
		}
	}
	build, err = d.Find(ctx, id)
	return build, isNew, err
}

// Find returns the id of the existing build that belongs to a finding or build id.
func (d Driver) Find(ctx context.Context, id string) (string, error) {
	f, err := record.Find[record.Finding](ctx, d.DB, id)
	if f != nil && f.State == finding.Accepted { // an earlier attempt to queue its build may have failed
		f, err = d.accept(ctx, id)
	}
	switch {
	case err != nil:
		return "", err
	case f == nil:
		if _, err = record.Get[record.Build](ctx, d.DB, id); errors.Is(err, record.ErrNotFound) {
			err = ErrUnknownID
		}
		return id, err
	case f.Build == "":
		return "", errors.New(strings.TrimSpace(fmt.Sprintf("%s is %s, and has no build. %s", f.ID, f.State, f.Outcome)))
	}
	return f.Build, nil
}

// accept checks an accepted finding's evidence and queues its build, if that has not been done yet.
func (d Driver) accept(ctx context.Context, id string) (*record.Finding, error) {
	if err := d.Perform(ctx, record.Accept, id); err != nil {
		return nil, err
	}
	return record.Get[record.Finding](ctx, d.DB, id)
}

// approve records a Yes only if a build can follow at once.
func (d Driver) approve(ctx context.Context, f *record.Finding, note string) error {
	repo, err := d.DB.Repo(ctx, f.Repo)
	if err != nil {
		return err
	}
	offer, err := d.Planner.Offer(ctx, repo, f.Finding)
	switch {
	case err != nil:
		return err
	case offer.Says == NeedsModel:
		return ErrNeedsModel
	case !offer.Possible:
		return errors.New(offer.Says)
	}
	if err := switches.Allow(ctx, d.Switches, switches.Build); err != nil {
		return err
	}
	if note != "" && offer.Most == 0 {
		return ErrNoteUnused
	}
	return d.SayYes(ctx, f.ID, note)
}

// Finish runs the builds queued ahead of a build, and then that build, until it stops or builds are paused.
// It calls waiting with an explanation if it cannot go on.
func (d Driver) Finish(ctx context.Context, id string, waiting func(why string)) (*record.Build, error) {
	// Two rounds are enough unless another process holds the build.
	const ownRounds = 2
	for round := 0; ; round++ {
		b, err := record.Get[record.Build](ctx, d.DB, id)
		if err != nil || !b.State.Underway() {
			return b, err
		}
		if off := switches.Allow(ctx, d.Switches, switches.Build); off != nil {
			waiting(fmt.Sprintf("The build waits, because %v", off))
			return b, nil
		}
		if b.After != "" && round > 0 { // the first round has checked that it must still wait
			waiting("To build it now, and resolve any conflict yourself: saturday build " + b.Finding.ID + " --now")
			return b, nil
		}
		// The owner may have just corrected the model's address, so a wait for the provider is cut short once.
		if why, wait := d.postponed(ctx, b); why != "" && (round > 0 || wait > busyWait) {
			waiting(why)
			return b, nil
		}
		if round == ownRounds {
			waiting("Another saturday process is building in this repository; waiting for it.")
		}
		if round >= ownRounds {
			if err := retry.Sleep(ctx, time.Second); err != nil {
				return nil, err
			}
		}
		err = d.advance(ctx, b)
		if err != nil && !awaitsProvider(err) { // the next round explains such a wait
			return nil, err
		}
	}
}

// postponed explains why b, or a build ahead of it, is held up for longer than is worth waiting here, as by a usage limit.
// Otherwise why is empty.
func (d Driver) postponed(ctx context.Context, b *record.Build) (why string, wait time.Duration) {
	queue, err := d.DB.BuildQueue(ctx, b.Repo)
	if err != nil {
		return "", 0
	}
	for _, id := range queue.Builds[:slices.Index(queue.Builds, b.ID)+1] {
		e, err := record.Find[record.Effect](ctx, d.DB, record.EffectKey(record.RunBuild, id))
		if err != nil || e == nil || e.Error == "" {
			continue
		}
		if wait = e.Due.Sub(d.Now()); wait > job.Poll {
			when := "Once that is put right"
			if wait > busyWait {
				when = "After " + e.Due.Local().Format("Mon 15:04")
			}
			return fmt.Sprintf("The build waits, because %s. %s, saturday build %s goes on from here.", e.Error, when, b.ID), wait
		}
	}
	return "", 0
}

func (d Driver) advance(ctx context.Context, b *record.Build) error {
	if b.After != "" {
		_ = d.Perform(ctx, record.FollowBuild, b.After) // if that fails, the build only goes on waiting
		if err := d.Perform(ctx, record.RunBuild, b.ID); err != nil {
			return err
		}
		if why, _ := d.postponed(ctx, b); why != "" { // it has rejoined the queue behind a build that must wait
			return nil
		}
	}
	queue, err := d.DB.BuildQueue(ctx, b.Repo)
	if err != nil {
		return err
	}
	for _, id := range queue.Builds[:slices.Index(queue.Builds, b.ID)+1] {
		if err := d.Perform(ctx, record.RunBuild, id); err != nil {
			return err
		}
	}
	return d.Perform(ctx, record.PublishBuild, b.ID)
}

// SkipWait lets a queued build start although an earlier fix of the same code is not merged.
func (d Driver) SkipWait(ctx context.Context, id string) error {
	_, err := builds(d.Env).Update(ctx, id, func(_ *record.Tx, b *record.Build) error {
		b.Approval.NoWait = true
		return nil
	})
	return err
}

// CheckRemote returns ErrNoRemote unless pull requests can be opened in the repository of a finding or build.
func (d Driver) CheckRemote(ctx context.Context, id string) error {
	f, err := record.Find[record.Finding](ctx, d.DB, id)
	if err != nil {
		return err
	}
	if d.Planner.Reaches == nil || (f != nil && !d.Planner.Reaches(f.Repo)) {
		return ErrNoRemote
	}
	return nil
}

// OpenPull opens the pull request of a build whose local branch is ready, and brings b up to date.
func (d Driver) OpenPull(ctx context.Context, b *record.Build) error {
	if err := switches.Allow(ctx, d.Switches, switches.Build); err != nil {
		return err
	}
	verdict, err := d.Inspect(ctx, b)
	if verdict == nil || err != nil {
		return err
	}
	if err := d.Publisher.openPull(ctx, b, *verdict); err != nil {
		return fmt.Errorf("no pull request was opened: %w", err)
	}
	return nil
}

// Refresh reads a build again, after asking GitHub about its pull request if it has one that is open.
func (d Driver) Refresh(ctx context.Context, b *record.Build) (*record.Build, error) {
	if b.State != record.BuildWaiting {
		return b, nil
	}
	_ = d.Perform(ctx, record.FollowBuild, b.ID) // if GitHub cannot be reached, what was last seen stands
	return record.Get[record.Build](ctx, d.DB, b.ID)
}

// Inspect runs the merge check on a build's branch. It returns nil for a build that is not ready to merge.
func (d Driver) Inspect(ctx context.Context, b *record.Build) (*mergecheck.Verdict, error) {
	if b.State != record.BuildReady {
		return nil, nil
	}
	verdict, err := d.Publisher.reinspect(ctx, b)
	if errors.Is(err, codehost.ErrNotFound) {
		gone := fmt.Errorf("the branch %s is gone. If you merged it, the next scout marks its finding as shipped; otherwise the finding waits for an answer again", b.Change.Branch)
		return nil, errors.Join(gone, d.Perform(ctx, record.FollowBuild, b.ID))
	}
	return &verdict, err
}

// FollowBranches records which of a repository's fix branches were merged or deleted. A sweep checks only hourly.
func (d Driver) FollowBranches(ctx context.Context, repo string) error {
	builds, err := d.DB.Builds(ctx, repo)
	for _, b := range builds {
		if b.State == record.BuildReady {
			err = errors.Join(err, d.Perform(ctx, record.FollowBuild, b.ID))
		} else if _, failure := d.Refresh(ctx, b); failure != nil {
			err = errors.Join(err, failure)
		}
	}
	return err
}
