package briefing

import (
	"path"
	"slices"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/topic"
)

const (
	maxBundles = 2
	bundleSize = 5
)

// Featured are the calls that an email or a terminal shows in full. Minor drift takes one place: the rest of it is
// bundled or counted. The place goes to an exact edit if there is one, since that Yes costs nothing.
func (b Briefing) Featured() []finding.Finding {
	calls := b.Calls()
	minor := func(f finding.Finding) bool { return f.Topic == topic.Drift && f.Severity == finding.Low }
	chosen := slices.IndexFunc(calls, func(f finding.Finding) bool { return minor(f) && len(f.Edits) > 0 })
	if chosen < 0 {
		chosen = slices.IndexFunc(calls, minor)
	}
	var featured []finding.Finding
	for i, f := range calls {
		if i == chosen || !minor(f) {
			featured = append(featured, f)
		}
	}
	return featured
}

// Bundle is a group of related small findings that an email offers under one Yes.
type Bundle struct {
	// About says what they have in common, as in "in src/parser".
	About    string
	Findings []finding.Finding
}

// Offer is what an email lets the owner answer.
type Offer struct {
	// Cards have buttons of their own.
	Cards   []finding.Finding
	Bundles []Bundle
}

// Offer chooses what an email offers when it has room for so many cards. With no card it has no bundle either.
func (b Briefing) Offer(cards int) Offer {
	if cards <= 0 {
		return Offer{}
	}
	featured := b.Featured()
	featured = featured[:min(len(featured), cards)]
	return Offer{Cards: featured, Bundles: b.bundles(featured)}
}

// IDs lists the findings on the cards, and then those in the bundles.
func (o Offer) IDs() []string {
	all := slices.Clone(o.Cards)
	for _, bundle := range o.Bundles {
		all = append(all, bundle.Findings...)
	}
	return each(all, func(f finding.Finding) string { return f.ID })
}

// bundles groups the low-severity calls that are not among shown, the largest group first.
// A possible security hole is never bundled, since it deserves to be read.
func (b Briefing) bundles(shown []finding.Finding) []Bundle {
	var groups []Bundle
	for _, f := range b.Calls() {
		if f.Severity != finding.Low || f.Sensitive() || finding.Has(shown, f.ID) {
			continue
		}
		about := relatedBy(f)
		at := slices.IndexFunc(groups, func(g Bundle) bool { return g.About == about && len(g.Findings) < bundleSize })
		if at < 0 {
			at, groups = len(groups), append(groups, Bundle{About: about})
		}
		groups[at].Findings = append(groups[at].Findings, f)
	}
	groups = slices.DeleteFunc(groups, func(g Bundle) bool { return g.About == "" || len(g.Findings) < 2 })
	slices.SortStableFunc(groups, func(a, b Bundle) int { return len(b.Findings) - len(a.Findings) })
	return groups[:min(len(groups), maxBundles)]
}

func relatedBy(f finding.Finding) string {
	switch paths := f.Paths(); {
	case len(f.Edits) > 0:
		return "with exact edits"
	case len(paths) == 0:
		return ""
	case path.Dir(paths[0]) == ".":
		return "in the top folder"
	default:
		return "in " + path.Dir(paths[0])
	}
}
