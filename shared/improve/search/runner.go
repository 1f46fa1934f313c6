// Package search runs the paid steps of every search for a better harness: scoring the baseline, scoring a round
// of candidates, and comparing the best with the baseline on the held-out cases. It also resumes them.
// Its callers, optimize and evolve, decide only which candidates to try and which result is good enough.
package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/improve/gate"
	"github.com/saturday/saturday/shared/improve/score"
)

// Runner scores harnesses for a search. Only Scorer is required.
type Runner struct {
	Scorer score.Scorer
	// Journal saves each batch of runs, so that it is never paid for twice. The runs then have no traces.
	Journal *Journal
	// BatchSize is the most cases that are in progress at once, and so the most that an interruption loses.
	// Zero means no limit.
	BatchSize int
	// BeforeBatch can stop the search by returning an error.
	BeforeBatch func(context.Context) error
	// RefuseBroken fails the search if most of the baseline's runs break. Against such a baseline,
	// any change that does less work would look cheaper at no loss of quality.
	RefuseBroken bool
	// StopEarly drops losing candidates and ends hopeless held-out runs. It is for runs that cost money.
	StopEarly bool
}

// Score runs each case repeats times with the given files.
func (r Runner) Score(ctx context.Context, files []harness.File, cases []score.Case, repeats int) (all []score.Run, err error) {
	for batch := range slices.Chunk(cases, cmp.Or(r.BatchSize, len(cases), 1)) {
		runs, err := r.scoreBatch(ctx, files, batch, repeats)
		if err != nil {
			return nil, err
		}
		all = append(all, runs...)
	}
	return all, nil
}

func (r Runner) scoreBatch(ctx context.Context, files []harness.File, cases []score.Case, repeats int) ([]score.Run, error) {
	if r.BeforeBatch != nil {
		if err := r.BeforeBatch(ctx); err != nil {
			return nil, err
		}
	}
	run := func() ([]score.Run, error) {
		runs, err := r.Scorer.Score(ctx, files, cases, repeats)
		if want := len(cases) * repeats; err == nil && len(runs) != want { // a missing run could hide a failure
			err = fmt.Errorf("the scorer returned %d runs instead of %d", len(runs), want)
		}
		return runs, err
	}
	if r.Journal == nil {
		return run()
	}
	key := record.Fingerprint(harness.New(files...).Hash(), fmt.Sprint(identities(cases), repeats))
	if scorer, ok := r.Scorer.(score.Updatable); ok {
		key += scorer.Program()
	}
	return r.Journal.scoreOnce(key, run)
}

// identities is what a journal knows the cases by. The form is stored, so it must not change with Case.
func identities(cases []score.Case) (all []string) {
	for _, c := range cases {
		all = append(all, fmt.Sprintf("{%s %s %s}", c.ID, c.Split, c.Text))
	}
	return all
}

// Baseline is Score for the current harness, with the check of RefuseBroken.
func (r Runner) Baseline(ctx context.Context, incumbent []harness.File, cases []score.Case, repeats int) ([]score.Run, error) {
	runs, err := r.Score(ctx, incumbent, cases, repeats)
	broken := slices.DeleteFunc(slices.Clone(runs), func(run score.Run) bool { return run.Error == "" })
	if r.RefuseBroken && 2*len(broken) > len(runs) {
		err = fmt.Errorf("%d of %d runs broke with the current harness, so nothing can be measured: %s", len(broken), len(runs), broken[0].Error)
	}
	return runs, err
}

// Bar is what a round's candidates are measured against.
type Bar struct {
	Cases   []score.Case
	Repeats int
	// Runs are those of the harness to beat, and Margin is how many points a candidate may lose to it.
	Runs   []score.Run
	Margin float64
}

// Dropped reports whether a candidate's runs stop short of the last case.
func (b Bar) Dropped(runs []score.Run) bool { return len(runs) < len(b.Cases)*b.Repeats }

// race scores a candidate on a quarter of the cases at a time, until it is seen to be losing.
func (r Runner) race(ctx context.Context, files []harness.File, bar Bar) (all []score.Run, err error) {
	if !r.StopEarly {
		return r.Score(ctx, files, bar.Cases, bar.Repeats)
	}
	for part := range slices.Chunk(bar.Cases, max((len(bar.Cases)+3)/4, 1)) {
		runs, err := r.Score(ctx, files, part, bar.Repeats)
		if err != nil {
			return nil, err
		}
		all = append(all, runs...)
		scored, room := score.ByCase(all), 0.0
		for _, run := range bar.Runs {
			if scored[run.Case] == nil {
				room += (1 - run.Quality) / float64(bar.Repeats)
			}
		}
		if gate.Losing(gate.Pair(score.Tune, bar.Runs, all), room, bar.Margin) {
			break
		}
	}
	return all, nil
}

// Round scores every candidate on the bar's cases, and calls done with each one's index and result. It returns
// the first error from done. Candidates run in parallel, or in order if BatchSize is set.
func (r Runner) Round(ctx context.Context, candidates [][]harness.File, bar Bar, done func(int, []score.Run, error) error) error {
	errs := make([]error, len(candidates))
	var wg sync.WaitGroup
	for i, files := range candidates {
		try := func() {
			runs, err := r.race(ctx, files, bar)
			errs[i] = done(i, runs, err)
		}
		if r.BatchSize == 0 {
			wg.Go(try)
		} else if try(); errs[i] != nil {
			break
		}
	}
	wg.Wait()
	return cmp.Or(errs...)
}

// Heldout scores the incumbent and a candidate on the held-out cases, and pairs their runs for the gate.
// The caller must first record the query, since a held-out set may answer only a few.
// If it returns fewer pairs than cases, the run was hopeless and the candidate must be refused.
func (r Runner) Heldout(ctx context.Context, incumbent, candidate []harness.File, cases []score.Case, repeats int, o gate.Options) ([]gate.Case, error) {
	if !r.StopEarly {
		return r.pair(ctx, incumbent, candidate, cases, repeats)
	}
	half := (len(cases) + 1) / 2
	first, err := r.pair(ctx, incumbent, candidate, cases[:half], repeats)
	if err != nil || gate.Hopeless(first, len(cases), o) {
		return first, err
	}
	rest, err := r.pair(ctx, incumbent, candidate, cases[half:], repeats)
	return append(first, rest...), err
}

func (r Runner) pair(ctx context.Context, incumbent, candidate []harness.File, cases []score.Case, repeats int) ([]gate.Case, error) {
	baseline, err := r.Baseline(ctx, incumbent, cases, repeats)
	if err != nil {
		return nil, err
	}
	runs, err := r.Score(ctx, candidate, cases, repeats)
	return gate.Pair(score.Heldout, baseline, runs), err
}
