package nonfinding

import (
	"slices"
	"strings"
	"testing"
)

// A slip in a list does not fail to load: it makes a phrase that never matches.
func TestListsAreWellFormed(t *testing.T) {
	roles := []role{
		idiom, denial, negation, exclusion, contrast, condition, hearsay, conjunction, foreign,
		fault, lapse, symptom, trouble, doubt, request, obligation,
		idle, dismissal, verdict, praise, approval, quality, support, guard, repair, summary,
	}
	for first, phrases := range english().phrases {
		for _, p := range phrases {
			if !slices.Contains(roles, p.role) {
				t.Fatalf("unknown section [%s]", p.role)
			}
			if s := p.slots[0]; s.optional || s.gap || s.end {
				t.Errorf("[%s] a phrase must start with a word, not an optional %q", p.role, first)
			}
			for _, s := range p.slots {
				checkWords(t, string(p.role), s)
			}
		}
	}
	for name, class := range english().classes {
		checkWords(t, name, slot{words: class})
	}
}

// A count that was renamed since the last fit would lose its weight unseen.
func TestWeightsNameWhatIsCounted(t *testing.T) {
	counted := wordSet{Presumption: true}
	for _, e := range append(examples(t, "findings.txt"), examples(t, "non-findings.txt")...) {
		clues, _ := Clues(e.text)
		for _, c := range clues {
			counted[c.Name] = true
		}
	}
	for name := range weights() {
		if !(Clue{Name: name}).IsWord() && !counted[name] {
			t.Errorf("weights.txt weighs %q, which no example shows", name)
		}
	}
	if weights()[Presumption] >= 0 {
		t.Error("a text must start as a finding")
	}
}

func checkWords(t *testing.T, section string, s slot) {
	t.Helper()
	if s.gap || s.end {
		return
	}
	for word := range s.words {
		masked := word == codeWord || word == numberWord || word == zeroWord
		if word == "" || strings.ContainsAny(word, "@^$?+.") || word != strings.ToLower(word) && !masked {
			t.Errorf("[%s] %q is neither a word nor a class defined above it", section, word)
		}
	}
}
