package validate

import (
	"context"
	"slices"

	"github.com/saturday/saturday/shared/check/similarity"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

func sameOf(r similarity.Result) []similarity.Match {
	if r.Same == nil {
		return nil
	}
	return append([]similarity.Match{*r.Same}, r.AlsoSame...)
}

// refused returns the id of the rejection that plainly covers a claim, or else those that a second pass should weigh.
func (v *Validator) refused(ctx context.Context, claim finding.Finding) (id string, doubtful []similarity.Match, err error) {
	found := v.rejected.Match(claim)
	for _, m := range sameOf(found) {
		if plain, err := v.plainlyCovers(ctx, v.earlier[m.ID].Finding, claim); plain || err != nil {
			return m.ID, nil, err
		}
	}
	return "", append(sameOf(found), found.Near...), nil
}

// plainlyCovers reports whether a rejection that says the same as a claim may hide it with no second pass.
func (v *Validator) plainlyCovers(ctx context.Context, refused, claim finding.Finding) (bool, error) {
	switch {
	case claim.Origin == finding.FromCode:
		return true, nil // its key names the place
	case claim.Severity == finding.Urgent:
		return false, nil
	case v.checker == nil || (!v.reviewed && len(refused.Paths()) == 0):
		return true, nil // there is only the text to go by
	}
	var then *snapshot.Snapshot
	if v.refusedAt != nil {
		then = v.refusedAt(ctx, refused.ID)
	}
	return v.checker.SamePlace(ctx, refused, claim, then)
}

// repeated is refused for the open findings and the earlier claims of this batch.
func (v *Validator) repeated(claim finding.Finding) (id string, doubtful []similarity.Match) {
	found := v.known.Repeat(claim)
	// A claim that its second pass dropped hides nothing.
	standing := func(matches []similarity.Match) []similarity.Match {
		return slices.DeleteFunc(matches, func(m similarity.Match) bool { _, kept := v.earlier[m.ID]; return !kept })
	}
	same := standing(sameOf(found))
	for _, m := range same {
		known := v.earlier[m.ID].Finding
		graver := claim.Severity == finding.Urgent && known.Severity != finding.Urgent
		// The same lines in another file are another defect, which a fix of the first would leave.
		inOtherFile := len(known.Paths()) > 0 && slices.ContainsFunc(claim.Paths(), func(file string) bool { return !slices.Contains(known.Paths(), file) })
		// Two defects in one function are described in much the same words, so words alone settle nothing.
		if !v.reviewed || claim.Origin == finding.FromCode || (!graver && !inOtherFile && !m.OtherCode) {
			return m.ID, nil
		}
	}
	return "", append(same, standing(found.Near)...)
}
