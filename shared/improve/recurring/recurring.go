// Package recurring groups corrections, and finds the groups that recur often enough to be patterns.
package recurring

import (
	"cmp"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/domain/correction"
)

const (
	day = 24 * time.Hour
	// Window is how long a correction counts towards a pattern.
	Window = 60 * day
	// Fewest is how many corrections make a pattern.
	Fewest = 3
	// Team is how many people a team's pattern takes, unless the owner asks for fewer.
	Team = 3
)

// Pattern is a group with enough corrections from enough people.
type Pattern struct {
	Key
	// Corrections are those in the window, latest first.
	Corrections []correction.Correction
	People      int
}

// Areas lists the top-level folders of the corrections. It has "" for those at the root, or with no path.
func (p Pattern) Areas() (areas []string) {
	for _, c := range p.Corrections {
		areas = append(areas, correction.Area(c.Path))
	}
	slices.Sort(areas)
	return slices.Compact(areas)
}

// Title names the pattern in a line of untrusted text.
func (p Pattern) Title() string {
	title := p.Kind()
	if i := slices.IndexFunc(p.Corrections, func(c correction.Correction) bool { return c.Cause.Name != "" }); i >= 0 {
		title += ": " + p.Corrections[i].Cause.Name
	}
	return title
}

// Survey is what one repository's corrections in the window add up to.
type Survey struct {
	// Patterns come largest first. So do Almost, the groups that are one correction short of being patterns.
	Patterns, Almost        []Pattern
	Corrections, Unlabelled int
	// People is how many it takes to make a pattern here.
	People int
}

// Recent returns the corrections in the window, latest first. It allows a day for another clock's error.
func Recent(all []correction.Correction, now time.Time) []correction.Correction {
	recent := slices.DeleteFunc(slices.Clone(all), func(c correction.Correction) bool {
		return c.At.Before(now.Add(-Window)) || c.At.After(now.Add(day))
	})
	slices.SortFunc(recent, func(a, b correction.Correction) int { return cmp.Or(b.At.Compare(a.At), cmp.Compare(a.ID, b.ID)) })
	return recent
}

// Find groups one repository's corrections. A team's pattern takes k people, or Team if k is zero.
func Find(all []correction.Correction, now time.Time, k int) Survey {
	recent := Recent(all, now)
	s := Survey{Corrections: len(recent), People: cmp.Or(k, Team)}
	if people(recent) == 1 {
		s.People = 1
	}
	labelled := slices.DeleteFunc(recent, func(c correction.Correction) bool {
		_, ok := c.Labelled()
		return !ok
	})
	s.Unlabelled = s.Corrections - len(labelled)

	// A habit takes its corrections out of their folders' groups, so that none counts towards two patterns.
	habits := slices.DeleteFunc(groupBy(habitKey, labelled), func(p Pattern) bool { return len(p.Areas()) < 2 })
	for _, p := range habits {
		if s.reached(p) || p.Corrections[0].Cause.Name != "" {
			s.add(p)
			labelled = slices.DeleteFunc(labelled, p.Holds)
		}
	}
	for _, p := range groupBy(folderKey, labelled) {
		if s.add(p); s.reached(p) {
			labelled = slices.DeleteFunc(labelled, p.Holds)
		}
	}
	for _, p := range groupBy(habitKey, labelled) {
		if len(p.Areas()) > 1 {
			s.add(p)
		}
	}
	slices.SortFunc(s.Patterns, largestFirst)
	slices.SortFunc(s.Almost, largestFirst)
	return s
}

func (s *Survey) reached(p Pattern) bool { return len(p.Corrections) >= Fewest && p.People >= s.People }

// add keeps a group that is a pattern, or that one more correction would make one.
func (s *Survey) add(p Pattern) {
	if s.reached(p) {
		s.Patterns = append(s.Patterns, p)
	} else if len(p.Corrections)+1 >= Fewest && named(p.Corrections)+1 >= s.People {
		s.Almost = append(s.Almost, p)
	}
}

func groupBy(keyOf func(correction.Correction) Key, all []correction.Correction) (groups []Pattern) {
	members := map[Key][]correction.Correction{}
	for _, c := range all {
		key := keyOf(c)
		members[key] = append(members[key], c)
	}
	for key, group := range members {
		groups = append(groups, Pattern{key, group, people(group)})
	}
	return groups
}

func largestFirst(a, b Pattern) int {
	return cmp.Or(len(b.Corrections)-len(a.Corrections), cmp.Compare(a.String(), b.String()))
}

// people is the smallest number of people who could have made the corrections. An unnamed one adds nobody, since it may
// come from one of the named people: the owner's answers carry no name, but their reviews do.
func people(corrections []correction.Correction) int { return max(named(corrections), 1) }

func named(corrections []correction.Correction) int {
	names := map[string]bool{}
	for _, c := range corrections {
		names[c.Person] = true
	}
	delete(names, "")
	return len(names)
}
