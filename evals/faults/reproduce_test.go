package faults

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/flow/prove"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/testrun"
	"github.com/saturday/saturday/shared/stage/build/buildtest"
)

// The second story is the first one's run, in a repository that lets a job reproduce its findings. Nobody answers the email.

const reproducedLine = "A test expected 5, and got 1."

func newReproducingWorld(t *testing.T, faults faultPlan) *world {
	w := newWorld(t, place{"SQLite", openSQLite, func(w *world) hub {
		h, code := newMemHub(w).(*memHub), shop()
		maps.Copy(code, files{"go.mod": "module shop\n", ".github/workflows/" + prove.Workflow: "on: workflow_dispatch\n"})
		root := snapshot.FromFiles(code).Commit()
		h.trees[root], h.commits[root], h.branches["main"] = code, codehost.Commit{ID: root, Tree: root}, root
		return h
	}}, faults)
	w.owner, w.caps.Scout, w.cast["reproduce"] = nil, 220*money.Cent, reproducer
	return w
}

// reproducer can test only the first defect.
func reproducer(request model.Request) modeltest.Turn {
	switch {
	case !strings.Contains(request.Messages[0].Text, defects()[0].Title):
		return buildtest.Rule("unproven", "It needs a real service.")
	case len(request.Messages) > 1:
		return buildtest.Turn(modeltest.Call("rule", map[string]string{"verdict": "confirmed", "reason": "A total adds.", "expected": "5", "got": "1"}))
	}
	return buildtest.Turn(modeltest.Call("run_test", struct {
		Path    string                `json:"path"`
		Content string                `json:"content"`
		Edits   []finding.Replacement `json:"edits"`
	}{"total_test.go", "package shop\n", []finding.Replacement{{Path: "total.go", Old: "a - b", New: "a + b"}}}))
}

// totalSuite stands in for the sandbox, which is too slow for hundreds of schedules. Its one test is that Total adds.
type totalSuite struct{ testrun.Suite }

func (totalSuite) Commands() testrun.Commands { return testrun.Commands{} }

func (totalSuite) RunFile(ctx context.Context, code *snapshot.Snapshot, _ string) (testrun.Result, error) {
	text, err := code.Text(ctx, "total.go")
	switch source, _, _ := strings.Cut(text, "/*"); {
	case !strings.HasPrefix(source, "package"):
		return testrun.Result{Status: testrun.NotBuilt}, err
	case strings.Contains(source, "a + b"):
		return testrun.Result{Status: testrun.Passed, Passing: []string{"TestTotal"}}, err
	}
	return testrun.Result{Status: testrun.Failed, Failing: []string{"TestTotal"}}, err
}

// runReproduction runs a dispatch's job, and reports false if the dispatch is for another kind.
func (w *world) runReproduction(d dispatch) bool {
	if must(record.Find[record.Reproduction](w.t.Context(), w.db(), d.build)) == nil {
		return false
	}
	_ = w.invoke("job", func(ctx context.Context, p *process) error {
		return prove.Job{
			Mask: unmasked{}, Open: p.job(d).Open,
			Tests: func(context.Context, string, *snapshot.Snapshot) (testrun.Suite, error) { return totalSuite{}, nil },
			Model: func(context.Context, record.Model) (*model.Choice, error) {
				return p.model("reproduce", all[record.Run](w)[0].ID), nil
			},
		}.Run(ctx, provePort{p, job.Caller{Repo: shopID, Run: d.run, Attempt: 1}}, d.build)
	})
	w.hub.endRun(d.run)
	return true
}

// provePort is gatePort for a reproduction.
type provePort struct {
	*process
	caller job.Caller
}

func askProver[T any](g provePort, name string, request func(context.Context, prove.API) (T, error)) (answer T, err error) {
	for range 3 {
		answer, err = call(g.process, op{"gate", name, writes}, func() (T, error) {
			return spawn(g.world, "gatekeeper", func(ctx context.Context, p *process) (T, error) {
				return request(ctx, prove.NewGatekeeper(p.desk(), unmasked{}).For(g.caller))
			})
		})
		if err == nil || errors.Is(err, job.ErrNotYours) {
			break
		}
	}
	return answer, err
}

func (g provePort) Claim(_ context.Context, c job.Credential) (job.Claim[prove.Assignment], error) {
	return askProver(g, "claim", func(ctx context.Context, gate prove.API) (job.Claim[prove.Assignment], error) {
		return gate.Claim(ctx, c)
	})
}

func (g provePort) Report(_ context.Context, c job.Credential, spent money.Amount, r prove.Report) (job.Reply, error) {
	return askProver(g, "report", func(ctx context.Context, gate prove.API) (job.Reply, error) { return gate.Report(ctx, c, spent, r) })
}

func (g provePort) Submit(_ context.Context, c job.Credential, spent money.Amount, r prove.Report) error {
	_, err := askProver(g, "submit", func(ctx context.Context, gate prove.API) (struct{}, error) {
		return struct{}{}, gate.Submit(ctx, c, spent, r)
	})
	return err
}

// reproduced checks what the second story adds to the invariants, and reports whether the proof reached the owner.
func (w *world) reproduced() bool {
	w.t.Helper()
	jobs := all[record.Reproduction](w)
	if len(jobs) > 1 {
		w.t.Errorf("%d reproductions", len(jobs))
	}
	stored := false
	for _, f := range all[record.Finding](w) {
		proved := f.Proof.State == finding.Reproduced
		if stored = stored || proved; f.Proof.Reason == "" || (proved && f.Title != defects()[0].Title) {
			w.t.Errorf("%q has the proof %+v", f.Title, f.Proof)
		}
	}
	if sent := w.resend.Sent(); len(sent) > 0 && strings.Contains(sent[0].Text, reproducedLine) != stored {
		w.t.Errorf("a proof is stored: %t; the email says:\n%s", stored, sent[0].Text)
	}
	return stored
}

func TestFaultsWhileReproducing(t *testing.T) {
	w := newReproducingWorld(t, nil)
	if w.play(); len(w.audit()) > 0 || !w.reproduced() {
		t.Fatalf("with no fault: %q\n%+v", w.audit(), w.resend.Sent())
	}
	calls := w.injector.calls
	lastRuling := 0
	for n, o := range calls {
		if o.name == "judge" {
			lastRuling = n
		}
	}
	later := slices.DeleteFunc(singles(calls), func(s faultPlan) bool { return s[0].call <= lastRuling })
	schedules, proved := append(sample(later, size(25, len(later))), mixed(calls, size(5, 100))...), 0
	for _, s := range schedules {
		t.Run(s.String(), func(t *testing.T) {
			w := newReproducingWorld(t, s)
			w.play()
			if w.require(); w.reproduced() {
				proved++
			}
		})
	}
	t.Logf("%d calls, %d schedules; the proof reached the owner in %d", len(calls), len(schedules), proved)
}

func TestABriefingGoesWithoutAJobThatNeverComes(t *testing.T) {
	w := newReproducingWorld(t, nil)
	w.jobs = 1 // the first dispatch gets no runner
	w.play()
	run := all[record.Run](w)[0]
	if waited := run.Finished.Sub(slot()); len(w.audit()) > 0 || w.reproduced() || waited > 30*time.Minute || run.Spent != w.billed[run.ID] {
		t.Errorf("after %s it shows %s of %s spent: %q", waited, run.Spent, w.billed[run.ID], w.audit())
	}
	if email := w.resend.Sent()[0].Text; !strings.Contains(email, "did not start within") {
		t.Errorf("the email does not say why:\n%s", email)
	}
}
