package nonfinding

import (
	"maps"
	"math"
	"slices"
	"strings"
)

// maxHeading is the most words that are taken for a heading rather than a statement.
const maxHeading = 4

// A Clue is one thing that is weighed: a word of the text, or what the grammar counted in it.
type Clue struct {
	Name     string
	Strength float64
}

// IsWord tells a word from a count, whose name starts with its place: "all:", "first:" or "last:".
func (c Clue) IsWord() bool { return !strings.Contains(c.Name, ":") }

// Clues is for the program that fits the weights. It also reports whether they decide, or the grammar alone does.
func Clues(text string) (clues []Clue, weighed bool) {
	sentences := english().read(parse(text))
	return gather(sentences), sum(sentences).isOpen() && !onlyAssure(sentences)
}

// gather counts the first and the last sentence apart too, because a finding opens with its claim and ends on the harm or the remedy.
func gather(sentences []tally) []Clue {
	counts, words := map[string]int{}, wordSet{}
	for i, t := range sentences {
		t.count(counts, "all:")
		if i == 0 {
			t.count(counts, "first:")
		}
		if i == len(sentences)-1 {
			t.count(counts, "last:")
		}
		if t.kind == vagueAdvice { // its words are those of a request
			continue
		}
		for _, word := range t.words() {
			words[word] = true
		}
	}

	// Both strengths flatten, so that a long text cannot bury a complaint by its length.
	var clues []Clue
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		clues = append(clues, Clue{name, math.Log2(1 + float64(counts[name]))})
	}
	for _, word := range slices.Sorted(maps.Keys(words)) {
		clues = append(clues, Clue{word, 3 / math.Sqrt(max(16, float64(len(words))))})
	}
	return clues
}

func (t tally) count(counts map[string]int, place string) {
	add := func(name string, n int) {
		if n > 0 {
			counts[place+name] += n
		}
	}
	note := func(name string, holds bool) {
		if holds {
			add(name, 1)
		}
	}
	add("verdicts", t.verdicts)
	add("approvals", t.approvals)
	add("supports", t.supports)
	add("hedges", t.hedges)
	add("negations", t.negations)
	add("troubles", t.troubles)
	add("symptoms", t.symptoms)
	note("objects", t.objection != "")
	note("remarks", t.remark != "")
	note("dismisses", t.dismisses)
	note("heading", !t.isStatement())
	note("opens-with-code", t.clauses[0][0] == codeWord)
	note("bare-statement", t.isStatement() && t.heaviest == 0)
	note("only-doubts", t.heaviest < firm && t.isDoubtful())
	note("assures", t.heaviest >= firm)
	kind, _, _ := strings.Cut(string(t.kind), ":")
	note(strings.ReplaceAll(kind, " ", "-"), t.heaviest >= firm)
}
