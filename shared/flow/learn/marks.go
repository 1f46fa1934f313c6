package learn

import (
	"slices"

	"github.com/saturday/saturday/shared/domain/correction"
	"github.com/saturday/saturday/shared/domain/record"
)

// maxMarked keeps a mark within one record.
const maxMarked = 500

func (p Pattern) correctionIDs() (ids []string) {
	for _, c := range p.corrections[:min(len(p.corrections), maxMarked)] {
		ids = append(ids, c.ID)
	}
	return ids
}

// markOf finds the owner's latest decision about a pattern, if any. A pattern's id changes when a model relabels its
// corrections, so a mark also covers a pattern that mostly consists of the marked corrections, or holds most of them.
func markOf(p Pattern, marks []*record.PatternMark) (latest *record.PatternMark) {
	for _, mark := range marks {
		shared := len(slices.DeleteFunc(slices.Clone(p.corrections), func(c correction.Correction) bool { return !slices.Contains(mark.Corrections, c.ID) }))
		covers := mark.ID == p.ID || 2*shared > min(len(mark.Corrections), len(p.corrections))
		if covers && (latest == nil || mark.At.After(latest.At) || (mark.At.Equal(latest.At) && mark.ID == p.ID)) {
			latest = mark
		}
	}
	return latest
}
