package correction

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Habit is equal for two corrections of one label that are about the same thing, whichever folders they are in. That
// is the cause which a model named. Until there is one, a label that describes a way of working is a habit in itself,
// and any other needs the same words: two broken conventions are seldom the same convention.
func (c Correction) Habit() string {
	if c.Cause.Name != "" {
		return "cause: " + strings.ToLower(c.Cause.Name)
	}
	if label, _ := c.Labelled(); label.Wrong == UnverifiedDone || label.Wrong == OverEngineering {
		return "label"
	}
	said := slices.DeleteFunc(words(c.Text), func(word string) bool {
		return strings.Contains(" a an the this that these those it here too also again please always you your we our ", " "+word+" ")
	})
	if len(said) == 0 || c.Source == Closed { // nobody said why
		return "folder: " + Area(c.Path)
	}
	slices.Sort(said)
	return "words: " + strings.Join(slices.Compact(said), " ")
}

type commonHabit struct {
	label  Label
	phrase *regexp.Regexp
}

var commonHabits = sync.OnceValue(func() []commonHabit {
	const checks = `(tests?|specs?|test suite|linter|lint|build|type ?checks?)`
	return []commonHabit{
		{Label{UnverifiedDone, Verification}, regexp.MustCompile(`\b((re)?run(ning)?|ran) (\w+ ){0,3}` + checks + `\b|\b` + checks +
			` (is |are )?(still )?(fail|red\b|broken)|\b(didn t|did not|never|did you|without) (even |actually )?(test|verif)`)},
		{Label{OverEngineering, Instruction}, regexp.MustCompile(`\b(over ?(engineer|complicat|kill)|too (complex|complicated)|keep it simple)`)},
		{Label{WrongArea, Instruction}, regexp.MustCompile(`\b((don t|do not|never) (touch|edit|modify)|out of scope|unrelated (change|file))`)},
		{Label{BrokenConvention, Instruction}, regexp.MustCompile(`\b(conventions?|style guide|house style|we (always|never|don t|do not) use)\b`)},
	}
})

// forbidsARun matches the start of a clause such as "don't run the tests", which asks for the opposite of checking.
var forbidsARun = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)((^|[.,;:!\n]|\b(please|and|but|so|just|no)\b)\s*(don\W?t|do not|never|stop)|\b(no need to|(don\W?t|do not) (need|have) to)) (re-?)?run(ning)?\b`)
})

// byCommonHabit labels the few corrections whose words leave little doubt, and no others.
func byCommonHabit(text string) Label {
	said := strings.Join(words(forbidsARun().ReplaceAllString(text, " ")), " ")
	for _, habit := range commonHabits() {
		if habit.phrase.MatchString(said) {
			return habit.label
		}
	}
	return Label{}
}
