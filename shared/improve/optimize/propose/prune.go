// Package propose has the proposers of a search: a model, a command, a folder that someone edits,
// and one that only removes sections.
package propose

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/improve/optimize"
)

// Prune removes sections, and needs no model. It tries removing each alone, longest first, and then all that were safe
// to remove at once. If two sections duplicate each other that combination fails, and they are removed one at a time.
type Prune struct{}

// Name implements optimize.Proposer.
func (Prune) Name() string { return "prune" }

// Propose derives a list of untried removals from the brief, and returns the one for its slot.
func (Prune) Propose(_ context.Context, b optimize.Brief) (optimize.Proposal, error) {
	var fresh []optimize.Proposal
	for _, move := range removals(b) {
		files := edit.Without(b.Parent.Files, move...)
		tried := slices.ContainsFunc(b.Tried, func(a optimize.Attempt) bool { return slices.Equal(a.Files, files) })
		if !tried && !slices.ContainsFunc(fresh, func(p optimize.Proposal) bool { return slices.Equal(p.Files, files) }) {
			fresh = append(fresh, optimize.Proposal{Files: files, Note: describe(move)})
		}
		if len(fresh) == b.Slot {
			return fresh[b.Slot-1], nil
		}
	}
	return optimize.Proposal{}, optimize.ErrNoIdea
}

type passage struct{ path, text string }

func removals(b optimize.Brief) [][]edit.Section {
	couldGo := evidence(b.Tried)
	sections := edit.Sections(b.Parent.Files)
	slices.SortStableFunc(sections, func(a, b edit.Section) int { return len(b.Text) - len(a.Text) })
	var spare, untried []edit.Section
	for _, s := range sections {
		if held, known := couldGo[passage{s.Path, s.Text}]; !known {
			untried = append(untried, s)
		} else if held {
			spare = append(spare, s)
		}
	}
	var all [][]edit.Section
	if len(spare) > 0 {
		all = append(all, spare)
	}
	for _, s := range append(untried, spare...) {
		all = append(all, []edit.Section{s})
	}
	return all
}

// evidence says, for each section that has been removed alone, whether quality held the last time.
func evidence(tried []optimize.Attempt) map[passage]bool {
	held := map[passage]bool{}
	for _, a := range tried {
		for _, s := range edit.Sections(a.From) {
			if text, _ := edit.Text(a.Files, s.Path); strings.Contains(text, s.Text) {
				continue
			}
			if slices.Equal(edit.Without(a.From, s), a.Files) {
				held[passage{s.Path, s.Text}] = a.Held
			}
		}
	}
	return held
}

func describe(move []edit.Section) string {
	titles := make([]string, len(move))
	for i, s := range move {
		titles[i] = strconv.Quote(s.Title())
	}
	return "Remove " + strings.Join(titles, ", ")
}
