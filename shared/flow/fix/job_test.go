package fix_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost/codehosttest"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/stage/build"
	"github.com/saturday/saturday/shared/stage/build/buildtest"
)

func TestAnOfferSaysWhyNoBuildCanFollow(t *testing.T) {
	r := newRig(t, nil)
	offer := func(f *record.Finding, route finding.Route, most money.Amount, words string) {
		t.Helper()
		o := must(r.decider().Offer(t.Context(), f, finding.Yes))
		equal(r, o.Route, route)
		equal(r, o.Most, most)
		r.holds(o.Promise, words)
	}
	f := r.defect()
	offer(f, finding.ToBuild, 25*money.Dollar, "merges it if")
	offer(r.find("CI", ".github/workflows/ci.yml", "on"), finding.ToIssue, 0, "No build can make this fix")
	exact := *f
	exact.Edits = []finding.Edit{{Path: "total.go", Line: 3, Old: "-", New: "+"}}
	offer(&exact, finding.ToBuild, 0, "with no model")
	r.settings.Model = ""
	offer(f, finding.ToIssue, 0, "needs a model")

	r.yes(f)
	r.wantMail("An issue was opened")
}

func TestBuildsTakeTurnsAndAFixedFindingSpendsNothing(t *testing.T) {
	r := newRig(t, nil)
	stale := r.find("Stale", "total.go", "a - b")
	first, second := r.yes(r.defect()), r.yes(r.find("Again", "total.go", "int { return a - b"))
	r.after(time.Minute)
	r.want(second, record.BuildQueued, finding.Accepted)
	equal(r, r.ledger().Committed(), 25*money.Dollar)

	r.repo.Push("", codehosttest.Change{Delete: []string{"total.go"}})
	r.work()
	r.after(10 * time.Minute)
	equal(r, r.want(second, record.BuildOutdated, finding.Outdated).Spent, 0)
	r.want(first, record.BuildWaiting, finding.Accepted, "conflicts")
	equal(r, r.yes(stale), "")
	equal(r, len(r.repo.Dispatches()), 1)
	r.after(0)
	equal(r, len(r.mails), 3)
}

func TestBuildsLeaveEnoughForTheMonthsScouts(t *testing.T) {
	r := newRig(t, nil)
	r.put(&record.Repo{ID: "github.com/acme/other", Every: 2 * day})
	f := r.defect()
	r.holds(must(r.decider().Offer(t.Context(), f, finding.Yes)).Promise, "would be refused", "--month-cap 175")
	r.want(r.yes(f), record.BuildFailed, finding.Waiting, "$150.00 is kept for the scouts", "--month-cap 175")
	equal(r, len(r.repo.Dispatches()), 0)
	r.wantMail("The build failed")

	exact := r.find("Exact", "total.go", "a - b")
	exact = must(record.Get[record.Finding](t.Context(), r.DB, exact.ID))
	exact.Edits = []finding.Edit{{Path: "total.go", Line: 3, Old: "-", New: "+"}}
	r.put(exact)
	r.want(r.yes(exact), record.BuildStarting, finding.Accepted)
}

func TestScoutsAreReservedAtWhatTheyHaveCost(t *testing.T) {
	r := newRig(t, nil)
	for _, name := range strings.Fields("a b c d e f") {
		r.put(&record.Repo{ID: "github.com/acme/" + name, Every: 7 * day, Costs: []money.Amount{4 * money.Dollar}})
	}
	equal(r, r.want(r.yes(r.defect()), record.BuildStarting, finding.Accepted).Cap, 25*money.Dollar)
}

func TestOfRacingJobsOneBuilds(t *testing.T) {
	r := newRig(t, nil)
	id := r.yes(r.defect())
	var jobs sync.WaitGroup
	var refused atomic.Int64
	for range 8 {
		jobs.Go(func() {
			if _, err := r.job().Run(t.Context(), r.api(), id); errors.Is(err, job.ErrNotYours) {
				refused.Add(1)
			}
		})
	}
	jobs.Wait()
	equal(r, refused.Load(), 7)
	r.want(id, record.BuildSubmitted, finding.Accepted)
}

func pass(id string) job.Credential { return job.Credential{ID: id, Token: strings.Repeat("t", 20)} }

func TestOnlyTheClaimantIsHeard(t *testing.T) {
	r := newRig(t, nil)
	id, ctx := r.yes(r.defect()), t.Context()
	upload := fix.Submission{Outcome: build.Failed}
	refused := func(err error) { t.Helper(); equal(r, errors.Is(err, job.ErrNotYours), true) }
	refused(r.api().Submit(ctx, pass(id), 0, upload))
	_, err := fix.NewGatekeeper(r.Env, mask()).For(job.Caller{Repo: "github.com/acme/other", Run: 1}).Claim(ctx, pass(id))
	refused(err)
	_, err = r.api().Claim(ctx, pass("no-such-build"))
	refused(err)

	equal(r, must(r.api().Claim(ctx, pass(id))).Assignment.Base, must(r.api().Claim(ctx, pass(id))).Assignment.Base)
	refused(r.apiFor(2).Submit(ctx, pass(id), 0, upload))
	guessed := pass(id)
	guessed.Token += "x"
	refused(r.api().Submit(ctx, guessed, 0, upload))
	r.want(id, record.BuildRunning, finding.Accepted)

	r.ok(r.api().Submit(ctx, pass(id), 0, upload))
	upload.Outcome = build.Built
	r.ok(r.api().Submit(ctx, pass(id), 0, upload)) // a repeat changes nothing
	r.want(id, record.BuildFailed, finding.Waiting)
	r.wantMail("The build failed")
}

func TestAnUploadIsCheckedAgain(t *testing.T) {
	added := func(path string) string {
		return "diff --git a/" + path + " b/" + path + "\nnew file mode 100644\n--- /dev/null\n+++ b/" + path + "\n@@ -0,0 +1 @@\n+text\n"
	}
	var agreed build.Record
	for _, phase := range build.Phases() {
		if phase.IsAudit() {
			agreed.Audits = append(agreed.Audits, build.Audit{Phase: phase, Agreed: true})
		}
	}
	for why, c := range map[string]struct {
		patch  string
		record build.Record
		exact  bool
	}{
		".github":            {patch: added(".github/workflows/x.yml"), record: agreed},
		"vault":              {patch: added("vault/x.go"), record: agreed},
		"cannot be read":     {patch: "words", record: agreed},
		"not every audit":    {patch: added("x.go"), record: build.Record{Exact: true}},
		"not the exact edit": {patch: added("x.go"), record: build.Record{Exact: true}, exact: true},
	} {
		t.Run(why, func(t *testing.T) {
			r := newRig(t, nil)
			f := r.defect()
			if c.exact {
				f.Edits = []finding.Edit{{Path: "total.go", Line: 3, Old: "a - b", New: "a + b"}}
				r.put(f)
			}
			id := r.yes(f)
			must(r.api().Claim(t.Context(), pass(id)))
			r.repo.Commit(files{repoconfig.File: "protected: [vault]\n"})
			r.ok(r.api().Submit(t.Context(), pass(id), 0, fix.Submission{Outcome: build.Built, Patch: []byte(c.patch), Record: c.record}))
			r.wantMail("The build failed")
			r.want(id, record.BuildFailed, finding.Waiting, why)
			equal(r, r.repo.Head("saturday/"+id), "")
		})
	}
}

func TestADeadJobIsNoticedAndKeepsItsReservation(t *testing.T) {
	for why, c := range map[string]struct {
		claimed bool
		wait    time.Duration
		run     string
	}{
		"stopped answering": {true, 31 * time.Minute, "in_progress"},
		"timed_out":         {true, time.Minute, "timed_out"},
		"No job claimed it": {false, 61 * time.Minute, "queued"},
	} {
		t.Run(why, func(t *testing.T) {
			r := newRig(t, nil)
			f := r.defect()
			id, run, spent := r.yes(f), r.repo.Dispatches()[0].Run, money.Amount(0)
			if c.claimed {
				spent = must(r.api().Claim(t.Context(), pass(id))).Assignment.Cap
			}
			r.repo.SetRun(run, c.run)
			r.after(c.wait)
			r.want(id, record.BuildFailed, finding.Waiting, why)
			equal(r, r.ledger().Spent, spent)
			_, err := r.api().Report(t.Context(), pass(id), 0, fix.Report{})
			equal(r, errors.Is(err, job.ErrNotYours), true)
			r.wantRest()
			r.wantMail("The build failed")
			r.want(r.yes(f), record.BuildStarting, finding.Accepted)
		})
	}
}

// noCheckpoints refuses every checkpoint, as the HTTP client does one that is too large.
type noCheckpoints struct{ fix.API }

func (n noCheckpoints) Report(ctx context.Context, c job.Credential, spent money.Amount, r fix.Report) (job.Reply, error) {
	if r.Checkpoint != nil {
		return job.Reply{}, job.ErrBadRequest
	}
	return n.API.Report(ctx, c, spent, r)
}

func (n noCheckpoints) Submit(ctx context.Context, c job.Credential, spent money.Amount, s fix.Submission) error {
	if s.Checkpoint != nil {
		return job.ErrBadRequest
	}
	return n.API.Submit(ctx, c, spent, s)
}

func TestABuildGoesOnWithoutACheckpointThatIsTooLarge(t *testing.T) {
	r := newRig(t, nil)
	id := r.yes(r.defect())
	equal(r, must(r.job().Run(t.Context(), noCheckpoints{r.api()}, id)), build.Built)
	equal(r, r.want(id, record.BuildSubmitted, finding.Accepted).Checkpoint, "")
}

// onEdit calls do once, when the model is first asked to implement, and returns how often it was asked to plan.
func (r *rig) onEdit(do func()) *atomic.Int64 {
	script, once, plans := r.script, sync.OnceFunc(do), new(atomic.Int64)
	r.script = func(request model.Request) modeltest.Turn {
		if buildtest.Offers(request, "edit") {
			once()
		} else if buildtest.Offers(request, "plan") && len(request.Messages) == 1 {
			plans.Add(1)
		}
		return script(request)
	}
	return plans
}

func TestAPausedJobStopsAndAnotherGoesOn(t *testing.T) {
	r := newRig(t, nil)
	plans := r.onEdit(func() { r.turn(switches.Build, false) })
	id := r.yes(r.defect())
	equal(r, r.work(), fix.Stopped)
	r.after(day)
	r.want(id, record.BuildQueued, finding.Accepted)
	r.turn(switches.Build, true)
	r.after(0)
	equal(r, r.work(), build.Built)
	equal(r, plans.Load(), 1)
	equal(r, r.ledger().Committed(), money.Amount(r.calls.Load())*10*money.Cent)
}

func TestAKilledLocalJobGoesOnFromItsCheckpoint(t *testing.T) {
	r := newRig(t, nil)
	r.here = true
	ctx, kill := context.WithCancel(t.Context())
	plans := r.onEdit(kill)
	id := r.yes(r.defect())
	_ = flow.Sweep(ctx, r.effects())
	r.want(id, record.BuildRunning, finding.Accepted)
	effect := must(record.Get[record.Effect](t.Context(), r.DB, record.EffectKey(record.RunBuild, id)))
	effect.Lease = record.Lease{Holder: "a killed process gives nothing back", Until: r.Now().Add(day)}
	r.put(effect)

	r.after(0)
	b := r.want(id, record.BuildChecking, finding.Accepted)
	equal(r, plans.Load(), 1)
	equal(r, b.Spent > money.Amount(r.calls.Load())*10*money.Cent, true) // the call that it died in counts at its worst
	equal(r, r.ledger().Committed(), b.Spent)
}

func TestACapHandsBackThePlanAndCanBeExtendedOnce(t *testing.T) {
	for name, c := range map[string]struct {
		caps string
		then record.BuildState
		of   finding.State
		mail string
	}{
		"dollars": {"{build: 0.7}", record.BuildWaiting, finding.Accepted, "A pull request waits"},
		"lines":   {"{lines: 1}", record.BuildWaiting, finding.Accepted, "A pull request waits"},
		"twice":   {"{build: 0.35}", record.BuildLeft, finding.Waiting, "Left at its cap"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, files{repoconfig.File: "caps: " + c.caps + "\n"})
			id := r.yes(r.defect())
			equal(r, r.work(), build.Capped)
			b := r.want(id, record.BuildCapped, finding.Accepted)
			r.wantMail("The build reached a cap")
			r.holds(r.mails[0].Text, "Its plan: ", "Extend it or leave it")

			must(fix.Extend(t.Context(), r.Env, id))
			r.after(0)
			r.work()
			after := r.want(id, c.then, c.of)
			equal(r, b.Spent <= b.Approval.Most && after.Spent <= 2*b.Approval.Most, true)
			equal(r, r.ledger().Committed(), after.Spent)
			_, err := fix.Extend(t.Context(), r.Env, id)
			equal(r, errors.Is(err, fix.ErrNotCapped), true)
			r.wantMail("The build reached a cap", c.mail)
		})
	}
}

func TestACapNobodyAnswersHandsTheFindingBack(t *testing.T) {
	r := newRig(t, files{repoconfig.File: "caps: {lines: 1}\n"})
	id := r.yes(r.defect())
	r.work()
	r.after(15 * day)
	r.want(id, record.BuildLeft, finding.Waiting)
	r.wantRest()
	r.wantMail("The build reached a cap")
}

func TestAnObjectionEndsWithNoBranch(t *testing.T) {
	r := newRig(t, nil)
	script := r.script
	r.script = func(request model.Request) modeltest.Turn {
		if buildtest.Offers(request, "rule") {
			return buildtest.Rule("object", "It misses the callers.")
		}
		return script(request)
	}
	id := r.yes(r.defect())
	r.work()
	r.want(id, record.BuildObjected, finding.Waiting, "It misses the callers.")
	r.wantRest()
	r.wantMail("The audits objected")
}
