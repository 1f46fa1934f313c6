package similarity

import (
	_ "embed"
	"iter"
	"strings"
	"sync"

	"github.com/kljensen/snowball/english"
)

var (
	//go:embed words/filler.txt
	fillerList string
	//go:embed words/synonyms.txt
	synonymList string
	//go:embed words/kinds.txt
	kindList string
)

// A phrase is two stems in a row, or an empty string and one stem.
type phrase [2]string

// lexicon is all that the package knows of English. Nothing in it is learned from the findings in an index,
// so a pair scores the same whatever else is known.
type lexicon struct {
	filler   map[string]bool
	synonyms map[string]string
	kinds    map[phrase]string
}

var loadLexicon = sync.OnceValue(func() *lexicon {
	l := &lexicon{filler: map[string]bool{}, synonyms: map[string]string{}, kinds: map[phrase]string{}}
	for words := range rows(fillerList) {
		for _, w := range words {
			l.filler[english.Stem(w, true)] = true
		}
	}
	for words := range rows(synonymList) {
		for _, w := range words {
			l.synonyms[english.Stem(w, true)] = english.Stem(words[0], true)
		}
	}
	for words := range rows(kindList) {
		kind := strings.TrimSuffix(words[0], ":")
		for _, w := range words[1:] {
			if first, second, pair := strings.Cut(w, "_"); pair {
				l.kinds[phrase{l.look(first).stem, l.look(second).stem}] = kind
			} else {
				l.kinds[phrase{"", l.look(w).stem}] = kind
			}
		}
	}
	return l
})

// rows yields the words on each line of a list, comments aside.
func rows(list string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for line := range strings.Lines(list) {
			if words := strings.Fields(line); len(words) > 0 && words[0] != "#" && !yield(words) {
				return
			}
		}
	}
}

// sense is what a word contributes to a text.
type sense struct {
	stem    string // shared by the word's inflections and synonyms
	idle    bool   // says nothing of the subject
	skipped bool   // may stand inside a phrase, as "the" does in "drops the error"
	listed  bool   // has synonyms, or signals a kind of defect
}

// look takes a word in lower case.
func (l *lexicon) look(word string) sense {
	stem := english.Stem(word, true)
	stop := english.IsStopWord(word)
	s := sense{stem: stem, skipped: stop, idle: stop || l.filler[stem] || len(word) == 1 && !isNumber(word)}
	switch word {
	case "no", "not", "off", "out", "up":
		s.skipped = false
	}
	if first, ok := l.synonyms[stem]; ok {
		s.stem, s.listed = first, true
	}
	s.listed = s.listed || l.kinds[phrase{"", s.stem}] != ""
	return s
}
