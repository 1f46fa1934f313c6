package optimize_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/improve/optimize"
	"github.com/saturday/saturday/shared/improve/optimize/propose"
	"github.com/saturday/saturday/shared/improve/optimize/report"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/improve/stats"
)

// fragile cannot run an empty harness. It fails outright, or else reports each run as broken.
type fragile struct {
	*quiz
	outright bool
}

func (f fragile) Score(ctx context.Context, files []harness.File, cases []score.Case, repeats int) ([]score.Run, error) {
	if files[0].Text == "" && f.outright {
		return nil, errors.New("cannot import the candidate")
	}
	runs, err := f.quiz.Score(ctx, files, cases, repeats)
	for i := range runs {
		if files[0].Text == "" {
			runs[i].Quality, runs[i].Error = 0, "cannot import the candidate"
		}
	}
	return runs, err
}

func TestAScorerThatCrashesOnAnEmptyHarnessProvesNothing(t *testing.T) {
	for _, outright := range []bool{true, false} {
		r := pruning()
		r.Scorer, r.quiz.quality = fragile{r.quiz, outright}, func(string, score.Case) float64 { return 0.8 }
		if state, err := r.Run(t.Context()); !errors.Is(err, optimize.ErrHarnessIgnored) || state.Winner() != nil || r.queries(t) != 0 {
			t.Errorf("a replay: %v", err)
		}
		r = pruning()
		if r.Scorer = (fragile{r.quiz, outright}); r.finish(t).Winner() == nil {
			t.Error("a scorer that does run the candidate was refused")
		}
	}
}

func TestASuitesOwnDegenerateCandidateShowsThatItsScorerWorks(t *testing.T) {
	r := newRig(rewrites{{"Be polite to everyone who asks about anything.", ""}})
	r.Scorer, r.Goal = fragile{r.quiz, true}, optimize.Cost
	if _, err := r.Run(t.Context()); !errors.Is(err, optimize.ErrHarnessIgnored) {
		t.Fatalf("quality never moved: %v", err)
	}
	if r.Degenerate = []harness.File{{Path: "prompt.md", Text: "Guess."}}; r.finish(t).Winner() == nil {
		t.Error("no winner")
	}
}

// byRound makes one rewrite in each round.
type byRound struct{ rewrites }

func (r byRound) Propose(ctx context.Context, b optimize.Brief) (optimize.Proposal, error) {
	b.Slot = b.Round
	return r.rewrites.Propose(ctx, b)
}

func TestAHigherCapGoesOnAfterASearchThatWasCutShort(t *testing.T) {
	for second, winner := range map[[2]string]string{{"Be polite to everyone", "Be"}: "2.1", {"Be polite to everyone", "trick"}: "1.1", {"leeks", "figs"}: "1.1"} {
		r := newRig(byRound{rewrites{{"apples", "apples, plums"}, second}})
		r.K, r.Rounds, r.quiz.each = 1, 5, money.Cent
		r.quiz.quality = func(text string, c score.Case) float64 {
			if strings.Contains(text, strings.Fields(c.Text)[0]) && (c.Split == score.Tune || !strings.Contains(text, "trick")) {
				return 1
			}
			return 0
		}
		for range 2 {
			r.restart(280 * money.Cent)
			if state := r.finish(t); state.Round != 1 || !state.CutShort() || state.Winner() == nil || state.Spent != 270*money.Cent {
				t.Fatalf("%d rounds for %s: %s", state.Round, state.Spent, state.Stopped)
			}
		}
		r.restart(10 * money.Dollar)
		if state := r.finish(t); state.Round != 2 || state.CutShort() || state.Winner() == nil || state.Winner().Name != winner {
			t.Errorf("%q: %d rounds, winner %+v", second, state.Round, state.Winner())
		}
	}
}

// uneven costs more for a case with a longer id.
type uneven struct{ *quiz }

func (u uneven) Score(ctx context.Context, files []harness.File, cases []score.Case, repeats int) ([]score.Run, error) {
	runs, err := u.quiz.Score(ctx, files, cases, repeats)
	for i, r := range runs {
		runs[i].Cost *= float64(1 + strings.Count(r.Case, "2"))
	}
	return runs, err
}

func TestAPerfectIncumbentShowsItsCostliestTraces(t *testing.T) {
	var shown []optimize.Failure
	r := newRig(watched{rewrites{}, func(b optimize.Brief) { shown = b.Parent.Failures }})
	r.Scorer, r.Goal, r.K = uneven{r.quiz}, optimize.Cost, 1
	r.quiz.quality = func(text string, _ score.Case) float64 { return float64(min(len(text), 1)) }
	if r.finish(t); len(shown) != 3 || shown[0].Run.Case != "open-22" || len(shown[0].Run.Trace) == 0 {
		t.Errorf("the proposer saw %+v", shown)
	}
}

func TestOneCaseHasNoBounds(t *testing.T) {
	one := score.Summarise([]score.Run{{Quality: 1, Cost: 2}})
	got := []string{optimize.Points(one.Quality), optimize.Amounts(one.Cost), optimize.BoundedScore(one), optimize.Points(stats.Bounds{Mean: 0.5, High: 1})}
	if !slices.Equal(got, []string{"100.0", "2.000", "none", "50.0 (0.0 to 100.0)"}) {
		t.Errorf("%q", got)
	}
}

func TestAPaidSearchDropsALoserAndStopsAHopelessGate(t *testing.T) {
	r := newRig(rewrites{{"Know apples.", "Know tricks, which are long."}, {"leeks", "ruin"}})
	r.quiz.each, r.Headroom = money.Cent, money.Cent
	r.restart(10 * money.Dollar)
	r.quiz.quality = func(text string, c score.Case) float64 {
		switch {
		case text == "" || strings.Contains(text, "ruin"):
			return 0
		case strings.Contains(text, "tricks") && c.Split == score.Tune:
			return 0.6
		}
		return 0.5
	}
	state := r.finish(t)
	if got := state.Named("1.2").Refused; !strings.Contains(got, "after 8 of 30 cases") {
		t.Errorf("the loser: %q", got)
	}
	// The incumbent, the empty harness, the two candidates, half the gate and the test split.
	if want := (30 + 30 + 30 + 8 + 2*38 + 2*15) * money.Cent; state.Winner() != nil || state.Spent != want {
		t.Errorf("spent %s, want %s: %+v", state.Spent, want, state.Verdict)
	}
}

func TestALeaderThatLacksCasesIsKeptAndThePlainRuleAdmitsIt(t *testing.T) {
	r := newRig(rewrites{{"apples", "apples, plums"}})
	r.quiz.quality = func(text string, c score.Case) float64 {
		if strings.Contains(text, "apples") && !strings.HasSuffix(c.ID, "11") && !strings.HasSuffix(c.ID, "55") || strings.Contains(text, "plums") {
			return 1
		}
		return 0
	}
	if state := r.finish(t); state.Winner() != nil || state.Unproven() == nil || state.Verdict.Lacks != 7*75 {
		t.Errorf("one win in 75: %+v", state.Verdict)
	}
	r.Gate.Plain = true
	state := r.finish(t)
	if state.Winner() == nil || !strings.Contains(state.Verdict.Reason, "% of changes with no effect") || !strings.Contains(report.Headline(state), "not shown") {
		t.Errorf("%s %+v", report.Headline(state), state.Verdict)
	}
}

func TestAProposerIsToldTheTaskAndMayAddASkill(t *testing.T) {
	waiting := make(chan string, 1)
	r := newRig(propose.Folder{Dir: t.TempDir(), Waiting: func(dir string) { waiting <- dir }})
	r.K, r.Task, r.Folders = 1, "Answer a quiz about food.", []string{"skills/"}
	if _, err := r.Run(t.Context()); !errors.Is(err, optimize.ErrWaiting) {
		t.Fatal(err)
	}
	dir := <-waiting
	if brief := everything(dir); !strings.Contains(brief, r.Task) || !strings.Contains(brief, "delete files under skills/") {
		t.Errorf("the brief:\n%s", brief)
	}
	if err := errors.Join(handIn(dir, "1"), edit.WriteFiles(dir, []harness.File{{Path: "files/skills/new/SKILL.md", Text: "Taste it."}})); err != nil {
		t.Fatal(err)
	}
	if winner := r.finish(t).Winner(); winner == nil || len(winner.Files) != 2 {
		t.Errorf("winner %+v", winner)
	}
}
