package nonfinding

import (
	_ "embed"
	"strings"
	"sync"
)

// A role is the part a phrase plays in a clause. Each is a section of a word list, and is explained there.
type role string

const (
	plain role = "plain"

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

type lexicon struct {
	phrases map[string][]phrase // by first word
	classes map[string]wordSet
	weighty wordSet
}

var english = sync.OnceValue(func() *lexicon {
	l := &lexicon{phrases: map[string][]phrase{}, classes: map[string]wordSet{}, weighty: wordSet{}}
	for _, list := range []string{grammarList, problemList, requestList, assuranceList} {
		l.load(list)
	}
	return l
})

func (l *lexicon) load(list string) {
	var section string
	for line := range strings.Lines(list) {
		line = strings.TrimSpace(line)
		switch {
		case line == "" || line[0] == '#':
		case line[0] == '[':
			section = strings.Trim(line, "[]")
		case section[0] == '@':
			l.addToClass(section, line)
		default:
			for entry := range strings.SplitSeq(line, ",") {
				l.add(parsePhrase(entry, role(section), l.classes))
			}
		}
	}
}

func (l *lexicon) addToClass(name, line string) {
	if l.classes[name] == nil {
		l.classes[name] = wordSet{}
	}
	for word := range expand(strings.Join(strings.Fields(line), "|"), l.classes) {
		l.classes[name][word] = true
	}
}

func (l *lexicon) add(p phrase) {
	for word := range p.slots[0].words {
		l.phrases[word] = append(l.phrases[word], p)
		switch p.role {
		case fault, symptom, lapse, request, obligation, denial, negation, contrast, condition, hearsay:
			if len(p.slots) == 1 && !p.opening {
				l.weighty[word] = true
			}
		}
	}
}

// A mark is a stretch of a clause with its role.
type mark struct {
	role     role
	from, to int
}

func (m mark) isComplaint() bool { return m.role == fault || m.role == symptom || m.role == trouble }

// markAt gives the role of the words that start at a position.
func (l *lexicon) markAt(c clause, at int) mark {
	if at == len(c) {
		return mark{role: plain, from: at, to: at}
	}
	if p, end := l.longest(c, at); end > at {
		return mark{role: p.role, from: at, to: end}
	}
	if i := strings.LastIndexByte(c[at], '-'); i > 0 && l.is("@assuring", c[at][i+1:]) && !l.is("@undoing", c[at][:i]) {
		return mark{role: support, from: at, to: at + 1}
	}
	return mark{role: plain, from: at, to: at + 1}
}

// longest finds the longest phrase that starts at a position. Of two as long, the one listed first wins.
func (l *lexicon) longest(c clause, at int) (best phrase, to int) {
	opens := at == 0 || at == 1 && l.is("@opener", c[0]) || at == 2 && c[1] == "," && l.is("@opener", c[0])
	for _, p := range l.phrases[c[at]] {
		if p.opening && !opens {
			continue
		}
		if end := match(p.slots, c, at, l.weighty); end > to {
			best, to = p, end
		}
	}
	return best, to
}

func (l *lexicon) is(class, word string) bool { return l.classes[class][word] }

func (l *lexicon) in(class string) func(string) bool {
	return func(word string) bool { return l.is(class, word) }
}
