package fix_test

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost/codehosttest"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/decision"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/stage/build/buildtest"
	"github.com/saturday/saturday/shared/testenv"
)

var errThrottled = errors.New("throttled")

// throttled cannot read the merge switch.
type throttled struct{ switches.Board }

func (t throttled) On(ctx context.Context, name switches.Name) (bool, error) {
	if name == switches.Merge {
		return false, errThrottled
	}
	return t.Board.On(ctx, name)
}

func TestMergingTurnedOnBeforeTheBuildIsQueuedDoesNotWidenAYes(t *testing.T) {
	r := newRig(t, nil)
	r.turn(switches.Merge, false)
	decider := r.decider()
	decider.Effects.Handlers = nil // the Yes is left for a sweep
	must(decider.Decide(t.Context(), r.defect().ID, decision.Reply{Answer: finding.Yes, Via: "link"}))
	r.turn(switches.Merge, true)
	r.after(0)
	r.work()
	r.want(must(r.DB.Builds(t.Context(), ""))[0].ID, record.BuildWaiting, finding.Accepted, "merging was off when you said Yes")
}

func TestNoOfferIsMadeOnASwitchThatCannotBeRead(t *testing.T) {
	r := newRig(t, nil)
	r.Switches = throttled{r.Switches}
	_, err := r.decider().Offer(t.Context(), r.defect(), finding.Yes)
	testenv.Want(t, err, errThrottled)
}

func TestAMergeWaitsForASwitchThatCannotBeRead(t *testing.T) {
	r := newRig(t, nil)
	id, pull := r.pull()
	r.repo.Check(pull.Head, "test", "success")
	board := r.Switches
	r.Switches = throttled{board}
	r.clock.Add(60)
	testenv.Want(t, flow.Sweep(t.Context(), r.effects()), errThrottled)
	r.want(id, record.BuildChecking, finding.Accepted)

	r.Switches = board
	r.after(time.Minute)
	r.want(id, record.BuildMerged, finding.Shipped)
}

func TestAFailedBuildClosesThePullRequestThatItNeverHeardOf(t *testing.T) {
	r := newRig(t, nil)
	id := r.yes(r.defect())
	must(r.job().Run(t.Context(), r.api(), id))
	down := codehosttest.Fault{Path: "/pulls", Status: http.StatusBadGateway, Times: 1_000}
	r.hub.Fail(codehosttest.Fault{Method: http.MethodPost, Path: "/pulls", Status: http.StatusBadGateway, After: true, First: func() { r.hub.Fail(down) }})
	for range 7 {
		r.clock.Add(3_600)
		_ = flow.Sweep(t.Context(), r.effects())
	}
	r.want(id, record.BuildFailed, finding.Waiting)
	equal(r, r.repo.PullRequests()[0].Open, true)

	r.hub.Heal()
	r.wantRest()
	equal(r, r.repo.PullRequests()[0].Open, false)
	r.wantMail("The build failed")
}

// stalled is code that never arrives before the attempt's time is up.
type stalled struct {
	flow.Code
	timeUp func()
}

func (s stalled) Head(context.Context, *record.Repo) (string, error) {
	s.timeUp()
	return "", context.DeadlineExceeded
}

func TestABuildWhoseEveryAttemptTimesOutIsGivenUp(t *testing.T) {
	r := newRig(t, nil)
	r.turn(switches.Build, false)
	id := r.yes(r.defect())
	r.turn(switches.Build, true)
	effects := r.effects()
	performer := effects.Handlers[record.RunBuild]
	performer.Do = func(ctx context.Context, e *record.Effect) (flow.Result, error) {
		ctx, timeUp := context.WithCancel(ctx)
		defer timeUp()
		return fix.Starter{Env: r.Env, Code: stalled{r, timeUp}}.Dispatch(r.client).Do(ctx, e)
	}
	effects.Handlers[record.RunBuild] = performer
	for range flow.MaxFailures + 1 {
		r.clock.Add(3_600)
		_ = flow.Sweep(t.Context(), effects)
	}
	r.want(id, record.BuildFailed, finding.Waiting, "deadline exceeded")
	r.wantMail("The build failed")
	r.wantRest()
}

func TestAFixThatBecomesExactWhileQueuedIsStillWrittenAndAudited(t *testing.T) {
	r := newRig(t, files{"docs/a.md": "See [install](install.md).\n"})
	r.script = buildtest.Fix(buildtest.Edit{Path: "docs/a.md", Old: "(install.md)", New: "(guide/install.md)"})
	r.scout(func() {})
	r.turn(switches.Build, false)
	id := r.yes(must(r.DB.Findings(t.Context(), r.repo.ID))[0])
	r.repo.Commit(files{"docs/guide/install.md": "# Install\n"})
	r.turn(switches.Build, true)
	r.after(0)
	r.work()
	equal(r, len(r.want(id, record.BuildChecking, finding.Accepted).Audits), 6)
}
