package scout

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/check/evidence"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/repo/history"
)

// storeRevisions brings findings up to date with the code. One that a build is working on is the build's to close.
func (b *runState) storeRevisions(ctx context.Context, checker evidence.Checker, checkout string, revisions []revision) error {
	return inBatches(ctx, b, revisions, func(tx *record.Tx, r revision) error {
		f, err := record.Get[record.Finding](ctx, b.DB, r.ID)
		if err != nil {
			return err
		}
		if r.back && f.Closure != nil {
			reopen(f)
			if note := "Open again, since this commit lacks its fix: " + f.Title; !slices.Contains(b.Notes, note) {
				b.Notes = append(b.Notes, note)
			}
		}
		if open, err := withOwner(ctx, b.Env, f); !open {
			return err
		}
		switch {
		case r.standing == flow.Gone:
			b.close(f, r, fixedBy(ctx, checker.History, f, b.run.Commit))
		case r.standing == flow.Holds:
			f.Confirm(r.Finding, b.run.Commit)
			f.Checkout = checkout
		case r.unsettled:
			f.Finding, f.Recheck, f.LookedAt = r.Finding, r.why, b.run.Commit
		default:
			if f.Recheck == "" {
				f.Doubted = b.Now()
			}
			f.Finding, f.Recheck = r.Finding, cmp.Or(f.Recheck, r.why)
		}
		tx.Put(f)
		return nil
	})
}

// fixedBy names the commit that fixed a finding, if only one has changed its files since it last held.
// A finding that code made is not traced, since a run may close a thousand of them.
func fixedBy(ctx context.Context, past history.Source, f *record.Finding, head string) string {
	asOf := "It is fixed as of commit " + flow.ShortCommit(head) + "."
	if past == nil || f.Origin == finding.FromCode {
		return asOf
	}
	const most = 3
	var commits []string
	for _, file := range slices.Concat(f.Paths(), f.Watched) {
		log, err := past.Log(ctx, history.Query{Path: file, Since: f.Commit, Limit: most + 1})
		if err != nil {
			return asOf
		}
		for _, c := range log {
			if id := flow.ShortCommit(c.ID); !slices.Contains(commits, id) {
				commits = append(commits, id)
			}
		}
	}
	switch {
	case len(commits) == 1:
		return "It was fixed by commit " + commits[0] + "."
	case len(commits) == 0 || len(commits) > most:
		return asOf
	}
	return strings.TrimSuffix(asOf, ".") + ", by one of " + strings.Join(commits, ", ") + "."
}

func (b *runState) close(f *record.Finding, r revision, fixed string) {
	if !slices.Contains(b.Closed, f.Title) {
		b.Closed = append(b.Closed, f.Title)
	}
	state, at := finding.Outdated, flow.ShortCommit(b.run.Commit)
	switch {
	case r.merged:
		state, fixed = finding.Shipped, "Its fix is merged, as of commit "+at+"."
	case r.fix == "":
		fixed = "It is not in commit " + at + ", which is on another line of history."
	}
	f.Close(state, strings.TrimSpace(fixed+" "+r.why), record.Closure{At: b.Now(), Commit: b.run.Commit, Fix: r.fix})
}

// withOwner reports whether a finding is open, and the next move is the owner's.
func withOwner(ctx context.Context, d flow.Env, f *record.Finding) (bool, error) {
	switch {
	case f.State != finding.Accepted:
		return f.State == finding.Waiting || f.State == finding.Noted, nil
	case f.Decision.Route != finding.ToBuild || f.Build == "":
		return f.Decision.Route != finding.ToBuild, nil
	}
	build, err := record.Get[record.Build](ctx, d.DB, f.Build)
	return err == nil && build.State.HandedOver(), err
}

// addEarlier tells what has become of the findings of earlier runs. An urgent one is repeated unless it may be fixed.
func addEarlier(run *record.Run, repo *record.Repo, stored []*record.Finding, b *briefing.Briefing) {
	for _, f := range stored {
		if f.Run == b.Run {
			continue
		}
		if f.State == finding.Waiting {
			if b.Waiting++; f.Severity == finding.Urgent && f.Recheck == "" {
				b.Urgent = append(b.Urgent, f.Finding)
			}
		}
		if f.Recheck != "" && f.State.Open() {
			b.InDoubt = append(b.InDoubt, briefing.Update{Finding: f.ID, Title: f.Title, Text: f.Recheck})
		}
	}
	// A quiet run sends no email, so the next one that does names what was closed in between.
	since := run.Started
	if needsOwner(*b) && repo.Briefed.Before(since) {
		since = repo.Briefed
	}
	for _, f := range stored {
		if c := f.Closure; c != nil && c.Commit != "" && !f.State.Open() && !c.At.Before(since) {
			b.Closings = append(b.Closings, briefing.Update{Finding: f.ID, Title: f.Title, Text: f.Outcome})
		}
	}
}
