// Package recurring groups corrections, and finds the groups that recur often enough to be patterns.
package recurring

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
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

// Key is what the corrections of a group share. None of it changes as more arrive.
type Key struct {
	correction.Label
	Area  string `json:"area"`
	Cause int    `json:"cause"`
}

// keyOf returns the group of a correction, if it is labelled.
func keyOf(c correction.Correction) (key Key, labelled bool) {
	label, labelled := c.Labelled()
	return Key{label, correction.Area(c.Path), c.Cause.Number}, labelled
}

// Holds reports whether a correction, of any age, belongs to the group.
func (k Key) Holds(c correction.Correction) bool {
	key, labelled := keyOf(c)
	return labelled && key == k
}

func (k Key) String() string {
	return fmt.Sprintf("%s/%s/%s/%d", k.Wrong, k.Prevention, k.Area, k.Cause)
}

// Kind names the group by what went wrong and where. It uses no text from the corrections.
func (k Key) Kind() string {
	kind := strings.ToUpper(string(k.Wrong[:1])) + string(k.Wrong[1:])
	if k.Area != "" {
		kind += " in " + k.Area + "/"
	}
	return kind
}

// Advice says what to do about a group that no edit to the harness can fix. It is empty for the others.
func (k Key) Advice() string {
	return map[correction.Prevention]string{
		correction.ClearerTicket: "No edit to the harness prevents this. Say more in the ticket, or in the note that goes with a Yes.",
		correction.StrongerModel: "No edit to the harness prevents this. Name a stronger model, or a higher effort, for that work.",
		correction.ToolAccess:    "No edit to the harness prevents this. Give the agent the tool or the source that it lacked.",
		correction.Nothing:       "Those who made these corrections know of nothing that would prevent them.",
	}[k.Prevention]
}

// Pattern is a group with enough corrections from enough people.
type Pattern struct {
	Key
	// Corrections are those in the window, latest first.
	Corrections []correction.Correction
	People      int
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
	// Patterns come largest first.
	Patterns                []Pattern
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
	groups := map[Key][]correction.Correction{}
	for _, c := range recent {
		if key, labelled := keyOf(c); labelled {
			groups[key] = append(groups[key], c)
		} else {
			s.Unlabelled++
		}
	}
	for key, group := range groups {
		if len(group) >= Fewest && people(group) >= s.People {
			s.Patterns = append(s.Patterns, Pattern{key, group, people(group)})
		}
	}
	slices.SortFunc(s.Patterns, func(a, b Pattern) int {
		return cmp.Or(len(b.Corrections)-len(a.Corrections), cmp.Compare(a.String(), b.String()))
	})
	return s
}

// people is the smallest number of people who could have made the corrections. An unnamed one adds nobody, since it may
// come from one of the named people: the owner's answers carry no name, but their reviews do.
func people(corrections []correction.Correction) int {
	named := map[string]bool{}
	for _, c := range corrections {
		named[c.Person] = true
	}
	delete(named, "")
	return max(len(named), 1)
}
