package learn

import (
	"context"
	"slices"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/improve/recurring"
	"github.com/saturday/saturday/shared/safety/writepolicy"
)

const maxPatch = 30 << 10

// cases stores a case for each Yes and No to a model's finding, and for each merged build with tests.
func (h Collector) cases(ctx context.Context, repo string, findings []*record.Finding, builds []*record.Build) error {
	var all []*record.Case
	byID := map[string]*record.Finding{}
	for _, f := range findings {
		byID[f.ID] = f
		if answer := f.CurrentAnswer(); (answer == finding.Yes || answer == finding.No) && f.Origin != finding.FromCode && len(f.Evidence) > 0 {
			all = append(all, &record.Case{ID: record.NewID(repo, "case", f.ID, string(answer)), Commit: f.Commit, Finding: f.Finding, Answer: answer})
		}
	}
	for _, b := range builds {
		// A local branch's finding is shipped a moment before its build is marked as fixed.
		f := byID[b.Finding.ID]
		merged := b.State == record.BuildMerged || b.State == record.BuildFixed ||
			(b.State == record.BuildReady && f != nil && f.State == finding.Shipped)
		if !merged || !slices.ContainsFunc(b.Change.Paths, writepolicy.IsTest) || h.Now().Sub(b.Since) > recurring.Window {
			continue
		}
		patch, err := record.Load[[]byte](ctx, h.Blobs, b.Patch)
		if err != nil {
			return err
		}
		if len(*patch) <= maxPatch {
			all = append(all, &record.Case{ID: record.NewID(repo, "case", b.ID), Commit: b.Base, Finding: b.Finding, Patch: *patch})
		}
	}
	if _, err := addNew(ctx, h.DB, repo, all, func(c *record.Case) string { return c.ID }, func(*record.Case) {}); err != nil {
		return err
	}
	return deleteStale(ctx, h.DB, repo, func(c *record.Case) bool {
		f := byID[c.Finding.ID]
		if f == nil || c.Answer == "" || f.CurrentAnswer() == c.Answer {
			return false
		}
		return c.Answer == finding.No || f.CurrentAnswer() != "" // only another answer takes a Yes back
	})
}
