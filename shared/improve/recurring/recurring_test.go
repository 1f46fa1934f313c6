package recurring_test

import (
	"testing"
	"time"

	"github.com/saturday/saturday/shared/domain/correction"
	"github.com/saturday/saturday/shared/improve/recurring"
)

func TestWhatMakesAPattern(t *testing.T) {
	const day = 24 * time.Hour
	now := time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)
	by := func(person, path string, age time.Duration) correction.Correction {
		label := correction.Label{Wrong: correction.BrokenConvention, Prevention: correction.Instruction}
		return correction.Correction{Person: person, Path: path, At: now.Add(-age), Label: label}
	}
	a, b, c, owner := by("a", "api/a.go", 0), by("b", `api\b.go`, day), by("c", "./api/v2/c.go", 60*day), by("", "api/d.go", 0)
	for name, test := range map[string]struct {
		all       []correction.Correction
		k, people int
	}{
		"three people":             {all: []correction.Correction{a, b, c}, people: 3},
		"two corrections":          {all: []correction.Correction{a, a}},
		"a lone owner and a login": {all: []correction.Correction{owner, owner, a}, people: 1},
		"two of a team":            {all: []correction.Correction{a, b, owner}},
		"two, with k lowered":      {all: []correction.Correction{a, b, b}, k: 2, people: 2},
		"one voice in a team":      {all: []correction.Correction{a, a, a, by("b", "web/x", 0)}},
		"one is too old":           {all: []correction.Correction{a, b, by("c", "api/c.go", 60*day+time.Second)}},
		"one is elsewhere":         {all: []correction.Correction{a, b, by("c", "apis/c.go", 0)}},
	} {
		people := 0
		for _, p := range recurring.Find(test.all, now, test.k).Patterns {
			people += p.People
		}
		if people != test.people {
			t.Errorf("%s: %d people in patterns, want %d", name, people, test.people)
		}
	}
}
