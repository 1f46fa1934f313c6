package scout

import (
	"cmp"
	"context"
	"reflect"
	"regexp"
	"slices"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/repo/snapshot"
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

// saysFixed matches the reason for a No that only says the defect is gone. Such a No refuses nothing, so it must not
// hide the defect when it comes back.
var saysFixed = regexp.MustCompile(`(?i)\balready\s+(been\s+)?(fixed|patched|resolved)\b|` +
	`\b(fixed|patched|resolved)\s+(it\s+|this\s+|that\s+)?(already|in\s+(commit|pr\b|#\d|[0-9a-f]{7}))|` +
	`^\W*((i|we|it|this|that)(['’](s|ve))?\s+((is|was|has|have)\s+)?(been\s+|now\s+|just\s+)?)?(fixed|patched|resolved)\b`)

// revision is what today's commit does to an open finding.
type revision struct {
	finding.Finding
	standing flow.Standing
	// lost is set if some of its evidence no longer holds.
	lost bool
	// why says what put it in doubt, or what shows it to be fixed.
	why string
	// unsettled is set if a model read it again and could not tell.
	unsettled bool
	// merged is set when it is gone because its build's branch was merged.
	merged bool
	// fix is the commit that closes it, if this commit descends from the one where it last held.
	fix string
	// back is set for a closed finding that is open again.
	back bool
}

// review holds each open finding against the code and this run's rechecks. It returns what the owner already knows,
// and the findings whose records must change. A finding that is fixed hides no new claim.
func (b *runState) review(ctx context.Context, today flow.Rechecker, commits *flow.EarlierCommits) (memory validate.Memory, revisions []revision, err error) {
	findings, err := earlier(ctx, b.Env, b.run)
	if err != nil {
		return memory, nil, err
	}
	refused := map[string]*record.Finding{}
	memory.RefusedAt = func(ctx context.Context, id string) *snapshot.Snapshot { return commits.LastHeld(ctx, refused[id]) }
	for _, f := range findings {
		if f.State == finding.Declined {
			if refused[f.ID] = f; f.Origin != finding.FromCode && saysFixed.MatchString(f.Decision.Note) {
				continue
			}
			memory.Rejections = append(memory.Rejections, finding.Rejection{Finding: f.Finding, Reason: f.Decision.Note})
			continue
		}
		a, err := today.Assess(ctx, b.Drift, f.Finding, commits.LastHeld(ctx, f))
		if err != nil {
			return memory, nil, err
		}
		r := revise(a, b.recheckOf(f.ID))
		settled := a.Standing != r.standing || r.unsettled
		if settled || r.standing == flow.Gone || (r.standing == flow.InDoubt) != (f.Recheck != "") || !reflect.DeepEqual(r.Finding, f.Finding) {
			revisions = append(revisions, r)
		}
		if r.standing != flow.Gone {
			memory.Open = append(memory.Open, r.Finding)
		}
	}
	return memory, revisions, nil
}

// revise combines what code can tell about a finding with its recheck, which may be nil.
func revise(a flow.Assessment, looked *Recheck) revision {
	r := revision{Finding: a.Finding, standing: a.Standing, lost: a.Lost}
	if a.Standing == flow.Gone && a.Finding.Origin != finding.FromCode {
		r.why = "The files that it quotes were deleted."
	}
	if a.Standing != flow.InDoubt {
		return r
	}
	switch looked = cmp.Or(looked, &Recheck{}); looked.Result {
	case stillOpen:
		r.Finding, r.standing = looked.Finding, flow.Holds
	case nowFixed:
		r.standing, r.why = flow.Gone, looked.Reason
	case unsettled:
		r.unsettled, r.why = true, "Its code has changed, and a second reading could not tell whether it is fixed. "+looked.Reason
	default:
		r.why = a.Why()
	}
	return r
}

// recall returns what the researcher is told not to repeat. That leaves out the findings that may have been fixed.
func (q *researchRun) recall(ctx context.Context) (validate.Memory, error) {
	memory, _, err := q.review(ctx, q.today(ctx), q.commits)
	memory.Open = slices.DeleteFunc(memory.Open, func(f finding.Finding) bool {
		r := q.recheckOf(f.ID)
		return r != nil && r.Result != stillOpen
	})
	return memory, err
}

func (q *researchRun) today(ctx context.Context) flow.Rechecker {
	return flow.Rechecker{Evidence: q.checker, Drift: q.with.Drift.Rechecker(ctx, q.Code, q.Config.Ignore)}
}
