// Package eval measures a harness on a suite of cases. A suite is a folder (folder.go) of one of four kinds,
// each with a scorer in a file of its name: research, build, debate and command. Suite runs any of them in
// parallel under one dollar cap.
package eval

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/llm/budget"
	"github.com/saturday/saturday/shared/safety/redact"
)

const (
	defaultRepeats  = 3
	defaultParallel = 4
)

// Options is what a suite needs from its caller. A command suite needs none of it.
type Options struct {
	// Budget pays for every run. Without one, only free work is done.
	Budget *budget.Shared
	Models flow.Models
	Mask   redact.Masker
	// Adopted replaces parts of Saturday's own harness in the incumbent.
	Adopted []harness.File
	// RunCap is the most that one run of a model may spend, in place of the suite's own figure.
	RunCap money.Amount
	// Approved says whether the owner lets a command run where there is no sandbox. It may be nil.
	Approved func(command []string) bool
	// Parallel is how many runs go at once; 4 if zero.
	Parallel int
	// Cache, if set, keeps the incumbent's runs. With Fresh they are made again, and replace those that it has.
	Cache blob.Store
	Fresh bool
	// AllTraces has the cache and the log keep the traces of held-out and test cases too.
	AllTraces bool
	// Log, if set, is told of each run as it ends, from several goroutines at once.
	Log func(Entry) error
}

// Entry is a run as a log has it.
type Entry struct {
	score.Run
	Split   score.Split `json:"split"`
	Harness string      `json:"harness"`
	Cached  bool        `json:"cached,omitempty"`
}

// attempt is one run that is still to be made.
type attempt struct {
	id     string
	repeat int
}

// order is an attempt, with the split that its case is dealt to now.
type order struct {
	attempt
	split score.Split
}

// scorer is what differs between the kinds of suite.
type scorer interface {
	// score makes one run for each attempt, in order, and spends at most Suite.most on each.
	// Along with an error it returns whatever runs it was billed for.
	score(ctx context.Context, h harness.Harness, attempts []attempt) ([]score.Run, error)
}

// Suite is a trial.Scorer.
type Suite struct {
	options Options
	kind    Kind
	unit    Unit
	scorer  scorer
	// debates is set for a debate suite.
	debates *debateScorer
	// growing lets a candidate add files of guidance that the incumbent lacks.
	growing   bool
	incumbent []harness.File
	cases     []score.Case
	// digests identify each case by its content, labels included.
	digests map[string]string
	// identity is all else that a score depends on: the scorer, its settings and the models.
	identity string
	// most is what one run may spend, and batch how many runs the scorer takes in one call.
	most    money.Amount
	batch   int
	repeats int
	floor   *float64
	slots   chan struct{}
}

func newSuite(kind Kind, o Options) *Suite {
	if o.Budget == nil {
		o.Budget = budget.NewShared(0)
	}
	return &Suite{
		options: o, kind: kind, unit: OwnUnit, digests: map[string]string{}, batch: 1, repeats: defaultRepeats,
		slots: make(chan struct{}, cmp.Or(max(o.Parallel, 0), defaultParallel)),
	}
}

func (s *Suite) add(c score.Case, content ...string) error {
	if _, taken := s.digests[c.ID]; taken {
		return fmt.Errorf("two cases have the id %q; give each its own, across all splits", c.ID)
	}
	s.cases, s.digests[c.ID] = append(s.cases, c), digest(content...)
	return nil
}

// Kind says how the suite is scored.
func (s *Suite) Kind() Kind { return s.kind }

// Unit is what its runs' costs are counted in.
func (s *Suite) Unit() Unit { return s.unit }

// Cases lists every case, of all splits.
func (s *Suite) Cases() []score.Case { return slices.Clone(s.cases) }

// Incumbent is the files that may vary, as they stand.
func (s *Suite) Incumbent() []harness.File { return slices.Clone(s.incumbent) }

// Repeats is how often the suite asks for each case to be run.
func (s *Suite) Repeats() int { return s.repeats }

// Floor is the least quality allowed on a candidate's worst case, if the suite sets one.
func (s *Suite) Floor() *float64 { return s.floor }

// Most is what one run may spend.
func (s *Suite) Most() money.Amount { return s.most }

// Scorer returns the suite as a search should hold it: for a debate suite, that is a trial.Ranker.
func (s *Suite) Scorer() score.Scorer {
	if s.debates != nil {
		return tournament{s}
	}
	return s
}

// Score runs each case repeats times. A file that candidate leaves out stays as the incumbent has it.
func (s *Suite) Score(ctx context.Context, candidate []harness.File, cases []score.Case, repeats int) ([]score.Run, error) {
	h, err := s.harness(candidate)
	if err != nil {
		return nil, err
	}
	orders, err := s.orders(cases, repeats)
	if err != nil {
		return nil, err
	}
	runs := make([]score.Run, len(orders))
	var missing []int
	for i, o := range orders {
		found, err := s.recall(ctx, h, o, &runs[i])
		if err != nil {
			return nil, err
		}
		if !found {
			missing = append(missing, i)
		}
	}
	batches := slices.Collect(slices.Chunk(missing, s.batch))
	err = s.each(ctx, len(batches), func(b int) error { return s.fill(ctx, h, orders, batches[b], runs) })
	if err != nil {
		return nil, err
	}
	return runs, nil
}

// Probe implements trial.Prober.
func (s *Suite) Probe(ctx context.Context, c score.Case) error {
	return s.fill(ctx, harness.New(s.incumbent...), []order{{attempt{id: c.ID}, c.Split}}, []int{0}, make([]score.Run, 1))
}

func (s *Suite) harness(candidate []harness.File) (harness.Harness, error) {
	var paths []string
	for _, f := range s.incumbent {
		paths = append(paths, f.Path)
	}
	for _, f := range candidate {
		if added := s.growing && !strings.HasPrefix(f.Path, harness.PromptDir); !added && !slices.Contains(paths, f.Path) {
			return harness.Harness{}, fmt.Errorf("%s is not a file that this suite varies; %s", f.Path, config.Suggest(f.Path, paths))
		}
	}
	return harness.New(s.incumbent...).With(candidate...), nil
}

func (s *Suite) orders(cases []score.Case, repeats int) ([]order, error) {
	var orders []order
	for _, c := range cases {
		if _, known := s.digests[c.ID]; !known {
			return nil, fmt.Errorf("the suite has no case %q", c.ID)
		}
		for repeat := range repeats {
			orders = append(orders, order{attempt{c.ID, repeat}, c.Split})
		}
	}
	return orders, nil
}

// each does n pieces of work in parallel. After a failure it starts no more, but lets those under way
// finish: they are paid for, and a call that is cut off costs its whole reservation.
func (s *Suite) each(ctx context.Context, n int, work func(i int) error) error {
	group, failed := errgroup.WithContext(ctx)
	for i := 0; i < n && failed.Err() == nil; i++ {
		select {
		case <-failed.Done():
		case s.slots <- struct{}{}:
			group.Go(func() error {
				defer func() { <-s.slots }()
				return work(i)
			})
		}
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// fill carries out the orders at some places, and puts their runs at the same places.
func (s *Suite) fill(ctx context.Context, h harness.Harness, orders []order, places []int, runs []score.Run) error {
	batch := make([]attempt, len(places))
	for i, place := range places {
		batch[i] = orders[place].attempt
	}
	var made []score.Run
	err := s.options.Budget.Spend(ctx, s.most*money.Amount(len(batch)), func() (spent money.Amount, err error) {
		made, err = s.scorer.score(ctx, h, batch)
		for _, run := range made {
			spent += run.Spent
		}
		return spent, err
	})
	if err != nil {
		return err
	}
	for i, run := range made {
		o := orders[places[i]]
		run.Case, run.Repeat = o.id, o.repeat
		runs[places[i]] = run
		if err := cmp.Or(s.remember(ctx, h, o, run), s.log(h, o, run, false)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Suite) log(h harness.Harness, o order, run score.Run, cached bool) error {
	if s.options.Log == nil {
		return nil
	}
	return s.options.Log(Entry{Run: s.storable(o, run), Split: o.split, Harness: h.Hash(), Cached: cached})
}
