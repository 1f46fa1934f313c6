package optimize_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/improve/gate"
	"github.com/saturday/saturday/shared/improve/optimize"
	"github.com/saturday/saturday/shared/improve/optimize/propose"
	"github.com/saturday/saturday/shared/improve/optimize/report"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/improve/stats"
	"github.com/saturday/saturday/shared/llm/budget"
)

func (r *rig) finish(t *testing.T) *optimize.State {
	t.Helper()
	state, err := r.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func (r *rig) queries(t *testing.T) int {
	all, err := record.List[record.Heldout](t.Context(), r.DB, "")
	if err != nil || len(all) != 1 {
		t.Fatal(all, err)
	}
	return len(all[0].Queries)
}

func TestAGainIsGatedOnceAndTestedOnce(t *testing.T) {
	r := newRig(rewrites{{"apples", "apples, plums"}, {"leeks", "nothing"}})
	r.quiz.before = func(split score.Split) error {
		if split == score.Heldout && r.queries(t) != 1 {
			t.Error("held-out cases ran before their query was stored")
		}
		return nil
	}
	r.finish(t)
	state := r.finish(t)
	if w := state.Winner(); w == nil || w.Name != "1.1" || state.Verdict.Verdict != gate.Better || w.Test.Quality.Mean != 1 {
		t.Fatalf("winner %+v, gate %+v", w, state.Verdict)
	}
	if held, test := r.quiz.scored[score.Heldout], r.quiz.scored[score.Test]; len(held) != 2 || len(test) != 2 || r.queries(t) != 1 {
		t.Errorf("two runs of one search scored held-out cases %d times, and test cases %d", len(held), len(test))
	}
	page, err := report.HTML(state)
	for _, want := range []string{"<svg", `class="added">&#43;Know apples, plums.`, "66.7 (", "&lt;b&gt;asked", "&lt;script&gt;idea"} {
		if err != nil || !strings.Contains(string(page), want) {
			t.Errorf("the report lacks %q (%v)", want, err)
		}
	}
	r.Again, r.quiz.before = true, nil
	if r.finish(t); r.queries(t) != 2 {
		t.Error("searching again was not counted")
	}
}

func TestRefusalsComeBeforeAnyScoring(t *testing.T) {
	r := newRig(rewrites{{lock, "plums\n"}, {"", "plums " + sealedWords}, {"", "plums" + strings.Repeat("!", len(prompt))}, {"apples", "apples"}})
	r.K = 4
	state := r.finish(t)
	for i, want := range []string{"locked", "eight words", "grows", "same as incumbent"} {
		if c := state.Candidates[i+1]; !strings.Contains(c.Refused, want) {
			t.Errorf("%s: %s, want %q", c.Name, c.Outcome(), want)
		}
	}
	if got := r.quiz.scored[score.Tune]; !slices.Equal(got, []string{prompt, ""}) || state.Winner() != nil || r.queries(t) != 0 {
		t.Errorf("scored %q", got)
	}
}

func TestAnOverfittedLeaderIsRefused(t *testing.T) {
	r := newRig(rewrites{{"apples", "tricks"}})
	r.quiz.quality = func(text string, c score.Case) float64 {
		switch {
		case text == "":
			return 0
		case text == prompt:
			return 0.5
		case c.Split == score.Tune:
			return 0.6
		}
		return 0.42
	}
	if state := r.finish(t); state.Winner() != nil || state.Verdict.Verdict != gate.Worse {
		t.Errorf("%+v", state.Verdict)
	}
}

func TestAFrozenReplayIsRefused(t *testing.T) {
	r := newRig(propose.Prune{})
	r.quiz.quality = func(string, score.Case) float64 { return 0.8 }
	if state, err := r.Run(t.Context()); !errors.Is(err, optimize.ErrHarnessIgnored) || len(state.Candidates) > 1 {
		t.Errorf("%d candidates, %v", len(state.Candidates), err)
	}
}

func TestFrontier(t *testing.T) {
	state := optimize.State{QualityFloor: 0.2}
	add := func(name string, quality, cost, worst float64) {
		state.Candidates = append(state.Candidates, &optimize.Candidate{
			Name: name, Tune: &score.Summary{Quality: stats.Bounds{Mean: quality}, Cost: stats.Bounds{Mean: cost}, Worst: worst},
		})
	}
	add("incumbent", 0.7, 10, 0.5)
	add("worse at the same cost", 0.6, 5, 0.5)
	add("better", 0.7, 5, 0.5)
	add("its twin", 0.7, 5, 0.5)
	add("under the floor", 0.9, 1, 0.1)
	add("cheap", 0.3, 2, 0.2)
	add("dear", 0.8, 20, 0.5)
	var names []string
	for _, c := range state.Frontier() {
		names = append(names, c.Name)
	}
	if !slices.Equal(names, []string{"cheap", "better", "dear"}) {
		t.Errorf("frontier %q", names)
	}
	for goal, want := range map[optimize.Goal]string{optimize.Cost: "better", optimize.Quality: "dear"} {
		if state.Plan.Goal = goal; state.Leader().Name != want {
			t.Errorf("the leader for %s is %q", goal, state.Leader().Name)
		}
	}
}

func pruning() *rig {
	r := newRig(propose.Prune{})
	r.Goal, r.Rounds, r.K = optimize.Cost, 9, 2
	return r
}

func TestAnInterruptionAnywhereLosesAndRepeatsNothing(t *testing.T) {
	whole := pruning()
	want := whole.finish(t).Winner()
	if want == nil || want.Files[0].Text != "# Fruit\nKnow apples.\n"+lock+"# Greens\nKnow leeks.\n" {
		t.Fatalf("winner %+v", want)
	}
	for stop := int64(1); ; stop++ {
		r := pruning()
		ctx, kill := context.WithCancel(t.Context())
		var calls atomic.Int64
		r.quiz.before = func(score.Split) error {
			if calls.Add(1) == stop {
				kill()
			}
			return nil
		}
		_, err := r.Run(ctx)
		if kill(); err == nil {
			break
		}
		r.restart(0)
		got := r.finish(t).Winner()
		if got == nil || !slices.Equal(got.Files, want.Files) || r.queries(t) != 1 {
			t.Fatalf("stopped at call %d: winner %+v, %d queries", stop, got, r.queries(t))
		}
		for _, split := range []score.Split{score.Tune, score.Heldout, score.Test} {
			if len(r.quiz.scored[split]) != len(whole.quiz.scored[split]) {
				t.Errorf("stopped at call %d: scored %q on %s", stop, r.quiz.scored[split], split)
			}
		}
	}
}

func TestEveryCapHoldsAndAHigherOneGoesOn(t *testing.T) {
	cutShort := 0
	for limit := 20 * money.Cent; limit < 5*money.Dollar; limit += 30 * money.Cent {
		r := pruning()
		r.quiz.each = money.Cent
		r.restart(limit)
		state, err := r.Run(t.Context())
		first := r.Budget.Spent()
		if first > limit || (err != nil && !errors.Is(err, budget.ErrExceeded)) {
			t.Fatalf("cap %s: spent %s, %v", limit, first, err)
		}
		if err == nil {
			if strings.Contains(state.Stopped, "budget") && state.Winner() != nil {
				cutShort++
			}
			continue
		}
		r.restart(10 * money.Dollar)
		if state := r.finish(t); state.Winner() == nil || state.Spent <= first || r.queries(t) != 1 {
			t.Errorf("cap %s, then more: %+v", limit, state.Verdict)
		}
	}
	if cutShort == 0 {
		t.Error("no cap ended the rounds early and still paid for the gate")
	}
}

func TestAProposerThatOnlyFailsIsAnError(t *testing.T) {
	if _, err := newRig(rewrites{{"absent", ""}}).Run(t.Context()); err == nil || !strings.Contains(err.Error(), "absent") {
		t.Errorf("got %v", err)
	}
}

// debated ranks the longest prompt first, whatever it scored.
type debated struct{ *quiz }

func (debated) Rank(_ context.Context, candidates [][]harness.File, cases []score.Case) (s score.Standings, err error) {
	for i, files := range candidates {
		s.Elo = append(s.Elo, float64(len(files[0].Text)))
		for j := range i {
			s.Debates = append(s.Debates, score.Debate{Case: cases[0].ID, Between: [2]int{j, i}, Trace: []score.Step{{Actor: "judge", Text: "the judge's words"}}})
		}
	}
	return s, nil
}

type watched struct {
	optimize.Proposer
	see func(optimize.Brief)
}

func (w watched) Propose(ctx context.Context, b optimize.Brief) (optimize.Proposal, error) {
	w.see(b)
	return w.Proposer.Propose(ctx, b)
}

func TestEloPicksTheParentsWhenThereIsNoGoldAnswer(t *testing.T) {
	var second optimize.Brief
	r := newRig(watched{rewrites{{"apples", "apples, plums"}, {"leeks", "leeks, at length"}}, func(b optimize.Brief) {
		if b.Round == 2 && b.Slot == 1 {
			second = b
		}
	}})
	r.Scorer, r.Rounds = debated{r.quiz}, 2
	state := r.finish(t)
	if second.Parent.Name != "1.2" || second.Rival.Name != "1.1" || len(second.Debates) != 1 {
		t.Errorf("round 2 was briefed with %+v", second)
	}
	if page, err := report.HTML(state); err != nil || !strings.Contains(string(page), "the judge&#39;s words") {
		t.Errorf("the report has no debate: %v", err)
	}
}
