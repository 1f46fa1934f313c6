package commands_test

import (
	"net/http"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/learn"
	"github.com/saturday/saturday/shared/improve/eval"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/llm/budget"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/wire"
)

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestPastFixesBecomeCasesThatASearchCanScore(t *testing.T) {
	t.Parallel()
	s, ctx := newFixedShop(t), t.Context()
	total := s.Git("rev-parse", "HEAD~2")
	vars := map[string]string{"SATURDAY_HOME": s.home, "SATURDAY_MODEL": "compatible/script", "SATURDAY_MODEL_URL": modeltest.Serve(t, s.script()).URL}
	home := sure(wire.Local(ctx, wire.System{Getenv: func(name string) string { return vars[name] }, Now: time.Now, HTTP: &http.Client{}}))
	defer home.Close()
	checkout := sure(git.Open(ctx, s.Dir))
	if err := home.RegisterRepo(ctx, checkout); err != nil {
		t.Fatal(err)
	}
	collect := func() []*record.Case {
		if err := home.Collector().Collect(ctx, checkout.ID()); err != nil {
			t.Fatal(err)
		}
		return sure(record.List[record.Case](ctx, home.Env.DB, ""))
	}
	cases := collect()
	i := slices.IndexFunc(cases, func(c *record.Case) bool { return c.Finding.Title == "Fix the total" })
	if len(cases) != 3 || i < 0 || cases[i].Commit != s.base {
		t.Fatalf("%d cases, with the total's at %d", len(cases), i)
	}

	code := sure(checkout.Snapshot(ctx, s.base))
	defer code.Close()
	cases[i].Split = score.Tune
	scorer := sure(eval.Options{Mask: home.Mask}.FromHistory(ctx, learn.ScorerInput{
		Cases: []record.Case{*cases[i]}, Code: map[string]*snapshot.Snapshot{s.base: code}, Models: home.Models(), Budget: budget.NewShared(10 * money.Dollar),
	}))
	if runs := sure(scorer.Score(ctx, nil, scorer.Cases(), 1)); len(runs) != 1 || runs[0].Quality != 1 {
		t.Errorf("a scout that reports the faulty line scored %+v", runs)
	}

	s.Git("reset", "-q", "--hard", total)
	s.Git("commit", "--amend", "-qm", "Fix the total, rebased")
	if got := len(collect()); got != 3 {
		t.Errorf("after a rebase there are %d cases", got)
	}
	if err := os.RemoveAll(s.Dir); err != nil || len(collect()) != 3 {
		t.Errorf("cases were lost with the checkout (%v)", err)
	}
}
