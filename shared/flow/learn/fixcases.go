package learn

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/repo/fixes"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/history"
)

// maxFaults keeps to small fixes. A research case is scored by the lines that a finding quotes, and a large fix would
// match almost any finding in its file.
const maxFaults = 8

// fixCases stores a research case for each small fix in a checkout's recent history: at the commit before the fix, a
// scout should report the lines that it corrected. A checkout that is gone, or has no whole history, gives none.
func (h Collector) fixCases(ctx context.Context, id string) error {
	repo, err := h.DB.Repo(ctx, id)
	if err != nil || repo.Dir == "" {
		return err
	}
	stored, err := listCases(ctx, h.DB, id, false)
	if err != nil {
		return err
	}
	found, err := recentFixes(ctx, repo, func(commit string) bool {
		known := fixCaseID(id, commit)
		return slices.ContainsFunc(stored, func(c *record.Case) bool { return c.ID == known })
	})
	if errors.Is(err, git.ErrNotRepository) || errors.Is(err, git.ErrNoCommits) || errors.Is(err, history.ErrUnavailable) {
		found = nil
	} else if err != nil {
		return err
	}
	var all []*record.Case
	for _, fix := range found {
		c := h.caseOf(id, fix)
		// A fix that was cherry-picked or rebased must not be both a dev case and a held-out one.
		if len(fix.Faults) <= maxFaults && !slices.ContainsFunc(stored, func(other *record.Case) bool { return sameLines(c, other) }) {
			all, stored = append(all, c), append(stored, c)
		}
	}
	_, err = addNew(ctx, h.DB, id, all, func(c *record.Case) string { return c.ID }, func(*record.Case) {})
	return err
}

func recentFixes(ctx context.Context, repo *record.Repo, known func(commit string) bool) ([]fixes.Fix, error) {
	checkout, err := git.Open(ctx, repo.Dir)
	if err != nil || checkout.ID() != repo.ID {
		return nil, err
	}
	head, err := checkout.Head(ctx)
	if err != nil {
		return nil, err
	}
	return fixes.Recent(ctx, checkout, head, known)
}

func fixCaseID(repo, commit string) string { return record.NewID(repo, "case", "fix", commit) }

func (h Collector) caseOf(repo string, fix fixes.Fix) *record.Case {
	f := finding.Finding{ID: fixCaseID(repo, fix.Commit), Repo: repo, Topic: "correctness", Title: fix.Title}
	for _, line := range fix.Faults {
		f.Evidence = append(f.Evidence, finding.Evidence{Path: line.Path, Line: line.Number, Quote: strings.TrimSpace(line.Text)})
	}
	return &record.Case{ID: f.ID, Commit: fix.Parent, Finding: f.Masked(h.Mask).Bounded(), Answer: finding.Yes}
}

// sameLines reports whether two cases quote a line in common.
func sameLines(a, b *record.Case) bool {
	return slices.ContainsFunc(a.Finding.Evidence, func(x finding.Evidence) bool {
		return slices.ContainsFunc(b.Finding.Evidence, func(y finding.Evidence) bool { return x.Path == y.Path && x.Quote == y.Quote })
	})
}
