package nonfinding

import (
	"slices"
	"strings"
)

// isQuestion finds a question that lacks its mark: "is the retry still needed".
func (l *lexicon) isQuestion(c clause) bool {
	return len(c) > 2 && l.is("@asking", c[0]) && (l.is("@subject", c[1]) || l.is("@asking", c[1]))
}

// hasCommand reports whether a clause holds a command, at its start or after a comma.
func (l *lexicon) hasCommand(c clause) bool {
	for i := 1; i < len(c)-2; i++ {
		listed := l.is("@command", c[i+1]) || l.is("@verb-or-noun", c[i+1])
		if c[i] == "," && (listed && l.is("@article", c[i+2]) || l.is("@softener", c[i+1]) && l.is("@command", c[i+2])) {
			return true
		}
	}
	return l.isCommand(c)
}

// isCommand reports whether a clause opens with a verb in the imperative.
func (l *lexicon) isCommand(c clause) bool {
	for len(c) > 0 && (c[0] == "," || l.is("@opener", c[0])) {
		c = c[1:]
	}
	if len(c) < 2 || l.is("@auxiliary", c[1]) {
		return false
	}
	verb, next := c[0], c[1]
	if m := l.markAt(c, 0); m.to > 1 && !m.isComplaint() {
		return false
	}
	switch {
	case l.is("@command", verb):
		return next != ","
	case l.is("@verb-or-noun", verb):
		return next == codeWord || l.is("@object", next)
	}
	// Any other bare word before "the" is a verb too, which spares the lists from being complete.
	inflected := slices.ContainsFunc([]string{"s", "ed", "ing", "ly"}, func(s string) bool { return strings.HasSuffix(verb, s) })
	return l.is("@article", next) && !inflected && !l.is("@not-a-command", verb)
}

// isVague reports whether a sentence is advice that would fit any project:
// it names a virtue such as tests or readability, and no word of it points at anything.
func (l *lexicon) isVague(s sentence) bool {
	words := s.words()
	specific := func(w string) bool { return w != "," && !l.is("@generic", w) }
	return slices.ContainsFunc(words, l.in("@advice")) && slices.ContainsFunc(words, l.in("@virtue")) && !slices.ContainsFunc(words, specific)
}
