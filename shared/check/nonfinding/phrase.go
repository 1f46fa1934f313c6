package nonfinding

import "strings"

// maxGap is how many words ".." may skip. Being bounded, it keeps matching linear.
const maxGap = 4

type wordSet map[string]bool

// A slot is one position of a phrase: a choice of words, a gap, or the end of the clause.
type slot struct {
	words    wordSet
	optional bool
	gap, end bool
}

// A phrase is one entry of a word list. words/grammar.txt explains the notation.
type phrase struct {
	role    role
	opening bool // matches only where a clause opens
	slots   []slot
}

func parsePhrase(entry string, r role, classes map[string]wordSet) phrase {
	entry, opening := strings.CutPrefix(strings.TrimSpace(entry), "^")
	p := phrase{role: r, opening: opening}
	for field := range strings.FieldsSeq(entry) {
		field, optional := strings.CutSuffix(field, "?")
		p.slots = append(p.slots, slot{words: expand(field, classes), optional: optional, gap: field == "..", end: field == "$"})
	}
	return p
}

// expand lists the words that a choice such as "leak+|@be" stands for.
func expand(choice string, classes map[string]wordSet) wordSet {
	if class, ok := classes[choice]; ok {
		return class
	}
	set := wordSet{}
	for word := range strings.SplitSeq(choice, "|") {
		if class, ok := classes[word]; ok {
			for member := range class {
				set[member] = true
			}
			continue
		}
		for _, form := range inflect(word) {
			set[form] = true
		}
	}
	return set
}

// inflect spells out "word+". It also makes forms that English lacks, which match nothing.
func inflect(word string) []string {
	stem, ok := strings.CutSuffix(word, "+")
	if !ok {
		return []string{word}
	}
	short, last := stem[:len(stem)-1], stem[len(stem)-1:]
	switch last {
	case "e":
		return []string{stem, stem + "s", stem + "d", short + "ing"}
	case "y":
		return []string{stem, stem + "s", stem + "ed", stem + "ing", short + "ies", short + "ied"}
	}
	return []string{stem, stem + "s", stem + "es", stem + "ed", stem + "ing", stem + last + "ed", stem + last + "ing"}
}

// match returns where slots end when laid on c from position at, or -1.
// A gap never skips one of the weighty words, so no phrase can hide a fault or a negation.
func match(slots []slot, c clause, at int, weighty wordSet) int {
	if len(slots) == 0 {
		return at
	}
	s, rest := slots[0], slots[1:]
	switch {
	case s.end:
		if at == len(c) || c[at] == "," {
			return at
		}
		return -1
	case s.gap:
		return matchAfterGap(rest, c, at, weighty)
	case at < len(c) && s.words[c[at]]:
		if end := match(rest, c, at+1, weighty); end >= 0 {
			return end
		}
	}
	if s.optional {
		return match(rest, c, at, weighty)
	}
	return -1
}

func matchAfterGap(slots []slot, c clause, at int, weighty wordSet) int {
	for i := at; i <= at+maxGap; i++ {
		if end := match(slots, c, i, weighty); end >= 0 {
			return end
		}
		if i == len(c) || c[i] == "," || weighty[c[i]] {
			break
		}
	}
	return -1
}
