package flow

import (
	"context"
	"errors"
	"slices"

	"github.com/saturday/saturday/shared/check/drift"
	"github.com/saturday/saturday/shared/check/evidence"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact"
)

// Rechecker is a later commit, against which earlier findings are held.
type Rechecker struct {
	Evidence evidence.Checker
	Drift    drift.Recheck
}

// NewRechecker takes a commit as today's, and returns its configuration too.
func NewRechecker(ctx context.Context, code *snapshot.Snapshot, mask redact.Masker, docs Drift) (Rechecker, repoconfig.Config, error) {
	conf, err := repoconfig.Load(ctx, code)
	return Rechecker{evidence.Checker{Code: code, Mask: mask}, docs.Rechecker(ctx, code, conf.Ignore)}, conf, err
}

// StillValidIn is StillValid, but trusts the drift check that this run has already made.
func (t Rechecker) StillValidIn(ctx context.Context, census *DriftResult, f finding.Finding) (finding.Finding, bool, error) {
	if census != nil && f.Origin == finding.FromCode {
		if i := slices.IndexFunc(census.Findings, func(c finding.Finding) bool { return c.Key == f.Key }); i >= 0 {
			return reproved(ctx, t.Evidence, f, census.Findings[i])
		}
	}
	return t.StillValid(ctx, f)
}

// StillValid checks a finding against the commit, and returns it with its evidence and edits where they now are.
// Evidence that cannot be checked there, such as a quote from outside, is not taken to have gone.
func (t Rechecker) StillValid(ctx context.Context, f finding.Finding) (fresh finding.Finding, holds bool, err error) {
	if f.Origin == finding.FromCode {
		if fresh, holds, err = t.Drift(f); !holds || err != nil {
			return f, false, err
		}
		return reproved(ctx, t.Evidence, f, fresh)
	}
	var inCode, outside []finding.Evidence
	for _, e := range f.Evidence {
		if e.Source != "" {
			outside = append(outside, e)
		} else {
			inCode = append(inCode, e)
		}
	}
	if len(inCode) == 0 {
		return f, true, nil
	}
	moved, err := t.Evidence.Relocate(ctx, inCode)
	if failure, ok := errors.AsType[*evidence.Failure](err); ok {
		return f, failure.Unchecked, nil
	} else if err != nil {
		return f, false, err
	}
	f.Evidence = slices.Concat(moved, outside)
	return f, true, nil
}

// reproved replaces a finding that code made with today's form of it.
func reproved(ctx context.Context, checker evidence.Checker, old, fresh finding.Finding) (finding.Finding, bool, error) {
	checked, err := checker.Check(ctx, fresh.Evidence)
	if _, failed := errors.AsType[*evidence.Failure](err); failed {
		return old, true, nil
	}
	fresh.ID, fresh.Repo, fresh.Evidence = old.ID, old.Repo, checked
	return fresh.Masked(checker.Mask), true, err
}

// DriftResult is what drift found.
type DriftResult = drift.Result
