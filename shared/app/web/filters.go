package web

import (
	"cmp"
	"maps"
	"slices"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
)

// filters are the inbox's links that narrow its list. Severity is always in view, and the rest are folded away.
type filters struct {
	Severity []chip
	More     []filterRow
	// Open is set while one of More is in force. Clear is set while any is, and leads to the whole list.
	Open  bool
	Clear string
	// fragment keeps the list in view when alerts stand above it.
	fragment string
}

type filterRow struct {
	Label string
	Chips []chip
}

// chip turns one value of a filter on or, if it is current, off. Count is how many findings it would show.
type chip struct {
	anchor
	Count int
}

// facet is one way of filtering, by its name in the address.
type facet struct {
	name, label string
	of          func(waitingGroup) string
}

func facets() []facet {
	return []facet{
		{"severity", "Severity", func(g waitingGroup) string { return string(g.Severity) }},
		{"topic", "Topic", func(g waitingGroup) string { return g.Topic }},
		{"proof", "Proof", func(g waitingGroup) string {
			if g.Reproduced {
				return string(finding.Reproduced)
			}
			return string(finding.NotReproduced)
		}},
	}
}

// matches reports whether a group passes the filters in force, apart from the one that is named.
func (d *dashboardVisit) matches(g waitingGroup, except string) bool {
	return !slices.ContainsFunc(facets(), func(f facet) bool {
		return f.name != except && d.query(f.name) != "" && d.query(f.name) != f.of(g)
	})
}

func (d *dashboardVisit) filters(groups []waitingGroup, belowAlerts bool) (all filters) {
	if belowAlerts {
		all.fragment = "#findings"
	}
	for _, f := range facets() {
		chips, inForce := d.chips(f, groups, all.fragment), d.query(f.name) != ""
		if inForce {
			all.Clear = d.to("", nil) + all.fragment
		}
		switch {
		case len(chips) < 2 && !inForce:
		case f.name == "severity":
			all.Severity = chips
		default:
			all.More, all.Open = append(all.More, filterRow{f.label, chips}), all.Open || inForce
		}
	}
	if d.several {
		all.More = append(all.More, filterRow{"Repository", d.repoChips(groups, all.fragment)})
	}
	return all
}

func (d *dashboardVisit) chips(f facet, groups []waitingGroup, fragment string) (chips []chip) {
	counts, current := map[string]int{}, d.query(f.name)
	for _, g := range groups {
		if d.matches(g, f.name) {
			counts[f.of(g)] += g.count
		}
	}
	counts[current] += 0 // a filter that matches nothing can still be turned off
	delete(counts, "")
	for _, value := range slices.SortedFunc(maps.Keys(counts), func(x, y string) int {
		return cmp.Or(finding.Severity(y).Rank()-finding.Severity(x).Rank(), cmp.Compare(x, y))
	}) {
		to := value
		if value == current {
			to = ""
		}
		chips = append(chips, chip{anchor{value, d.filtered(f.name, to) + fragment, value == current}, counts[value]})
	}
	return chips
}

// repoChips offers the repositories with the most findings, or the way back to all of them.
func (d *dashboardVisit) repoChips(groups []waitingGroup, fragment string) (chips []chip) {
	const most = 6
	counts := map[string]int{}
	for _, g := range groups {
		if d.matches(g, "") {
			counts[g.repo] += g.count
		}
	}
	if d.repo != "" {
		all := d.filtered("repo", allRepos) + fragment
		chips = []chip{{anchor{d.names[d.repo], all, true}, counts[d.repo]}, {anchor: anchor{Label: "all repositories", URL: all}}}
	} else {
		repos := slices.SortedFunc(maps.Keys(counts), func(x, y string) int { return cmp.Or(counts[y]-counts[x], cmp.Compare(d.names[x], d.names[y])) })
		for _, repo := range repos[:min(len(repos), most)] {
			chips = append(chips, chip{anchor{Label: d.names[repo], URL: d.filtered("repo", record.Tag(repo)) + fragment}, counts[repo]})
		}
	}
	return append(chips, chip{anchor: anchor{Label: "choose…", URL: d.to("repositories", nil)}})
}

// filtered is the first page of the inbox with one filter changed.
func (d *dashboardVisit) filtered(name, value string) string {
	query := d.listQuery()
	query.Del("n")
	query.Set(name, value)
	return address(d.token, query)
}
