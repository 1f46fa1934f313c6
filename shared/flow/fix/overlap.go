package fix

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/repo/patch"
)

const (
	// overlapWait is the longest that a build waits for an earlier fix of the same code, and overlapPoll how often it looks.
	overlapWait = 14 * 24 * time.Hour
	overlapPoll = 10 * time.Minute
	// A model's fix is assumed to stay within nearLines of the code that its finding quotes.
	nearLines = 10
	// maxUnmerged bounds the builds that are read to find an overlap.
	maxUnmerged = 50
)

// unmerged reports whether a build has a change that may yet be merged.
func unmerged(s record.BuildState) bool {
	return s == record.BuildSubmitted || s == record.BuildChecking || s.HandedOver()
}

// mergedOnRemote reports whether a laptop's pull request was merged, which does not put its change in the checkout.
func mergedOnRemote(b *record.Build) bool { return b.State == record.BuildMerged && b.Change.AlsoLocal }

// submittedFiles sums up a job's patch. It gives nothing for one that the Publisher will refuse for its form or size.
func submittedFiles(text []byte, limits record.Limits) []record.ChangedFile {
	diff, err := patch.Parse(text)
	if n, lines := diff.Stat(); err != nil || n > limits.Files || lines > limits.Lines {
		return nil
	}
	return changedFiles(diff)
}

func changedFiles(diff patch.Patch) (files []record.ChangedFile) {
	for _, f := range diff.Files {
		files = append(files, record.ChangedFile{Path: f.Path(), Added: len(f.Lines(patch.Add)), Removed: len(f.Lines(patch.Remove)), Spans: f.Spans()})
	}
	return files
}

// overlaps reports whether a finding's fix is likely to conflict with a change. Git takes changes to neighbouring lines for a conflict.
func overlaps(f finding.Finding, change record.Change) bool {
	touches := func(path string, from, to int) bool {
		return slices.ContainsFunc(change.Files, func(file record.ChangedFile) bool {
			return file.Path == path && slices.ContainsFunc(file.Spans, func(span [2]int) bool { return span[0] <= to && from <= span[1] })
		})
	}
	if len(f.Edits) > 0 {
		return slices.ContainsFunc(f.Edits, func(e finding.Edit) bool { return touches(e.Path, e.Line-1, e.Line+1) })
	}
	return slices.ContainsFunc(f.Evidence, func(e finding.Evidence) bool {
		return e.QuotesCode() && touches(e.Path, e.Line-nearLines, e.Line+strings.Count(e.Quote, "\n")+nearLines)
	})
}

// overlapping lists the unmerged builds on a branch that change a finding's code. One that has a conflict of its own
// may never be merged, so it is left out.
func overlapping(ctx context.Context, db *record.DB, f finding.Finding, onto string) (found []*record.Build, err error) {
	queue, err := db.BuildQueue(ctx, f.Repo)
	if err != nil {
		return nil, err
	}
	for _, id := range queue.Unmerged {
		b, err := record.Get[record.Build](ctx, db, id)
		if err != nil {
			return nil, err
		}
		if b.Finding.ID != f.ID && b.Approval.Onto == onto && !b.Change.Conflicts && overlaps(f, b.Change) {
			found = append(found, b)
		}
	}
	return found, nil
}

const pullFirst = "Pull it into your checkout, and this build starts from the result."

func waitsFor(first *record.Build) string {
	if mergedOnRemote(first) {
		return fmt.Sprintf("The fix for “%s” changes the same code, and was merged on GitHub. %s", briefing.Headline(first.Finding), pullFirst)
	}
	return fmt.Sprintf("The fix for “%s” changes the same code, so this one waits until that is merged or given up, for up to two weeks.", briefing.Headline(first.Finding))
}

// firstUnmerged returns the build that another must wait for, or nil.
func (s Starter) firstUnmerged(ctx context.Context, b *record.Build) (*record.Build, error) {
	if b.Jobs > 0 || b.Approval.NoWait || s.Now().Sub(b.Created) >= overlapWait {
		return nil, nil
	}
	earlier, err := overlapping(ctx, s.DB, b.Finding, b.Approval.Onto)
	if len(earlier) == 0 {
		return nil, err
	}
	for _, first := range earlier {
		if merged, err := s.mergedLocally(ctx, first); !merged || err != nil {
			return first, err
		}
	}
	return nil, nil
}

// mergedLocally reports whether the owner has merged a local branch or pulled its merge, which no record shows until the next scout.
func (s Starter) mergedLocally(ctx context.Context, b *record.Build) (bool, error) {
	if mergedOnRemote(b) && s.Now().Sub(b.Since) >= overlapWait {
		return true, nil // if the checkout still lacks it, it was reverted
	}
	if !mergedOnRemote(b) && (s.History == nil || !b.State.HandedOver()) {
		return false, nil
	}
	code, release, err := s.OpenBranch(ctx, s.Code, b.Repo, b.Approval.Onto)
	if err != nil {
		return false, err
	}
	defer release()
	if merged, err := s.FixMerged(ctx, s.History, b, code); merged || err != nil || !mergedOnRemote(b) {
		return merged, err
	}
	// The merge has another commit id, and may have been edited since. The checkout lacks it only if its patch still applies.
	diff, err := s.Patch(ctx, b)
	if err != nil {
		return false, err
	}
	_, misfit := diff.Apply(ctx, code)
	return misfit != nil, ctx.Err()
}

// standAside takes a build out of the queue while it waits for first, so that builds of other code can go ahead.
func (s Starter) standAside(ctx context.Context, seen, first *record.Build) error {
	if seen.After != first.ID || seen.Why != waitsFor(first) {
		err := builds(s.Env).Amend(ctx, seen, func(tx *record.Tx, b *record.Build) error {
			if err := updateQueue(ctx, s.Env, tx, b, false); err != nil {
				return err
			}
			b.After = first.ID
			return builds(s.Env).Move(ctx, tx, b, record.BuildQueued, waitsFor(first))
		})
		if err != nil {
			return err
		}
	}
	return &flow.RetryAt{At: s.Now().Add(overlapPoll)}
}

// rejoin puts a build that has stopped waiting at the end of the queue.
func (s Starter) rejoin(ctx context.Context, seen *record.Build) error {
	return builds(s.Env).Amend(ctx, seen, func(tx *record.Tx, b *record.Build) error {
		if err := updateQueue(ctx, s.Env, tx, b, true); err != nil {
			return err
		}
		b.After = ""
		return builds(s.Env).Move(ctx, tx, b, record.BuildQueued, "")
	})
}
