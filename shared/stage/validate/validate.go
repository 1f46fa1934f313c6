// Package validate judges claims by code alone. It drops what the owner has refused, what asserts nothing,
// what its evidence does not bear out, and what has been said already, and gives a reason for each.
package validate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/saturday/saturday/shared/check/evidence"
	"github.com/saturday/saturday/shared/check/nonfinding"
	"github.com/saturday/saturday/shared/check/similarity"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/escape"
)

// Memory is what a repository's owner already knows.
type Memory struct {
	Rejections []finding.Rejection
	// Open are the findings that were reported and are not yet fixed.
	Open []finding.Finding
	// RefusedAt returns the code that a rejection was about, or nil if that cannot be read. It may be nil itself.
	RefusedAt func(ctx context.Context, id string) *snapshot.Snapshot
}

// Validator judges the claims of one repository, in order: of two that are the same, the first is kept.
type Validator struct {
	checker  *evidence.Checker
	rejected *similarity.Index
	known    *similarity.Index
	earlier  map[string]earlier
	// originals gives, for each claim that was dropped as a repeat, the finding that stands in its place.
	originals map[string]string
	refusedAt func(context.Context, string) *snapshot.Snapshot
	// reviewed is set where a second pass follows, which weighs what code can only doubt.
	reviewed bool
	stoodBy  []finding.Finding
}

type earlier struct {
	finding.Rejection
	rejected bool
	open     bool
}

// New makes a validator. With no checker it judges text alone.
func New(memory Memory, checker *evidence.Checker) *Validator {
	v := &Validator{checker: checker, known: similarity.NewIndex(memory.Open), earlier: map[string]earlier{}, refusedAt: memory.RefusedAt}
	v.originals = map[string]string{}
	rejected := make([]finding.Finding, len(memory.Rejections))
	for i, r := range memory.Rejections {
		rejected[i] = r.Finding
		v.earlier[r.ID] = earlier{Rejection: r, rejected: true}
	}
	v.rejected = similarity.NewIndex(rejected)
	for _, f := range memory.Open {
		v.earlier[f.ID] = earlier{Rejection: finding.Rejection{Finding: f}, open: true}
	}
	return v
}

// ForRun makes the validator of a run, whose claims also get a second pass.
// The claims that a researcher has stood by go to that pass even if they read as all-clears.
func ForRun(memory Memory, checker *evidence.Checker, stoodBy []finding.Finding) *Validator {
	v := New(memory, checker)
	v.reviewed, v.stoodBy = true, stoodBy
	return v
}

// Screened is a claim's verdict before any second pass.
type Screened struct {
	finding.Judged
	// Repeats is the id of the rejection or open finding that the claim was matched with.
	Repeats string
	// Similar are earlier findings that code could neither match nor rule out. Only rejections have a Reason.
	Similar []finding.Rejection
	// Doubts are for the second pass to weigh.
	Doubts []string
}

// Screen judges a claim. With a checker it also masks the claim, whatever the verdict, since a run stores and shows
// only what Screen returns. An error means that the code could not be read, not that the claim failed.
func (v *Validator) Screen(ctx context.Context, claim finding.Finding) (Screened, error) {
	s, err := v.screen(ctx, claim)
	if v.checker != nil {
		s.Finding = s.Masked(v.checker.Mask)
	}
	return s, err
}

func (v *Validator) screen(ctx context.Context, claim finding.Finding) (Screened, error) {
	refusal, refusals, err := v.refused(ctx, claim)
	if err != nil || refusal != "" {
		return v.rejection(claim, refusal), err
	}
	text := escape.Uncoloured(claim.Text()) // a linter's output may be pasted as it came
	// What code made needs no reading: it is a defect by construction.
	var doubts []string
	switch class, reason := nonfinding.Judge(text); {
	case claim.Origin == finding.FromCode:
	case class == nonfinding.Plain && !slices.ContainsFunc(v.stoodBy, func(f finding.Finding) bool { return f.Text() == claim.Text() }):
		return dropped(claim, finding.NonFinding, reason), nil
	case class != nonfinding.Finding:
		doubts = append(doubts, "The claim may only say that all is well. If it asserts no defect, refute it.")
	}
	reason := "it asserts a problem; its evidence was not checked"
	if v.checker != nil {
		checked, err := v.checker.Check(ctx, claim.Evidence)
		if err == nil && claim.Origin != finding.FromCode {
			err = v.checker.Supports(ctx, text, checked)
			if unsupported, ok := errors.AsType[*evidence.Failure](err); ok && v.reviewed {
				doubts, err = append(doubts, unsupported.Reason), nil
			}
		}
		if failure, ok := errors.AsType[*evidence.Failure](err); ok {
			return dropped(claim, finding.Unproven, failure.Error()), nil
		} else if err != nil {
			return Screened{}, err
		}
		claim.Evidence, reason = checked, "its evidence holds"
	}
	repeated, alike := v.repeated(claim)
	if repeated != "" {
		return v.repeat(claim, repeated), nil
	}
	kept := Screened{Judged: finding.Judged{Finding: claim, Verdict: finding.Kept, Reason: reason}, Doubts: doubts}
	for _, near := range append(refusals, alike...) {
		kept.Similar = append(kept.Similar, v.earlier[near.ID].Rejection)
	}
	v.known.Add(claim)
	if _, taken := v.earlier[claim.ID]; !taken {
		v.earlier[claim.ID] = earlier{Rejection: finding.Rejection{Finding: claim}}
	}
	return kept, nil
}

// Settle applies the second pass's ruling to a claim that Screen kept. A ruling can drop or correct it, never raise it.
func (v *Validator) Settle(s Screened, ruling finding.Ruling) Screened {
	if s.Verdict != finding.Kept {
		return s
	}
	settled := v.settle(s, ruling)
	if settled.Verdict != finding.Kept {
		// A later claim that is confirmed must not be dropped as a repeat of this one.
		delete(v.earlier, s.ID)
	}
	return settled
}

func (v *Validator) settle(s Screened, ruling finding.Ruling) Screened {
	// Reviews run side by side, so the claim that a ruling names may itself have turned out to be a repeat.
	ruling.SameAs = v.original(ruling.SameAs)
	same, known := v.earlier[ruling.SameAs]
	switch {
	case !ruling.Heard:
		return dropped(s.Finding, finding.Unproven, ruling.Reason)
	case known && same.rejected:
		return v.rejection(s.Finding, ruling.SameAs)
	case !ruling.Upheld:
		return dropped(s.Finding, finding.Unproven, "the second pass did not confirm it: "+ruling.Reason)
	case known:
		return v.repeat(s.Finding, ruling.SameAs)
	}
	s.Finding, s.Reason = ruling.Correct(s.Finding), ruling.Reason
	return s
}

func (v *Validator) rejection(claim finding.Finding, id string) Screened {
	reason := "the owner said no to " + id
	if why := v.earlier[id].Reason; why != "" {
		reason += ": " + why
	}
	s := dropped(claim, finding.Rejected, reason)
	s.Repeats = id
	return s
}

func (v *Validator) original(id string) string {
	if _, stands := v.earlier[id]; stands {
		return id
	}
	return v.originals[id]
}

func (v *Validator) repeat(claim finding.Finding, id string) Screened {
	v.originals[claim.ID] = id
	if !v.earlier[id].open {
		return dropped(claim, finding.Duplicate, "it repeats "+id)
	}
	s := dropped(claim, finding.Duplicate, fmt.Sprintf("it was already reported, as %s", id))
	s.Repeats = id
	return s
}

func dropped(claim finding.Finding, verdict finding.Verdict, reason string) Screened {
	return Screened{Judged: finding.Judged{Finding: claim, Verdict: verdict, Reason: reason}}
}
