package similarity

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/kljensen/snowball/english"

	"github.com/saturday/saturday/shared/check/words"
)

var (
	//go:embed words/filler.txt
	fillerList string
	//go:embed words/synonyms.txt
	synonymList string
	//go:embed words/kinds.txt
	kindList string
)

// lexicon is all that the package knows of English. Nothing in it is learned from the findings in an index,
// so a pair scores the same whatever else is known.
type lexicon struct {
	filler   map[string]bool
	synonyms map[string]string
	kinds    words.Phrases[string] // of stems, labelled with the kind of defect that they signal
}

var loadLexicon = sync.OnceValue(func() *lexicon {
	l := &lexicon{filler: map[string]bool{}, synonyms: map[string]string{}}
	for line := range words.Lines(fillerList) {
		for w := range strings.FieldsSeq(line) {
			l.filler[english.Stem(w, true)] = true
		}
	}
	for line := range words.Lines(synonymList) {
		synonyms := strings.Fields(line)
		for _, w := range synonyms {
			l.synonyms[english.Stem(w, true)] = english.Stem(synonyms[0], true)
		}
	}
	for line := range words.Lines(kindList) {
		kind, phrases, _ := strings.Cut(line, ":")
		stems := strings.Fields(phrases)
		for i, w := range stems {
			stems[i] = l.look(w).stem
		}
		if err := l.kinds.Add(kind, strings.Join(stems, " ")); err != nil {
			panic(err) // the list is embedded, and every test loads it
		}
	}
	return l
})

// sense is what a word contributes to a text.
type sense struct {
	stem    string // shared by the word's inflections and synonyms
	filler  bool   // says nothing of the subject
	skipped bool   // may stand inside a phrase, as "the" does in "drops the error"
	listed  bool   // has synonyms, or signals a kind of defect
}

// look takes a word in lower case.
func (l *lexicon) look(word string) sense {
	stem := english.Stem(word, true)
	stop := english.IsStopWord(word)
	s := sense{stem: stem, skipped: stop, filler: stop || l.filler[stem] || len(word) == 1 && !isNumber(word)}
	switch word {
	case "no", "not", "off", "out", "up":
		s.skipped = false
	}
	if first, ok := l.synonyms[stem]; ok {
		s.stem, s.listed = first, true
	}
	for range l.kinds.At([]string{s.stem}, 0, false) {
		s.listed = true
	}
	return s
}
