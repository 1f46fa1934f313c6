package learn

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/history"
	"github.com/saturday/saturday/shared/repo/tasks"
	"github.com/saturday/saturday/shared/safety/redact"
)

const (
	// mostTasks is how many of the latest tasks are looked for. Half are held out, which is enough for pruning.
	mostTasks = 130
	// Once there are enoughTasks for a search, looking stops after usualScan, and goes on the next time.
	enoughTasks = 60
	usualScan   = 5 * time.Minute
	maxTried    = 3_000
)

// TaskFinder makes cases for the owner's coding agent from a checkout's history. It runs tests in the sandbox, and calls
// no model.
type TaskFinder struct {
	flow.Env
	Mask     redact.Masker
	Checkout *git.Repo
	Bench    tasks.Bench
	Progress func(flow.Progress)
}

// Find stores a case for each recent commit whose tests fail before it and pass after. It tries each commit once, so it
// is quick when little is new, and loses little when it is stopped.
func (f TaskFinder) Find(ctx context.Context) error {
	repo, commands := f.Checkout.ID(), f.Bench.Suite.Commands()
	stored, err := listCases(ctx, f.DB, repo, true)
	if err != nil {
		return err
	}
	scan, err := record.Find[record.TaskScan](ctx, f.DB, record.Tag(repo))
	if err != nil {
		return err
	}
	s := taskScan{TaskFinder: f, stored: stored, commands: fmt.Sprint(commands)}
	if scan != nil && scan.Commands == s.commands {
		s.tried = scan.Tried
	}
	var batch []tasks.Commit
	began := f.Now()
	for commit, err := range tasks.History(ctx, f.Checkout, f.Bench.Prepared.Commit(), commands, s.skip) {
		if err != nil {
			return err
		}
		if batch = append(batch, commit); len(batch) < runtime.GOMAXPROCS(0) {
			continue
		}
		if err := s.check(ctx, batch); err != nil || len(s.stored) >= enoughTasks && f.Now().Sub(began) > usualScan {
			return err
		}
		batch = nil
	}
	return s.check(ctx, batch)
}

// taskScan is one walk through the history, from the latest commit back.
type taskScan struct {
	TaskFinder
	commands string
	stored   []*record.Case
	tried    []string
	// passed counts the tasks that the walk has come past, old and new.
	passed int
}

func (s *taskScan) caseID(commit string) string {
	return record.NewID(s.Checkout.ID(), "case", "task", commit)
}

// skip also notes the commit as tried. That is stored only with the result of its check.
func (s *taskScan) skip(commit string) bool {
	id := s.caseID(commit)
	switch {
	case slices.ContainsFunc(s.stored, func(c *record.Case) bool { return c.ID == id }):
		s.passed++
	case s.passed < mostTasks && !slices.Contains(s.tried, history.Short(commit)):
		s.tried = append(s.tried, history.Short(commit))
		return false
	}
	return true
}

func (s *taskScan) check(ctx context.Context, batch []tasks.Commit) error {
	s.Progress(flow.Progress{Doing: fmt.Sprintf("looking for tasks in the history · %d found", len(s.stored))})
	fit := make([]bool, len(batch))
	group, running := errgroup.WithContext(ctx)
	for i, commit := range batch {
		group.Go(func() (err error) {
			fit[i], err = s.isTask(running, commit)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	var fresh []*record.Case
	for i, commit := range batch {
		// A commit that was cherry-picked or rebased must not be both a dev case and a held-out one.
		if c := s.caseOf(commit); fit[i] && !slices.ContainsFunc(s.stored, func(other *record.Case) bool { return sameTask(c, other) }) {
			fresh, s.stored, s.passed = append(fresh, c), append(s.stored, c), s.passed+1
		}
	}
	if _, err := addNew(ctx, s.DB, s.Checkout.ID(), fresh, func(c *record.Case) string { return c.ID }, func(*record.Case) {}); err != nil {
		return err
	}
	return s.DB.Update(ctx, func(tx *record.Tx) error {
		scan, err := record.Find[record.TaskScan](ctx, s.DB, record.Tag(s.Checkout.ID()))
		scan = cmp.Or(scan, &record.TaskScan{Repo: s.Checkout.ID()})
		scan.Commands, scan.Tried = s.commands, s.tried[max(len(s.tried)-maxTried, 0):]
		tx.Put(scan)
		return err
	})
}

func (s *taskScan) isTask(ctx context.Context, commit tasks.Commit) (bool, error) {
	parent, err := s.Checkout.Snapshot(ctx, commit.Parent)
	if err != nil {
		return false, err
	}
	defer parent.Close()
	if _, err = s.Bench.Check(ctx, parent, commit.Patch); errors.Is(err, tasks.ErrUnfit) {
		return false, nil
	}
	return err == nil, err
}

// caseOf keeps the commit's title and files in the case's finding. No agent is shown them.
func (s *taskScan) caseOf(commit tasks.Commit) *record.Case {
	f := finding.Finding{ID: s.caseID(commit.ID), Repo: s.Checkout.ID(), Title: commit.Title}
	for _, file := range commit.Sources {
		f.Evidence = append(f.Evidence, finding.Evidence{Path: file})
	}
	return &record.Case{ID: f.ID, Commit: commit.Parent, Finding: f.Masked(s.Mask).Bounded(), Patch: commit.Patch, Task: true}
}

func sameTask(a, b *record.Case) bool {
	return bytes.Equal(a.Patch, b.Patch) || a.Finding.Title == b.Finding.Title && slices.Equal(a.Finding.Paths(), b.Finding.Paths())
}

// StoredTasks returns a repository's tasks, each in the split that a search would find it in.
func StoredTasks(ctx context.Context, db *record.DB, repo string) ([]record.Case, error) {
	set, err := loadCaseSet(ctx, db, repo, true)
	return set.all, err
}

// DropTask forgets a task that has no fair wording, so that no search counts on it and Find looks for another.
// Its commit stays among those tried.
func DropTask(ctx context.Context, db *record.DB, repo, id string) error {
	return db.Update(ctx, func(tx *record.Tx) error {
		stored, err := listCases(ctx, db, repo, true)
		for _, c := range stored {
			if c.ID == id {
				tx.Delete(c)
			}
		}
		return err
	})
}
