// Package fixes finds, in a repository's history, the bugs that were in a commit and were fixed later.
//
// It needs no model. A commit counts as a fix by its message and the shape of its diff, and its bug counts as present
// if the lines that it corrects can be traced back to the earlier commit. Both are rules of thumb;
// docs/figures/backtest.md measures them.
package fixes

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/history"
	"github.com/saturday/saturday/shared/repo/patch"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/writepolicy"
)

// A larger commit is a rewrite or a bundle, and has no one defect to look for.
const (
	maxFiles = 10
	maxLines = 500
)

// maxCommits is how many later commits can be searched.
const maxCommits = 20_000

// Fix is a commit that corrects a bug. Its text is untrusted, and is not masked.
type Fix struct {
	Commit, Parent string
	At             time.Time
	Title, Message string
	// Sources are the source files that it changes, under their old and new names. Tests are the tests and test data
	// that it adds or changes.
	Sources, Tests []string
	// Faults are the lines that it corrects, or adds a missing step beside, as they are in the earlier commit.
	Faults []Line

	edit edit
}

// Line is a line of a file, counted from 1.
type Line struct {
	Path   string
	Number int
	Text   string
}

// Paths lists the files of the earlier commit that hold the faulty lines, sorted.
func (f Fix) Paths() []string {
	var paths []string
	for _, l := range f.Faults {
		paths = append(paths, l.Path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Found is the result of a search.
type Found struct {
	// Fixes are in the order in which they were made.
	Fixes []Fix
	// Commits counts the commits that were searched.
	Commits int
	// LeftOut counts, by reason, those whose message tells of a fix but that are not in Fixes.
	LeftOut map[Reason]int
}

// Reason says why a fix is left out. It completes "a fix that ...".
type Reason string

// The reasons.
const (
	NoSource   Reason = "changes no source code"
	TooLarge   Reason = "is too large to be one bug"
	NewCode    Reason = "corrects code that was written later"
	Repeated   Reason = "repeats another"
	LaterCause Reason = "is needed because of a later change"
	Addition   Reason = "mostly adds new code"
	OnlyText   Reason = "changes only messages or logging"
	NoFailure  Reason = "shows no sign that something failed"
)

// Later finds the fixes that lead to head and not to base, and whose faulty lines are in base.
// In a shallow or partial clone the error is history.ErrUnavailable.
func Later(ctx context.Context, repo *git.Repo, base *snapshot.Snapshot, head string) (Found, error) {
	commits, err := repo.History(head).Log(ctx, history.Query{Since: base.Commit(), Limit: maxCommits + 1})
	if err != nil {
		return Found{}, err
	}
	if len(commits) > maxCommits {
		return Found{}, fmt.Errorf("over %d commits follow %s; choose a later commit", maxCommits, history.Short(base.Commit()))
	}
	all := announced(commits)
	reasons := make([]Reason, len(all))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range all {
		group.Go(func() (err error) {
			if reasons[i], err = all[i].locate(ctx, repo, base); err == nil && reasons[i] == "" {
				reasons[i] = all[i].doubt(commits)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return Found{}, err
	}
	found := Found{Commits: len(commits), LeftOut: map[Reason]int{}}
	for i, f := range slices.Backward(all) {
		switch {
		case reasons[i] != "":
			found.LeftOut[reasons[i]]++
		case slices.ContainsFunc(found.Fixes, f.repeats):
			found.LeftOut[Repeated]++
		default:
			found.Fixes = append(found.Fixes, f)
		}
	}
	return found, nil
}

// doubt says why a located fix may not be of a bug in the earlier commit. Later holds the commits since then.
func (f Fix) doubt(later []history.Commit) Reason {
	switch {
	case f.blamesOneOf(later):
		return LaterCause
	case !f.showsFailure():
		return NoFailure
	}
	return ""
}

// repeats is true of a cherry-pick, and of a squashed copy of a branch.
func (f Fix) repeats(earlier Fix) bool {
	sameTitle := strings.HasPrefix(f.Title, earlier.Title) && slices.Equal(f.Paths(), earlier.Paths())
	return sameTitle || slices.Equal(f.Faults, earlier.Faults)
}

// locate fills in the fix's files and faulty lines, or says why it has none in base.
func (f *Fix) locate(ctx context.Context, repo *git.Repo, base *snapshot.Snapshot) (Reason, error) {
	text, err := repo.ChangedLines(ctx, f.Parent, f.Commit)
	switch {
	case err != nil:
		return "", err
	case len(text) == 0:
		return NoSource, nil
	case len(text) > patch.MaxBytes:
		return TooLarge, nil
	}
	diff, err := patch.Parse(text)
	if err != nil {
		return "", fmt.Errorf("reading commit %s: %w", history.Short(f.Commit), err)
	}
	var source patch.Patch
	for _, file := range diff.Files {
		switch name := file.Path(); {
		case writepolicy.IsTest(name) && file.To != "":
			f.Tests = append(f.Tests, name)
		case isSource(name) && !base.Vendored(name) && len(file.Hunks) > 0:
			source.Files = append(source.Files, file)
		}
	}
	if files, lines := source.Stat(); files > maxFiles || lines > maxLines {
		return TooLarge, nil
	}
	f.Sources, f.edit = source.Paths(), editOf(source.Files...)
	t := tally{subject: code().word.FindAllString(f.Title, -1)}
	for _, file := range source.Files {
		if file.From == "" || file.To == "" {
			continue
		}
		if err := t.add(ctx, repo, base, f.Parent, file); err != nil {
			return "", err
		}
	}
	f.Faults = t.faults
	return cmp.Or(t.reason(), f.edit.reason()), nil
}
