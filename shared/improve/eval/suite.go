// Package eval measures a harness on a suite of cases. A suite is a folder (folder.go) of one of five kinds,
// each with a scorer in a file of its name: research, build, agent, debate and command. Suite runs any of them in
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
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/llm/budget"
	"github.com/saturday/saturday/shared/repo/git"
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
	// Checkout opens the repository whose commits are the cases of an agent suite.
	Checkout func(context.Context) (*git.Repo, AgentSetup, error)
	// Progress, if set, is told of slow work that comes before the runs, from several goroutines at once.
	Progress func(flow.Progress)
	// Parallel is how many runs go at once; 4 if zero.
	Parallel int
	// Cache stores the incumbent's runs, and may be nil. Fresh ignores the stored runs and replaces them.
	Cache blob.Store
	Fresh bool
	// AllTraces has the cache and the log keep the traces of held-out and test cases too.
	AllTraces bool
	// Log, if set, is told of each run as it ends, from several goroutines at once.
	Log func(Entry) error
}

// Entry is one run in the log.
type Entry struct {
	score.Run
	Split   score.Split `json:"split"`
	Harness string      `json:"harness"`
	Cached  bool        `json:"cached,omitempty"`
}

// attempt is one run of one case. Split is the case's current split, and result is set once it has run.
type attempt struct {
	id     string
	repeat int
	split  score.Split
	result score.Run
}

// scoreFunc is the part that differs between the kinds of suite. It returns one run for each attempt, in order,
// and spends at most Suite.RunCap on each. With an error it still returns the runs that were billed.
type scoreFunc func(ctx context.Context, h harness.Harness, attempts []*attempt) ([]score.Run, error)

// Suite is a set of cases and the way to score a harness on them. It implements score.Scorer.
type Suite struct {
	Kind Kind
	// Unit is what the runs' costs are counted in.
	Unit Unit
	// Repeats is how often each case should be run.
	Repeats int
	// Floor is the lowest quality allowed on a candidate's worst case, if the suite sets one.
	Floor *float64
	// RunCap is the most that one run may spend.
	RunCap money.Amount
	// UsualRun is about what one run costs, or 0 if that is not known.
	UsualRun money.Amount
	// Task says what the harness is for, and Degenerate is a harness that should score badly. Both are optional.
	Task       string
	Degenerate []harness.File
	// Folders are those in which a candidate may add files. Each ends in a slash.
	Folders []string

	options Options
	score   scoreFunc
	// debates is set for a debate suite.
	debates *debateScorer
	// mayAddFiles lets a candidate add guidance files that the incumbent lacks.
	mayAddFiles bool
	incumbent   []harness.File
	cases       []score.Case
	// digests identify each case by its content, labels included.
	digests map[string]string
	// identity is a digest of everything else that a score depends on: the scorer, its settings and the models.
	identity string
	// program is a digest of the coding agent, if the suite runs one.
	program string
	// batch is how many attempts score takes in one call.
	batch int
	slots chan struct{}
}

func newSuite(kind Kind, o Options) *Suite {
	if o.Budget == nil {
		o.Budget = budget.NewShared(0)
	}
	return &Suite{
		options: o, Kind: kind, Unit: OwnUnit, digests: map[string]string{}, batch: 1, Repeats: defaultRepeats,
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

// Cases lists every case, of all splits.
func (s *Suite) Cases() []score.Case { return slices.Clone(s.cases) }

// Incumbent is the files that may vary, as they stand.
func (s *Suite) Incumbent() []harness.File { return slices.Clone(s.incumbent) }

// Scorer returns the suite for a search to use. For a debate suite the result is also a score.Ranker.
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
	attempts, err := s.attempts(cases, repeats)
	if err != nil {
		return nil, err
	}
	var missing []*attempt
	for _, a := range attempts {
		if found, err := s.readCache(ctx, h, a); err != nil {
			return nil, err
		} else if !found {
			missing = append(missing, a)
		}
	}
	batches := slices.Collect(slices.Chunk(missing, s.batch))
	if err := s.each(ctx, len(batches), func(i int) error { return s.run(ctx, h, batches[i]...) }); err != nil {
		return nil, err
	}
	runs := make([]score.Run, len(attempts))
	for i, a := range attempts {
		runs[i] = a.result
	}
	return runs, nil
}

// Probe implements score.Prober.
func (s *Suite) Probe(ctx context.Context, c score.Case) error {
	return s.run(ctx, harness.New(s.incumbent...), &attempt{id: c.ID, split: c.Split})
}

func (s *Suite) harness(candidate []harness.File) (harness.Harness, error) {
	var paths []string
	for _, f := range s.incumbent {
		paths = append(paths, f.Path)
	}
	for _, f := range candidate {
		added := (s.mayAddFiles && !strings.HasPrefix(f.Path, harness.PromptDir)) || edit.Within(s.Folders, f.Path)
		if !added && !slices.Contains(paths, f.Path) {
			return harness.Harness{}, fmt.Errorf("%s is not a file that this suite varies; %s", f.Path, config.Suggest(f.Path, paths))
		}
	}
	return harness.New(s.incumbent...).With(candidate...), nil
}

func (s *Suite) attempts(cases []score.Case, repeats int) (all []*attempt, err error) {
	for _, c := range cases {
		if _, known := s.digests[c.ID]; !known {
			return nil, fmt.Errorf("the suite has no case %q", c.ID)
		}
		for repeat := range repeats {
			all = append(all, &attempt{id: c.ID, repeat: repeat, split: c.Split})
		}
	}
	return all, nil
}

// each runs n pieces of work in parallel. After a failure it starts no more, but lets the running ones finish, because a
// cancelled model call is charged its whole reservation.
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

// run pays for a batch of attempts, sets their results, and caches and logs them.
func (s *Suite) run(ctx context.Context, h harness.Harness, batch ...*attempt) error {
	var made []score.Run
	err := s.options.Budget.Spend(ctx, s.RunCap*money.Amount(len(batch)), func() (spent money.Amount, err error) {
		made, err = s.score(ctx, h, batch)
		for _, run := range made {
			spent += run.Spent
		}
		return spent, err
	})
	if err != nil {
		return err
	}
	for i, run := range made {
		a := batch[i]
		run.Case, run.Repeat = a.id, a.repeat
		a.result = run
		if err := cmp.Or(s.writeCache(ctx, h, a), s.log(h, *a, false)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Suite) log(h harness.Harness, a attempt, cached bool) error {
	if s.options.Log == nil {
		return nil
	}
	return s.options.Log(Entry{Run: s.storable(a), Split: a.split, Harness: h.Hash(), Cached: cached})
}

// Program implements score.Updatable.
func (s *Suite) Program() string { return s.program }
