package optimize

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/improve/gate"
	"github.com/saturday/saturday/shared/improve/optimize/attribution"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/improve/search"
	"github.com/saturday/saturday/shared/improve/stats"
)

// shownFailures is how many of a candidate's worst cases keep their traces.
const shownFailures = 3

// State is the saved progress and result of a search. Of held-out and test cases it holds only the gate's report and
// summaries.
type State struct {
	ID           string       `json:"id"`
	Attempt      int          `json:"attempt"`
	Name         string       `json:"suite"`
	By           string       `json:"proposer"`
	ScoredBy     string       `json:"scorer"`
	Plan         Options      `json:"options"`
	Tune         []score.Case `json:"tune"`
	Reserved     Reserved     `json:"reserved"`
	QualityFloor float64      `json:"floor"`
	Live         bool         `json:"live"` // quality has been seen to depend on the harness
	// Reduced is set if the cap cut the repeats or the cases. They stay as they are when the search resumes.
	Reduced bool `json:"reduced,omitempty"`
	// Crashed is the hash of a degenerate harness on which the scorer failed.
	Crashed string `json:"crashed,omitempty"`
	// Candidates start with the incumbent. Those of the open round wait in Open, by slot.
	Candidates []*Candidate `json:"candidates"`
	Open       []*Candidate `json:"open,omitempty"`
	Round      int          `json:"round"` // how many have closed
	Tournament *Tournament  `json:"tournament,omitempty"`
	// Stopped says why the rounds ended.
	Stopped string       `json:"stopped,omitempty"`
	Verdict *gate.Report `json:"gate,omitempty"`
	Spent   money.Amount `json:"spent"`
	Done    bool         `json:"done"`
	// Chosen names the candidate that Verdict is about, if that is an earlier leader than the last.
	Chosen string `json:"chosen,omitempty"`
	// Earlier is the winner from before a higher cap let the search go on.
	Earlier *Admission `json:"earlier,omitempty"`
}

// Admission is a candidate that the gate admitted.
type Admission struct {
	Name    string       `json:"name"`
	Verdict *gate.Report `json:"gate"`
}

// Reserved counts the cases that are scored only at the end.
type Reserved struct {
	Heldout int `json:"heldout"`
	Test    int `json:"test"`
}

// Candidate is one harness, and how it did.
type Candidate struct {
	Name   string         `json:"name"`
	Parent string         `json:"parent,omitempty"`
	Note   string         `json:"note,omitempty"` // the proposer's
	Files  []harness.File `json:"files,omitempty"`
	// Refused says why it has no score.
	Refused string         `json:"refused,omitempty"`
	Tune    *score.Summary `json:"tune,omitempty"`
	Test    *score.Summary `json:"test,omitempty"`
	// Runs are on the tune cases, without their traces.
	Runs       []score.Run `json:"runs,omitempty"`
	Failures   []Failure   `json:"failures,omitempty"`
	Attributed bool        `json:"attributed,omitempty"`
}

// Failure is a run on a tune case that fell short or cost much, with its raw trace.
type Failure struct {
	Run   score.Run         `json:"run"`
	Blame attribution.Blame `json:"blame"`
}

// setRuns keeps the traces of the worst cases. Where cost is the goal, or all that is left to improve, the costliest
// come before them.
func (c *Candidate) setRuns(runs []score.Run, goal Goal) {
	c.Tune, c.Runs = new(score.Summarise(runs)), slices.Clone(runs)
	slices.SortFunc(c.Runs, func(a, b score.Run) int {
		return cmp.Or(cmp.Compare(a.Quality, b.Quality), cmp.Compare(a.Case, b.Case), cmp.Compare(a.Repeat, b.Repeat))
	})
	if goal == Cost || c.Tune.Worst == 1 {
		c.keepTraces(slices.SortedStableFunc(slices.Values(c.Runs), func(a, b score.Run) int { return cmp.Compare(b.Cost, a.Cost) }))
	}
	c.keepTraces(slices.DeleteFunc(slices.Clone(c.Runs), func(r score.Run) bool { return r.Quality == 1 }))
	for i := range c.Runs {
		c.Runs[i].Trace = nil
	}
}

// keepTraces keeps the first few runs whose cases have no trace yet.
func (c *Candidate) keepTraces(runs []score.Run) {
	most := len(c.Failures) + shownFailures
	for _, r := range runs {
		if len(c.Failures) < most && !slices.ContainsFunc(c.Failures, func(f Failure) bool { return f.Run.Case == r.Case }) {
			c.Failures = append(c.Failures, Failure{Run: r, Blame: attribution.Marked(r)})
		}
	}
}

// Outcome is a candidate's result on the tune cases, in a line.
func (c *Candidate) Outcome() string {
	if c.Tune == nil {
		return "refused: " + c.Refused
	}
	return fmt.Sprintf("quality %s, worst case %.0f, cost %s", Points(c.Tune.Quality), 100*c.Tune.Worst, Amounts(c.Tune.Cost))
}

// Points writes a quality and its bounds on a scale of 100.
func Points(b stats.Bounds) string { return withBounds("%.1f", 100, b) }

// Amounts writes a cost and its bounds.
func Amounts(b stats.Bounds) string {
	if b.High >= 1000 {
		return withBounds("%.0f", 1, b)
	}
	return withBounds("%#.4g", 1, b)
}

// withBounds leaves out bounds of no width. They come from one case, or from cases that are all alike, and would
// claim certainty.
func withBounds(verb string, scale float64, b stats.Bounds) string {
	if b.High-b.Low < stats.Tiny {
		return fmt.Sprintf(verb, scale*b.Mean)
	}
	return fmt.Sprintf(verb+" ("+verb+" to "+verb+")", scale*b.Mean, scale*b.Low, scale*b.High)
}

// BoundedScore writes a summary's bounded score, which one case cannot give.
func BoundedScore(s score.Summary) string {
	if s.Cases < 2 {
		return "none"
	}
	return fmt.Sprintf("%.1f", 100*s.Bounded)
}

// Key is where a file of a search is kept.
func Key(id, name string) string { return "searches/" + id + "/" + name }

// Load reads the state of a search. For an unknown id the error is blob.ErrNotFound.
func Load(ctx context.Context, blobs blob.Store, id string) (*State, error) {
	return record.Load[State](ctx, blobs, Key(id, "state.json"))
}

func identify(o Options, suite, proposer, incumbent string, cases []score.Case) string {
	options, _ := json.Marshal(o)
	content, _ := json.Marshal(cases)
	return record.Fingerprint(suite, fmt.Sprintf("%q", []string{proposer, incumbent, string(options), string(content)}))
}

func (s Search) open(ctx context.Context) (*session, error) {
	fresh := &State{ID: s.ID(), Name: s.Suite, By: s.Proposer.Name(), ScoredBy: s.Version, Plan: s.Options}
	state, err := Load(ctx, s.Blobs, fresh.ID)
	switch {
	case errors.Is(err, blob.ErrNotFound):
		state = fresh
	case err != nil:
		return nil, err
	case s.Again:
		fresh.Attempt, state = state.Attempt+1, fresh
	}
	journal, err := search.OpenJournal(ctx, s.Blobs, Key(state.ID, fmt.Sprintf("spent-%d.json", state.Attempt)), s.Budget)
	if err != nil {
		return nil, err
	}
	run := &session{Search: s, State: state, journal: journal}
	if len(state.Candidates) > 0 {
		run.Repeats = state.Plan.Repeats
	}
	run.reopen()
	switch {
	case state.Done:
		s.Log("This search is over, and these are its stored results. To start afresh, add --again.")
	case len(state.Candidates) > 0:
		s.Log(fmt.Sprintf("Resuming with %d rounds done and %s spent.", state.Round, s.Budget.Spent()))
	}
	if state.ScoredBy != s.Version {
		s.Log("The suite's scorer has changed since this search began. If it now scores differently, add --again.")
	}
	return run, run.save(ctx)
}

// reopen lets a search that its cap cut short go on, if there is now money for a round. If its leader stays the same,
// the gate's runs come from the journal and count as the same query.
func (s *session) reopen() {
	if !s.CutShort() || s.spareBudget() < 0 {
		return
	}
	if winner := s.Winner(); winner != nil {
		s.Earlier = &Admission{Name: winner.Name, Verdict: s.Verdict}
	}
	s.Stopped, s.Verdict, s.Chosen, s.Done = "", nil, "", false
}

// save ignores cancellation, so that results which were paid for survive an interruption.
func (s *session) save(ctx context.Context) error {
	s.Spent = s.Budget.Spent()
	return record.Save(context.WithoutCancel(ctx), s.Blobs, Key(s.State.ID, "state.json"), s.State)
}
