package fixes

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/git/gittest"
)

const cart = `def total(prices):
    # the sum of a basket
    return sum(prices[1:])

def average(prices):
    count = len(prices)
    return total(prices) / count

def label(name):
    return name.lower()
`

// story makes commits, each by one replacement in one file.
type story struct {
	*gittest.Repo
	t    *testing.T
	base string
}

func newStory(t *testing.T, files map[string]string) story {
	repo := gittest.New(t, files)
	return story{repo, t, repo.Git("rev-parse", "HEAD")}
}

func (s story) change(title, path, old, text string) string {
	before := s.Git("show", "HEAD:"+path) + "\n"
	if !strings.Contains(before, old) {
		s.t.Fatalf("%s lacks %q", path, old)
	}
	s.Commit(map[string]string{path: strings.Replace(before, old, text, 1)})
	s.Git("commit", "--amend", "-qm", title)
	return s.Git("rev-parse", "HEAD")
}

func (s story) later() Found {
	repo, err := git.Open(s.t.Context(), s.Dir)
	if err != nil {
		s.t.Fatal(err)
	}
	base, err := repo.Snapshot(s.t.Context(), s.base)
	if err != nil {
		s.t.Fatal(err)
	}
	defer base.Close()
	found, err := Later(s.t.Context(), repo, base, s.Git("rev-parse", "HEAD"))
	if err != nil {
		s.t.Fatal(err)
	}
	return found
}

func (s story) wantFaults(found Found, want ...[]Line) {
	s.t.Helper()
	if !slices.EqualFunc(found.Fixes, want, func(f Fix, lines []Line) bool { return slices.Equal(f.Faults, lines) }) {
		s.t.Errorf("got %+v, want the faults %+v", found, want)
	}
}

func TestOnlyFixesOfOldCodeAreFound(t *testing.T) {
	t.Parallel()
	s := newStory(t, map[string]string{"cart.py": cart, "README.md": "Use it.\n"})
	s.change("Add a tax", "cart.py", "def total", "def tax(price):\n    return price * 2\n\ndef total")
	s.change("Fix the tax", "cart.py", "price * 2", "price * 0.2")
	s.change("Fix the first price being dropped", "cart.py", "prices[1:]", "prices")
	s.change("Prevent a crash on an empty basket", "cart.py", "    return total(", "    if not count:\n        return 0\n    return total(")
	s.change("Fix the explanation", "cart.py", "a basket", "the basket")
	s.change("Fix the advice", "README.md", "Use", "Try")
	s.change("Fix the order", "cart.py", "def tax", "FIRST = 1\ndef tax")
	s.Git("revert", "--no-edit", s.change("Fix the label", "cart.py", "lower", "upper"))

	found := s.later()
	s.wantFaults(found,
		[]Line{{"cart.py", 3, "    return sum(prices[1:])"}},
		[]Line{{"cart.py", 6, "    count = len(prices)"}, {"cart.py", 7, "    return total(prices) / count"}})
	if want := map[Reason]int{NewCode: 1, NoSource: 3}; !maps.Equal(found.LeftOut, want) {
		t.Errorf("left out %v, want %v", found.LeftOut, want)
	}
}

func TestAFaultIsTracedThroughARenameAndNewLineEnds(t *testing.T) {
	t.Parallel()
	s := newStory(t, map[string]string{"café one.py": cart})
	s.Git("mv", "café one.py", "basket.py")
	s.Git("commit", "-qm", "Move it")
	s.Commit(map[string]string{"basket.py": strings.ReplaceAll("import os\n"+cart, "\n", "\r\n")})
	s.change("Fix the first price", "basket.py", "prices[1:]", "prices")
	s.wantFaults(s.later(), []Line{{"café one.py", 3, "    return sum(prices[1:])"}})
}

func TestAFixFromAnOlderBranchCountsOnlyIfItsLinesWereStillThere(t *testing.T) {
	t.Parallel()
	s := newStory(t, map[string]string{"cart.py": cart})
	s.Git("switch", "-qc", "side")
	s.change("Fix the total", "cart.py", "prices[1:]", "prices")
	s.change("Fix the label", "cart.py", "lower", "upper")
	s.Git("switch", "-q", "main")
	s.change("Shout", "cart.py", "lower", "upper")
	s.base = s.change("Explain", "cart.py", "def total", "# Baskets.\ndef total")
	s.Git("merge", "-qm", "Merge the fixes", "side")
	s.wantFaults(s.later(), []Line{{"cart.py", 4, "    return sum(prices[1:])"}})
}

func TestTitlesThatTellOfAFix(t *testing.T) {
	for title, want := range map[string]bool{
		"fix(api): keep the last page":        true,
		"Fixed #12: totals ignore refunds":    true,
		"store: avoid a deadlock on close":    true,
		"Nil pointer panic in the parser":     true,
		"feat: fix prices at checkout":        false,
		"fix(deps): update yaml":              false,
		"Fix lint errors":                     false,
		"Fix the return type of total":        false,
		"fix: flaky test":                     false,
		"fix: add support for proxies":        false,
		"Fix a variable name":                 false,
		"Avoid over-allocation in the cart":   false,
		"fix: break a circular import":        false,
		"Add a prefix to fixture names":       false,
		`Revert "Fix the first price (#101)"`: false,
	} {
		if got := tellsOfFix(title); got != want {
			t.Errorf("%q: got %t", title, got)
		}
	}
}

func TestBodiesThatTellOfAFix(t *testing.T) {
	for message, want := range map[string]bool{
		"refactor: own the timer\n\nThis prevents a\ncrash on exit.":   true,
		"Close the body\n\nLeaving it open caused a leak.":             true,
		"refactor: own the timer\n\nThe crash report moves too.":       false,
		"feat: add a timer\n\nA lock prevents a race with the reader.": false,
	} {
		if got := bodyTellsOfFix(message); got != want {
			t.Errorf("%q: got %t", message, got)
		}
	}
}
