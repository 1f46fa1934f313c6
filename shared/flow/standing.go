package flow

import (
	"cmp"
	"context"
	"slices"

	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/safety/redact"
)

// Standing is what code alone can tell about a finding at a later commit.
type Standing int

const (
	// Holds means that no file it cites has changed, or that the check which made it finds it again.
	Holds Standing = iota
	// InDoubt means that its code has changed. Only its test, or a model that reads it again, can settle it.
	InDoubt
	// Gone means that the check which made it no longer finds it, or that its files were simply deleted.
	Gone
)

// narrowScope is the most files that a search for something absent may cover, and still count as citing each of them.
const narrowScope = 10

// Assessment is a finding's standing at a later commit.
type Assessment struct {
	Standing Standing
	// Finding has its evidence where it now is, unless Lost says that some piece no longer holds.
	Finding finding.Finding
	Lost    bool
	// Changed lists the files that put it in doubt.
	Changed []string
}

// Why says in a sentence what put the finding in doubt.
func (a Assessment) Why() string {
	const mostRunes = 200
	what := "Its code"
	if len(a.Changed) == 1 {
		what = escape.Cut(a.Changed[0], mostRunes)
	}
	return what + " has changed since it was last confirmed, so it needs another look."
}

// Assess compares a finding with the commit. Before is the commit at which it last held, or nil if that cannot be read.
// Census is this commit's drift, and may be nil.
func (t Rechecker) Assess(ctx context.Context, census *DriftResult, f finding.Finding, before *snapshot.Snapshot) (Assessment, error) {
	fresh, holds, err := t.StillValidIn(ctx, census, f)
	a := Assessment{Finding: fresh, Lost: !holds}
	if err != nil || f.Origin == finding.FromCode {
		if a.Lost {
			a.Standing = Gone
		}
		return a, err
	}
	now := t.Evidence.Code
	a.Changed = slices.Compact(slices.Sorted(slices.Values(append(Changed(before, now, f), Changed(before, now, fresh)...))))
	if holds && before != nil {
		renamed := renames(before, now, f, fresh)
		a.Changed = slices.DeleteFunc(a.Changed, func(file string) bool { return slices.Contains(renamed, file) })
	}
	// A finding with no quote may have been confirmed although its evidence no longer held.
	if len(a.Changed) == 0 && (holds || len(f.Paths()) == 0) {
		return a, nil
	}
	a.Standing = InDoubt
	if !holds && onlyDeleted(before, now, f) {
		vanished, err := t.Evidence.Vanished(ctx, f.Evidence)
		if vanished {
			a.Standing = Gone
		}
		return a, err
	}
	return a, nil
}

// Changed lists the files that a finding cites and that differ between two commits. If before is nil, all of them do.
func Changed(before, now *snapshot.Snapshot, f finding.Finding) []string {
	files := slices.Concat(f.Paths(), f.Watched)
	for _, e := range f.Evidence {
		if e.NoFile != "" && before != nil {
			files = append(files, e.NoFile)
		}
		if e.Source != "" || e.NoFile != "" || e.QuotesCode() {
			continue
		}
		// With no quote to say where the defect is, any file in scope could hold its fix.
		if glob := cmp.Or(e.In, "**"); len(f.Paths()) == 0 || (e.Absent != "" && len(now.Glob(glob)) <= narrowScope) {
			files = slices.Concat(files, matching(now, glob), matching(before, glob))
		}
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool { return before != nil && blobID(before, file) == blobID(now, file) })
}

func matching(code *snapshot.Snapshot, glob string) (files []string) {
	if code != nil {
		for _, entry := range code.Glob(glob) {
			files = append(files, entry.Path)
		}
	}
	return files
}

func blobID(code *snapshot.Snapshot, file string) string {
	entry, _ := code.Stat(file)
	return entry.ID
}

// renames lists the old and new names of the quoted files that were renamed and not edited.
func renames(before, now *snapshot.Snapshot, was, is finding.Finding) (names []string) {
	for _, old := range was.Paths() {
		for _, name := range is.Paths() {
			if blobID(now, old) == "" && blobID(before, name) == "" && blobID(before, old) == blobID(now, name) {
				names = append(names, old, name)
			}
		}
	}
	return names
}

// onlyDeleted reports whether every file that a finding quotes is gone, and no file has been added or edited that
// its code could have moved into.
func onlyDeleted(before, now *snapshot.Snapshot, f finding.Finding) bool {
	return before != nil && !now.Truncated() &&
		!slices.ContainsFunc(slices.Concat(f.Paths(), f.Watched), func(file string) bool { return blobID(now, file) != "" }) &&
		!slices.ContainsFunc(now.Entries(), func(e snapshot.Entry) bool { return blobID(before, e.Path) != e.ID })
}

// EarlierCommits opens the commits at which a repository's findings were last seen, each once.
type EarlierCommits struct {
	from     Code
	repo     *record.Repo
	today    *snapshot.Snapshot
	opened   map[string]*snapshot.Snapshot
	releases []func()
}

// NewEarlierCommits returns a set that the caller closes.
func NewEarlierCommits(from Code, repo *record.Repo, today *snapshot.Snapshot) *EarlierCommits {
	return &EarlierCommits{from: from, repo: repo, today: today, opened: map[string]*snapshot.Snapshot{"": nil, today.Commit(): today}}
}

// Open returns nil for a commit that can no longer be read. Do not search the result: each file may cost a request.
func (e *EarlierCommits) Open(ctx context.Context, commit string) *snapshot.Snapshot {
	if code, tried := e.opened[commit]; tried {
		return code
	}
	// History lists an ancestor's files without downloading them.
	if past := e.from.OpenHistory(ctx, e.repo, e.today.Commit()); past != nil {
		if code, err := past.Open(ctx, commit); err == nil {
			return e.keep(commit, code, func() { _ = code.Close() })
		}
	}
	if code, release, err := e.from.Open(ctx, e.repo, commit); err == nil {
		return e.keep(commit, code, release)
	}
	return e.keep(commit, nil, func() {})
}

func (e *EarlierCommits) keep(commit string, code *snapshot.Snapshot, release func()) *snapshot.Snapshot {
	e.opened[commit], e.releases = code, append(e.releases, release)
	return code
}

// LastHeld is Open for the commit at which a finding last held. One that code made needs none.
func (e *EarlierCommits) LastHeld(ctx context.Context, f *record.Finding) *snapshot.Snapshot {
	if f.Origin == finding.FromCode {
		return nil
	}
	return e.Open(ctx, f.Commit)
}

// Close releases every commit that was opened.
func (e *EarlierCommits) Close() {
	for _, release := range e.releases {
		release()
	}
}

// EditChanged tells the owner why a Yes to an exact edit was not carried out.
const EditChanged = "The code has changed, and the edit is no longer the one that you were shown. Nothing was built; look at the new edit and answer again."

// AtHead is a finding's standing at the head of the branch where it was found.
type AtHead struct {
	Assessment
	Rechecker
	Config repoconfig.Config
	// Before is the commit at which it last held. It may be nil.
	Before *snapshot.Snapshot
}

// AssessAtHead opens the head of a finding's branch, and assesses the finding there. The caller calls release.
func (d Env) AssessAtHead(ctx context.Context, from Code, mask redact.Masker, docs Drift, f *record.Finding) (at AtHead, release func(), err error) {
	repo, err := d.DB.Repo(ctx, f.Repo)
	if err != nil {
		return at, nil, err
	}
	code, closeHead, err := d.OpenBranch(ctx, from, f.Repo, f.Branch)
	if err != nil {
		return at, nil, err
	}
	commits := NewEarlierCommits(from, repo, code)
	release = func() {
		commits.Close()
		closeHead()
	}
	if at.Rechecker, at.Config, err = NewRechecker(ctx, code, mask, docs); err == nil {
		at.Before = commits.LastHeld(ctx, f)
		at.Assessment, err = at.Assess(ctx, nil, f.Finding, at.Before)
	}
	if err != nil {
		release()
	}
	return at, release, err
}
