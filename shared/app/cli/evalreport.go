package cli

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/improve/eval"
	"github.com/saturday/saturday/shared/improve/gate"
	"github.com/saturday/saturday/shared/improve/optimize"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/wire"
)

type evalReport struct {
	Suite   string              `json:"suite"`
	Kind    eval.Kind           `json:"kind"`
	Cases   map[score.Split]int `json:"cases"`
	Repeats int                 `json:"repeats"`
	Runs    int                 `json:"runs"`
	runPrice
	// Detectable is in points, and absent when the held-out cases are too few for any verdict.
	Detectable float64       `json:"detectable,omitempty"`
	Unit       eval.Unit     `json:"cost_unit,omitempty"`
	Results    []eval.Result `json:"results"`
	Broken     int           `json:"broken"`
	Cached     int           `json:"cached"`
	Cap        money.Amount  `json:"cap"`
	Spent      money.Amount  `json:"spent"`
	Log        string        `json:"log,omitempty"`

	splits []score.Split
}

func planEval(name string, suite *eval.Suite, o evalFlags, limit money.Amount) *evalReport {
	r := &evalReport{
		Suite: name, Kind: suite.Kind, Cap: limit, Repeats: cmp.Or(o.repeats, suite.Repeats),
		Cases: map[score.Split]int{}, Results: []eval.Result{},
	}
	for _, split := range []score.Split{score.Tune, score.Heldout, score.Test} {
		if r.Cases[split] = len(score.Only(split, suite.Cases())); r.Cases[split] > 0 && slices.Contains(o.splits, string(split)) {
			r.splits, r.Runs = append(r.splits, split), r.Runs+r.Cases[split]*r.Repeats
		}
	}
	if o.candidate != "" {
		r.Runs *= 2
	}
	r.runPrice = priceRuns(suite, r.Runs)
	if r.Cases[score.Heldout] >= gate.Fewest {
		r.Detectable = gate.Detectable(r.Cases[score.Heldout], r.Repeats)
	}
	return r
}

func (r *evalReport) plan() string {
	return fmt.Sprintf("%s has %d tune, %d held-out and %d test cases. Runs: %d (%d a case), under a cap of %s. %s\n%s",
		r.Suite, r.Cases[score.Tune], r.Cases[score.Heldout], r.Cases[score.Test], r.Runs, r.Repeats, r.Cap, r.sentence(),
		gate.Reach(r.Cases[score.Heldout], r.Repeats))
}

func (r *evalReport) measure(ctx context.Context, suite *eval.Suite, candidate []harness.File, scores string) error {
	if scores != "" {
		// Emptied first: a bad path then costs nothing, and a failed eval leaves no older scores for the gate.
		if err := os.WriteFile(scores, nil, 0o600); err != nil {
			return usageError{err}
		}
	}
	r.Unit = suite.Unit
	for _, split := range r.splits {
		result, err := suite.Measure(ctx, split, candidate, r.Repeats)
		if err != nil {
			return err
		}
		r.Results, r.Broken = append(r.Results, result), r.Broken+result.Broken
	}
	if scores == "" {
		return nil
	}
	var lines bytes.Buffer
	return errors.Join(gate.Write(&lines, eval.Paired(r.Results)), os.WriteFile(scores, lines.Bytes(), 0o600))
}

func (p *program) printEval(r *evalReport) error {
	switch {
	case p.json:
		return emit(p, r)
	case len(r.Results) == 0:
		p.say("%s", r.plan())
		return nil
	}
	for _, result := range r.Results {
		p.say("\n%s, %s: mean (95%% bootstrap interval)", result.Split, briefing.Count(result.Baseline.Cases, "case", "cases"))
		p.table(evalRows(result, r.Unit))
		p.printWeakest(result)
	}
	p.say("\nSpent %s. From the cache: %d of %d runs. Log: %s", r.Spent, r.Cached, r.Runs, r.Log)
	if r.Broken > 0 {
		p.say("%d of %d runs broke. They get no credit for reporting nothing, and the log has their errors.", r.Broken, r.Runs)
	}
	return nil
}

func evalRows(r eval.Result, unit eval.Unit) [][]string {
	sides, rows := []score.Summary{r.Baseline}, [][]string{{"", "baseline"}}
	measures := maps.Clone(r.Baseline.Measures)
	if r.Candidate != nil {
		sides, rows[0] = append(sides, *r.Candidate), append(rows[0], "candidate")
		maps.Copy(measures, r.Candidate.Measures)
	}
	add := func(name string, cell func(score.Summary) string) {
		row := []string{name}
		for _, side := range sides {
			row = append(row, cell(side))
		}
		rows = append(rows, row)
	}
	add("quality", func(s score.Summary) string { return optimize.Points(s.Quality) })
	for _, name := range slices.Sorted(maps.Keys(measures)) {
		add(name, func(s score.Summary) string {
			if b, measured := s.Measures[name]; measured {
				return optimize.Points(b)
			}
			return "none"
		})
	}
	add("bounded score", optimize.BoundedScore)
	add("cost, in "+string(unit), func(s score.Summary) string { return optimize.Amounts(s.Cost) })
	return rows
}

// printWeakest names cases of the tune split only, since whoever reads this may go on to write a candidate.
func (p *program) printWeakest(r eval.Result) {
	const shown = 8
	runs := slices.Clone(r.BaselineRuns)
	if r.Candidate != nil {
		runs = slices.Clone(r.CandidateRuns)
	}
	slices.SortStableFunc(runs, func(a, b score.Run) int { return cmp.Compare(a.Quality, b.Quality) })
	var names []string
	for _, run := range runs {
		if r.Split == score.Tune && run.Quality < 1 && len(names) < shown && !slices.Contains(names, run.Case) {
			names = append(names, run.Case)
		}
	}
	if len(names) > 0 {
		p.say("  weakest: %s", strings.Join(names, ", "))
	}
}

// runLog writes runs as JSON lines, to a file that it opens for the first.
type runLog struct {
	path     string
	progress func(count int)

	mu            sync.Mutex
	file          *os.File
	count, cached int
}

func (p *program) evalLog(home *wire.LocalHome, o evalFlags) *runLog {
	const every = 25
	name := p.Now().UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:4]) + ".jsonl"
	return &runLog{path: cmp.Or(o.log, filepath.Join(home.Dir, "evals", "logs", name)), progress: func(count int) {
		if _, styled := p.screen(p.Err); styled && count%every == 0 {
			p.remark("%d runs done", count)
		}
	}}
}

func (l *runLog) add(e eval.Entry) (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file == nil {
		_ = os.MkdirAll(filepath.Dir(l.path), 0o700) // opening the file says what is wrong
		if l.file, err = os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
			return err
		}
	}
	if l.count++; e.Cached {
		l.cached++
	} else {
		l.progress(l.count)
	}
	return json.NewEncoder(l.file).Encode(e)
}

func (l *runLog) close() {
	if l.file != nil {
		_ = l.file.Close()
	}
}
