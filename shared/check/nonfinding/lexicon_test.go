package nonfinding

import (
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/check/words"
)

// A slip in a list does not fail to load: it makes a phrase that never matches.
func TestListsAreWellFormed(t *testing.T) {
	roles := []role{
		idiom, denial, negation, exclusion, contrast, condition, hearsay, conjunction, foreign,
		fault, lapse, symptom, trouble, doubt, request, obligation,
		idle, dismissal, verdict, praise, approval, quality, support, guard, repair, summary,
	}
	for line := range words.Lines(grammarList + problemList + requestList + assuranceList) {
		if section, ok := strings.CutPrefix(strings.TrimSuffix(line, "]"), "["); ok {
			if section[0] != '@' && !slices.Contains(roles, role(section)) {
				t.Errorf("unknown section [%s]", section)
			}
			continue
		}
		for field := range strings.FieldsSeq(line) {
			if field != "|" && field != "~?" && field != "$" {
				checkWords(t, english().Expand(strings.TrimPrefix(strings.TrimSuffix(field, "?"), "^")))
			}
		}
	}
}

func checkWords(t *testing.T, set words.Set) {
	t.Helper()
	for word := range set {
		masked := word == codeWord || word == numberWord || word == zeroWord
		if word == "" || strings.ContainsAny(word, "@^$?+.|~") || word != strings.ToLower(word) && !masked {
			t.Errorf("%q is neither a word nor a class", word)
		}
	}
}
