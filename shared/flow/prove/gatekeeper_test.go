package prove_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/backend/store"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/flow/prove"
	"github.com/saturday/saturday/shared/stage/reproduce"
	"github.com/saturday/saturday/shared/testenv"
)

type hideToken struct{}

func (hideToken) Mask(text string) string { return strings.ReplaceAll(text, "TOKEN", "***") }

func TestASlowJobLeavesItsSoundResultsAndIsStopped(t *testing.T) {
	ctx, backend, now := t.Context(), store.Memory(), time.Date(2027, 1, 2, 6, 0, 0, 0, time.UTC)
	env := flow.Env{DB: record.Open(backend), Blobs: blob.Memory(), Switches: switches.Stored(backend), Now: func() time.Time { return now }}
	const repo = "github.com/acme/shop"
	claims := []finding.Finding{{ID: "sound"}, {ID: "no test"}, {ID: "workflow"}, {ID: "refuted by a word"}}
	request, err := prove.Request(ctx, env, "run", prove.Assignment{Repo: repo, Commit: "abc", Claims: claims, Cap: money.Dollar})
	testenv.Want(t, err, nil)
	testenv.Want(t, env.DB.Update(ctx, func(tx *record.Tx) error { tx.Put(request); return nil }), nil)
	testenv.Want(t, prove.Admit(ctx, env), nil)
	session, _, err := job.Begin(ctx, prove.NewGatekeeper(env, hideToken{}).For(job.Caller{Repo: repo}), request.ID)
	testenv.Want(t, err, nil)

	at := func(path string) finding.Proof {
		return finding.Proof{
			State: finding.Reproduced, Commit: "abc", Path: path, Test: "test", Output: "got TOKEN", Failing: []string{"a"}, Edits: make([]finding.Replacement, 1),
		}
	}
	testenv.Want(t, session.Report(ctx, money.Cent, prove.Report{Results: []reproduce.Result{
		{ID: "sound", Proof: at("a_test.go")},
		{ID: "another repository's", Proof: at("a_test.go")},
		{ID: "no test", Proof: finding.Proof{State: finding.Reproduced}},
		{ID: "workflow", Proof: at(".github/workflows/a_test.yml")},
		{ID: "refuted by a word", Proof: finding.Proof{State: finding.NotReproduced}, Refuted: true},
	}}), nil)
	if _, _, err := prove.Collect(ctx, env, request.ID); !errors.As(err, new(*flow.RetryAt)) {
		t.Fatalf("the run does not wait: %v", err)
	}

	now = now.Add(time.Hour)
	ended, report, err := prove.Collect(ctx, env, request.ID)
	testenv.Want(t, err, nil)
	if len(report.Results) != 1 || report.Results[0].Proof.Output != "got ***" || ended.Spent != money.Cent || !ended.Over() {
		t.Errorf("got %+v from %+v", report, ended)
	}
	testenv.Want(t, session.Report(ctx, 2*money.Cent, prove.Report{}), job.ErrNotYours)

	now = now.Add(8 * 24 * time.Hour)
	testenv.Want(t, prove.Admit(ctx, env), nil)
	_, _, err = prove.Collect(ctx, env, request.ID)
	testenv.Want(t, err, record.ErrNotFound)
}
