package words

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
)

// These limits keep matching linear in the length of the text.
const (
	maxGap   = 4
	maxSteps = 8
)

// Set is a set of token keys.
type Set map[string]bool

// Phrases is a list of phrases, each with a label. The zero value is empty and ready to use.
//
// A phrase has a space between every two tokens, and this notation:
//
//	a/b     either word                    a?      may be left out
//	leak+   also leaks, leaked, leaking    @name   any word of that class
//	delv*   a word with this start         *ing    a word with this ending
//	*       any word                       #       a word that starts with a digit
//	~       one to four words              ~?      up to four words
//	^ a     only at the start              a $     only at the end or before a comma
type Phrases[L any] struct {
	// Classes are the sets that "@name" refers to. Define one before adding a phrase that uses it.
	Classes map[string]Set
	// Unskippable are the words that "~" does not pass over.
	Unskippable Set

	byFirstWord map[string][]phrase[L]
	wild        []phrase[L] // those that start with a wildcard
}

type phrase[L any] struct {
	label   L
	atStart bool
	steps   []step
}

// A step is one position of a phrase.
type step struct {
	words              Set
	wildcards          []string
	optional, gap, end bool
}

// Add adds the phrases in list, which are separated by "|".
func (p *Phrases[L]) Add(label L, list string) error {
	if p.byFirstWord == nil {
		p.byFirstWord = map[string][]phrase[L]{}
	}
	for source := range strings.SplitSeq(list, "|") {
		source, atStart := strings.CutPrefix(strings.TrimSpace(source), "^")
		added := phrase[L]{label: label, atStart: atStart}
		for field := range strings.FieldsSeq(source) {
			added.steps = append(added.steps, p.parseStep(field))
		}
		if len(added.steps) == 0 || len(added.steps) > maxSteps {
			return fmt.Errorf("each phrase between bars needs from 1 to %d words", maxSteps)
		}
		first := added.steps[0]
		if first.gap || first.optional || len(first.wildcards) > 0 {
			p.wild = append(p.wild, added)
			continue
		}
		for word := range first.words {
			p.byFirstWord[word] = append(p.byFirstWord[word], added)
		}
	}
	return nil
}

func (p *Phrases[L]) parseStep(field string) (s step) {
	if field != "?" && !strings.HasSuffix(field, "/?") { // there it is the question mark itself
		field, s.optional = strings.CutSuffix(field, "?")
	}
	s.gap, s.end, s.words = field == "~", field == "$", p.Expand(field)
	for choice := range strings.SplitSeq(field, "/") {
		if choice == "#" || strings.Contains(choice, "*") {
			s.wildcards = append(s.wildcards, choice)
		}
	}
	return s
}

// Expand returns the words that a choice such as "leak+/@be" stands for. The caller must not change the result.
func (p *Phrases[L]) Expand(choices string) Set {
	if class, ok := p.Classes[choices]; ok {
		return class
	}
	set := Set{}
	for choice := range strings.SplitSeq(choices, "/") {
		if class, ok := p.Classes[choice]; ok {
			maps.Copy(set, class)
			continue
		}
		for _, form := range inflect(choice) {
			set[form] = true
		}
	}
	return set
}

// inflect spells out "word+". It also makes forms that English lacks, which match nothing.
func inflect(word string) []string {
	stem, ok := strings.CutSuffix(word, "+")
	if !ok || stem == "" {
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

// At yields the label and the end of each phrase that matches keys from position at, in the order in which they
// were added, wildcards last. The caller says whether that position counts as a start for "^".
func (p *Phrases[L]) At(keys []string, at int, isStart bool) iter.Seq2[L, int] {
	return func(yield func(L, int) bool) {
		for _, candidates := range [][]phrase[L]{p.byFirstWord[keys[at]], p.wild} {
			for _, c := range candidates {
				if c.atStart && !isStart {
					continue
				}
				if end := p.match(c.steps, keys, at); end > at && !yield(c.label, end) {
					return
				}
			}
		}
	}
}

// match returns where steps end when they are matched from position at, or -1.
func (p *Phrases[L]) match(steps []step, keys []string, at int) int {
	if len(steps) == 0 {
		return at
	}
	s, rest := steps[0], steps[1:]
	switch {
	case s.gap:
		return p.matchGap(s, rest, keys, at)
	case s.end && (at == len(keys) || keys[at] == ","):
		return at
	case at < len(keys) && s.accepts(keys[at]):
		if end := p.match(rest, keys, at+1); end >= 0 {
			return end
		}
	}
	if s.optional {
		return p.match(rest, keys, at)
	}
	return -1
}

// matchGap skips as few words as it can.
func (p *Phrases[L]) matchGap(gap step, rest []step, keys []string, at int) int {
	for i := at; i <= at+maxGap; i++ {
		if i > at || gap.optional {
			if end := p.match(rest, keys, i); end >= 0 {
				return end
			}
		}
		if i == len(keys) || p.Unskippable[keys[i]] || !isWord(keys[i]) && keys[i] != "-" {
			break
		}
	}
	return -1
}

func (s step) accepts(key string) bool {
	return s.words[key] || slices.ContainsFunc(s.wildcards, func(wildcard string) bool {
		if ending, ok := strings.CutPrefix(wildcard, "*"); ok {
			// Three letters must come before the ending, so that "king" does not match "*ing".
			return isWord(key) && (ending == "" || len(key) > len(ending)+2 && strings.HasSuffix(key, ending))
		}
		if start, ok := strings.CutSuffix(wildcard, "*"); ok {
			return strings.HasPrefix(key, start)
		}
		return wildcard == "#" && key >= "0" && key[0] <= '9'
	})
}

func isWord(key string) bool { return strings.ContainsFunc(key, InWord) }
