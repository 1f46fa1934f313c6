package job_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/testenv"
)

// TestConformance holds every kind of job to the same rules, in this process and over HTTP.
func TestConformance(t *testing.T) {
	t.Run("build", buildKind().conform)
	t.Run("search", searchKind().conform)
	t.Run("reproduction", reproductionKind().conform)
	t.Run("toy", toyKind().conform)
}

func (k kind[A, P, R]) conform(t *testing.T) {
	rules := map[string]func(*rig[A, P, R]){
		"one of racing jobs gets the claim":   (*rig[A, P, R]).racingClaims,
		"only the dispatched run may claim":   (*rig[A, P, R]).strangersClaim,
		"only the claimant is heard":          (*rig[A, P, R]).strangersReport,
		"every call can be repeated":          (*rig[A, P, R]).repeatedCalls,
		"bad requests are refused":            (*rig[A, P, R]).badRequests,
		"reported spend is bounded":           (*rig[A, P, R]).boundedSpend,
		"a switch stops the job":              (*rig[A, P, R]).pausedWhileRunning,
		"a job that starts paused stays so":   (*rig[A, P, R]).pausedAtClaim,
		"reports renew the lease, to a limit": (*rig[A, P, R]).renewedLease,
		"a silent job is charged its cap":     (*rig[A, P, R]).silentJob,
		"an ended run is charged its cap":     (*rig[A, P, R]).endedRun,
		"an unclaimed job costs nothing":      (*rig[A, P, R]).unclaimedJob,
		"six failures end it":                 (*rig[A, P, R]).failingDispatch,
	}
	for _, transport := range []string{inProcess, overHTTP} {
		for name, rule := range rules {
			t.Run(transport+"/"+name, func(t *testing.T) { rule(newRig(t, k, transport)) })
		}
	}
}

func (r *rig[A, P, R]) racingClaims() {
	var jobs sync.WaitGroup
	var claimed, refused atomic.Int64
	for run := range int64(8) { // the dispatch is not recorded yet, so any run may claim
		jobs.Go(func() {
			switch _, _, err := job.Begin(r.Context(), r.as(repo, run+1), id); {
			case err == nil:
				claimed.Add(1)
			case errors.Is(err, job.ErrNothingToDo):
				refused.Add(1)
			}
		})
	}
	if jobs.Wait(); claimed.Load() != 1 || refused.Load() != 7 {
		r.Errorf("%d jobs claimed it, and %d were refused", claimed.Load(), refused.Load())
	}
	r.wantState("running")
}

func (r *rig[A, P, R]) strangersClaim() {
	r.after(0)
	for _, api := range []job.API[A, P, R]{r.as(repo, theRun+1), r.as("github.com/acme/other", theRun)} {
		_, err := api.Claim(r.Context(), credential())
		testenv.Want(r.T, err, job.ErrNotYours)
	}
	_, err := r.as(repo, theRun).Claim(r.Context(), job.Credential{ID: "abcdef-00000000", Token: credential().Token})
	testenv.Want(r.T, err, job.ErrNotYours)
	r.wantState("starting")
}

func (r *rig[A, P, R]) strangersReport() {
	refused := func(api job.API[A, P, R], c job.Credential) {
		r.Helper()
		_, err := api.Report(r.Context(), c, money.Cent, r.progress)
		testenv.Want(r.T, err, job.ErrNotYours)
		testenv.Want(r.T, api.Submit(r.Context(), c, money.Cent, r.result), job.ErrNotYours)
	}
	refused(r.as(repo, theRun), credential()) // before its claim
	api := r.claim()
	refused(r.as(repo, theRun+1), credential())
	refused(r.as("github.com/acme/other", theRun), credential())
	refused(api, job.Credential{ID: id, Token: credential().Token + "x"})
	r.wantState("running")
	r.wantLedger(0, 1)
}

func (r *rig[A, P, R]) repeatedCalls() {
	api := r.claim()
	for range 2 {
		_, err := api.Claim(r.Context(), credential())
		r.ok(err)
		r.report(api, 30*money.Cent)
	}
	r.ok(api.Submit(r.Context(), credential(), 40*money.Cent, r.result))
	r.ok(api.Submit(r.Context(), credential(), 90*money.Cent, r.result))
	_, err := api.Report(r.Context(), credential(), 90*money.Cent, r.progress)
	testenv.Want(r.T, err, job.ErrNotYours)
	r.after(time.Minute)
	r.wantState(r.ends)
	r.wantLedger(40*money.Cent, 0)
	r.wantNoEffect()
}

func (r *rig[A, P, R]) badRequests() {
	for _, c := range []job.Credential{{ID: id, Token: "short"}, {Token: credential().Token}, {ID: strings.Repeat("a", 200), Token: credential().Token}} {
		_, err := r.as(repo, theRun).Claim(r.Context(), c)
		testenv.Want(r.T, err, job.ErrBadRequest)
	}
	testenv.Want(r.T, r.claim().Submit(r.Context(), credential(), -money.Cent, r.result), job.ErrBadRequest)
	r.wantState("running")
}

func (r *rig[A, P, R]) boundedSpend() {
	r.ok(r.claim().Submit(r.Context(), credential(), 100*theCap, r.result))
	r.wantLedger(2*theCap, 0)
}

func (r *rig[A, P, R]) pausedWhileRunning() {
	api := r.claim()
	if reply := r.report(api, 0); reply.Stop != "" {
		r.Errorf("it was stopped before the pause: %s", reply.Stop)
	}
	r.ok(r.Switches.Set(r.Context(), r.layer, false))
	if reply := r.report(api, 0); !strings.Contains(reply.Stop, string(r.layer)) {
		r.Errorf("the reply is %+v", reply)
	}
	r.ok(api.Submit(r.Context(), credential(), money.Cent, r.result))
	r.wantLedger(money.Cent, 0)
}

func (r *rig[A, P, R]) pausedAtClaim() {
	r.ok(r.Switches.Set(r.Context(), r.layer, false))
	session, _, err := job.Begin(r.Context(), r.as(repo, theRun), id)
	r.ok(errors.Join(err, r.Switches.Set(r.Context(), r.layer, true)))
	if _, stopped := errors.AsType[job.StopError](session.Report(r.Context(), 0, r.progress)); !stopped || r.keysLent.Load() > 0 {
		r.Errorf("stopped: %v; keys lent: %d", stopped, r.keysLent.Load())
	}
}

func (r *rig[A, P, R]) renewedLease() {
	api, step := r.claim(), r.lease-time.Minute
	for age := step; age < r.life; age += step {
		r.after(step)
		r.report(api, 0)
	}
	r.wantState("running")
	r.after(step)
	_, err := api.Report(r.Context(), credential(), 0, r.progress)
	testenv.Want(r.T, err, job.ErrNotYours)
}

func (r *rig[A, P, R]) silentJob() {
	api := r.claim()
	r.report(api, money.Cent)
	r.after(r.lease + time.Minute)
	r.wantState("failed", "stopped answering", "whole cap")
	testenv.Want(r.T, api.Submit(r.Context(), credential(), 0, r.result), job.ErrNotYours)
	r.wantLedger(theCap, 0)
	r.wantNoEffect()
}

func (r *rig[A, P, R]) endedRun() {
	r.claim()
	r.actions.conclusion = "timed_out"
	r.after(time.Minute)
	r.wantState("failed", "timed_out")
	r.wantLedger(theCap, 0)
}

func (r *rig[A, P, R]) unclaimedJob() {
	r.after(0)
	r.after(59 * time.Minute)
	r.wantState("starting")
	r.after(2 * time.Minute)
	r.wantState("failed", "No job claimed it", r.gatekeeper(r.Env).Workflow)
	r.wantLedger(0, 0)
	if r.actions.dispatches != 1 {
		r.Errorf("it was dispatched %d times", r.actions.dispatches)
	}
}

func (r *rig[A, P, R]) failingDispatch() {
	r.actions.err = errors.New("GitHub is down")
	for range flow.MaxFailures {
		r.wantState("starting")
		if err := r.sweep(r.Context(), time.Hour); !errors.Is(err, r.actions.err) {
			r.Fatalf("the sweep gave %v", err)
		}
	}
	r.after(time.Hour)
	r.wantState("failed", "GitHub is down")
	r.wantLedger(0, 0)
	r.wantNoEffect()
}

// inProcessRig runs the toy's jobs in this process. The real kinds are tested so in their own packages.
func inProcessRig(t *testing.T, lock job.Lock, work func(context.Context, *job.Session[toyAssignment, struct{}, toyResult]) error) *rig[toyAssignment, struct{}, toyResult] {
	r := newRig(t, toyKind(), inProcess)
	r.handler = toys(r.Env).InProcess(lock, nil, func(ctx context.Context, caller job.Caller, id string) error {
		session, _, err := job.Begin(ctx, toyGatekeeper(r.Env).For(caller), id)
		if err != nil {
			return err
		}
		return work(ctx, session)
	})
	return r
}

func TestALocalJobThatWasInterruptedIsStartedAgain(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	locked := false
	lock := func(string) (func(), bool, error) { return func() {}, !locked, nil }
	r := inProcessRig(t, lock, func(ctx context.Context, s *job.Session[toyAssignment, struct{}, toyResult]) error {
		if interrupt(); ctx.Err() != nil {
			return ctx.Err()
		}
		return s.Submit(ctx, money.Cent, toyResult{Reproduced: true})
	})
	testenv.Want(t, r.sweep(ctx, 0), context.Canceled)
	locked = true
	r.after(0)
	r.wantState("running")
	locked = false
	r.after(0)
	r.wantState("reproduced")
	r.wantLedger(money.Cent, 0)
}

func TestALocalJobThatKeepsFailingIsGivenUp(t *testing.T) {
	runs := 0
	free := func(string) (func(), bool, error) { return func() {}, true, nil }
	r := inProcessRig(t, free, func(ctx context.Context, s *job.Session[toyAssignment, struct{}, toyResult]) error {
		runs++
		return errors.Join(s.Report(ctx, money.Cent, struct{}{}), errors.New("the provider is overloaded"))
	})
	for range 2 * flow.MaxFailures {
		_ = r.sweep(t.Context(), time.Hour) // the failures are counted below
	}
	r.wantState("failed", "overloaded")
	r.wantLedger(money.Cent, 0)
	if runs != flow.MaxFailures+1 {
		t.Errorf("it ran %d times", runs)
	}
}

// status reads the fields that the protocol keeps from a record of any kind.
func status[T any, P job.Subject[T, S], S ~string](ctx context.Context, db *record.DB) (state, why string, err error) {
	stored, err := record.Get[T, P](ctx, db, id)
	if err != nil {
		return "", "", err
	}
	return string(stored.Common().State), stored.Common().Why, nil
}
