package correction

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Wrong is what went wrong.
type Wrong string

// What can go wrong.
const (
	MissedRequirement Wrong = "missed requirement"
	BrokenConvention  Wrong = "broken convention"
	WrongApproach     Wrong = "wrong approach"
	UnverifiedDone    Wrong = "unverified done"
	WrongArea         Wrong = "wrong area"
	OverEngineering   Wrong = "over-engineering"
	MissingKnowledge  Wrong = "missing domain knowledge"
	Environment       Wrong = "environment"
	OtherWrong        Wrong = "other"
)

// Prevention is what would keep it from happening again.
type Prevention string

// What can prevent it.
const (
	Instruction   Prevention = "instruction"
	Skill         Prevention = "skill"
	Verification  Prevention = "verification step"
	ToolAccess    Prevention = "tool access"
	ClearerTicket Prevention = "clearer ticket"
	StrongerModel Prevention = "stronger model"
	Nothing       Prevention = "nothing"
)

// wrongs lists what can go wrong.
func wrongs() []Wrong {
	return []Wrong{MissedRequirement, BrokenConvention, WrongApproach, UnverifiedDone, WrongArea, OverEngineering, MissingKnowledge, Environment, OtherWrong}
}

// preventions lists what can prevent it.
func preventions() []Prevention {
	return []Prevention{Instruction, Skill, Verification, ToolAccess, ClearerTicket, StrongerModel, Nothing}
}

// Label says what a correction teaches.
type Label struct {
	Wrong      Wrong      `json:"went_wrong,omitempty"`
	Prevention Prevention `json:"prevention,omitempty"`
}

// Whole reports whether both halves are known.
func (l Label) Whole() bool { return l.Wrong != "" && l.Prevention != "" }

// Or fills the halves that l lacks from another label.
func (l Label) Or(other Label) Label {
	return Label{cmp.Or(l.Wrong, other.Wrong), cmp.Or(l.Prevention, other.Prevention)}
}

// ParseLabel reads a label in any case, with spaces, hyphens or underscores. Either half may be empty.
func ParseLabel(wrong, prevention string) (Label, error) {
	w, wrongErr := parse("went_wrong", wrong, wrongs())
	p, preventionErr := parse("prevention", prevention, preventions())
	return Label{w, p}, cmp.Or(wrongErr, preventionErr)
}

func parse[T ~string](field, text string, known []T) (T, error) {
	if strings.TrimSpace(text) == "" {
		return "", nil
	}
	names := make([]string, len(known))
	for i, name := range known {
		if names[i] = string(name); strings.Join(words(names[i]), "") == strings.Join(words(text), "") {
			return name, nil
		}
	}
	return "", fmt.Errorf("%s cannot be %.40q; leave it out, or use one of: %s", field, text, strings.Join(names, ", "))
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
}

// byRule labels the reason for a No. Most say that the owner knew something which the agent did not.
func byRule(reason string) Label {
	said := " " + strings.Join(words(reason), " ")
	says := func(starts ...string) bool {
		return slices.ContainsFunc(starts, func(start string) bool { return strings.Contains(said, " "+start) })
	}
	switch {
	case says("generated", "vendor", "third party", "out of scope", "not our code", "fixture", "deprecated"):
		return Label{WrongArea, Instruction}
	case says("false positive", "false alarm", "not true", "already handled", "already checked", "misread"):
		return Label{UnverifiedDone, Verification}
	case says("convention", "house style", "our style", "style guide"):
		return Label{BrokenConvention, Instruction}
	case says("overkill", "not worth", "too minor", "nitpick", "premature", "over engineer"):
		return Label{OverEngineering, Instruction}
	}
	return Label{MissingKnowledge, Instruction}
}
