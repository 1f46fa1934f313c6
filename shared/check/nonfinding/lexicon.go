package nonfinding

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/saturday/saturday/shared/check/words"
)

// A role is the part a phrase plays in a clause. Each is a section of a word list, and is explained there.
type role string

const (
	// words/grammar.txt
	idiom       role = "idiom"
	denial      role = "denial"
	negation    role = "negation"
	exclusion   role = "exclusion"
	contrast    role = "contrast"
	condition   role = "condition"
	hearsay     role = "hearsay"
	conjunction role = "conjunction"
	foreign     role = "foreign"

	// words/problems.txt
	fault   role = "fault"
	lapse   role = "lapse"
	symptom role = "symptom"
	trouble role = "trouble"
	doubt   role = "doubt"

	// words/requests.txt
	request    role = "request"
	obligation role = "obligation"

	// words/assurances.txt
	idle      role = "idle"
	dismissal role = "dismissal"
	verdict   role = "verdict"
	praise    role = "praise"
	approval  role = "approval"
	quality   role = "quality"
	support   role = "support"
	guard     role = "guard"
	repair    role = "repair"
	summary   role = "summary"
)

var (
	//go:embed words/grammar.txt
	grammarList string
	//go:embed words/problems.txt
	problemList string
	//go:embed words/requests.txt
	requestList string
	//go:embed words/assurances.txt
	assuranceList string
)

// lexicon holds the phrases of all four lists, each labelled with its role.
type lexicon struct{ words.Phrases[role] }

var english = sync.OnceValue(func() *lexicon {
	l := &lexicon{words.Phrases[role]{Classes: map[string]words.Set{}, Unskippable: words.Set{}}}
	var section string
	for line := range words.Lines(grammarList + problemList + requestList + assuranceList) {
		switch {
		case line[0] == '[':
			section = strings.Trim(line, "[]")
		case section[0] == '@':
			class := maps.Clone(l.Expand(strings.Join(strings.Fields(line), "/")))
			maps.Copy(class, l.Classes[section])
			l.Classes[section] = class
		default:
			l.add(role(section), line)
		}
	}
	return l
})

func (l *lexicon) add(r role, line string) {
	if err := l.Add(r, line); err != nil {
		panic(err) // the lists are embedded, and every test loads them
	}
	// A gap in another phrase must not hide a word that by itself objects or negates.
	if slices.Contains([]role{fault, symptom, lapse, request, obligation, denial, negation, contrast, condition, hearsay}, r) {
		for phrase := range strings.SplitSeq(line, " | ") {
			if !strings.ContainsAny(phrase, " ^") {
				maps.Copy(l.Unskippable, l.Expand(phrase))
			}
		}
	}
}

// A mark is a run of words in a clause, with its role.
type mark struct {
	role     role
	from, to int
}

func (m mark) isComplaint() bool { return m.role == fault || m.role == symptom || m.role == trouble }

// markAt returns the longest phrase that starts at a position, or else the one word there.
func (l *lexicon) markAt(c clause, at int) mark {
	longest := mark{from: at, to: at}
	if at == len(c) {
		return longest
	}
	isStart := at == 0 || l.is("@opener", c[0]) && (at == 1 || at == 2 && c[1] == ",")
	for r, end := range l.At(c, at, isStart) {
		if end > longest.to {
			longest.role, longest.to = r, end
		}
	}
	if longest.to > at {
		return longest
	}
	if i := strings.LastIndexByte(c[at], '-'); i > 0 && l.is("@assuring", c[at][i+1:]) && !l.is("@undoing", c[at][:i]) {
		return mark{role: support, from: at, to: at + 1}
	}
	return mark{from: at, to: at + 1}
}

func (l *lexicon) is(class, word string) bool { return l.Classes[class][word] }

func (l *lexicon) in(class string) func(string) bool {
	return func(word string) bool { return l.is(class, word) }
}
