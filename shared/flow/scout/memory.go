package scout

import (
	"context"
	"slices"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/stage/validate"
)

// earlier lists what runs before this one found, and that is still open or was refused, newest first.
func earlier(ctx context.Context, d flow.Env, run *record.Run) ([]*record.Finding, error) {
	all, err := d.DB.Findings(ctx, run.Repo, finding.Waiting, finding.Accepted, finding.Noted, finding.Declined)
	// A repeated step meets the findings that it stored itself.
	all = slices.DeleteFunc(all, func(f *record.Finding) bool { return f.Run == run.ID })
	slices.SortStableFunc(all, func(a, b *record.Finding) int { return b.Found.Compare(a.Found) })
	return all, err
}

func memoryOf(findings []*record.Finding) validate.Memory {
	var memory validate.Memory
	for _, f := range findings {
		if f.State == finding.Declined {
			memory.Rejections = append(memory.Rejections, finding.Rejection{Finding: f.Finding, Reason: f.Decision.Note})
		} else {
			memory.Open = append(memory.Open, f.Finding)
		}
	}
	return memory
}

// recall returns what the owner already knows.
func recall(ctx context.Context, d flow.Env, run *record.Run) (validate.Memory, error) {
	findings, err := earlier(ctx, d, run)
	return memoryOf(findings), err
}

// revision is what today's code does to an open finding: moves its evidence, or takes it away.
type revision struct {
	finding.Finding
	gone bool
	// fixed is set when it is gone because its build's branch was merged.
	fixed bool
	// closure is set if it may be opened again, and back when it is.
	closure *record.Closure
	back    bool
}

// review is recall after holding each open finding against the code. One whose evidence has gone hides no new claim.
func review(ctx context.Context, d flow.Env, run *record.Run, today flow.Rechecker, census *flow.DriftResult) (validate.Memory, []revision, error) {
	findings, err := earlier(ctx, d, run)
	if err != nil {
		return validate.Memory{}, nil, err
	}
	var standing []*record.Finding
	var revisions []revision
	for _, f := range findings {
		if f.State == finding.Declined {
			standing = append(standing, f)
			continue
		}
		fresh, holds, err := today.StillValidIn(ctx, census, f.Finding)
		if err != nil {
			return validate.Memory{}, nil, err
		}
		if !holds || !slices.Equal(fresh.Evidence, f.Evidence) || !slices.Equal(fresh.Edits, f.Edits) {
			revisions = append(revisions, revision{Finding: fresh, gone: !holds})
		}
		if holds {
			f.Finding = fresh
			standing = append(standing, f)
		}
	}
	return memoryOf(standing), revisions, nil
}
