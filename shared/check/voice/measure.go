package voice

import (
	"math"
	"slices"
	"unicode"
	"unicode/utf8"
)

// measure is a figure for a whole text, which has at least one sentence.
type measure func(text) float64

func measures() map[string]measure {
	return map[string]measure{
		"sentence-spread":  sentenceSpread,
		"word-length":      wordLength,
		"longest-sentence": longestSentence,
		"variety":          variety,
		"comma-sentences":  commaSentences,
		"slips":            lowerCaseStarts,
	}
}

// fullSentences is how many sentences it takes to trust a measure.
const fullSentences = 4

// strength scales the rule's measure of a text, from 0 at r.from to 1 at r.to.
func (r rule) strength(t text) float64 {
	if len(t.sentences) < 2 {
		return 0
	}
	trust := min(float64(len(t.sentences))/fullSentences, 1)
	return trust * min(max((r.measure(t)-r.from)/(r.to-r.from), 0), 1)
}

// sentenceSpread is the standard deviation of the sentences' lengths, over their mean.
func sentenceSpread(t text) float64 {
	mean, sum := float64(t.words)/float64(len(t.sentences)), 0.0
	for _, s := range t.sentences {
		off := float64(s.words) - mean
		sum += off * off
	}
	return math.Sqrt(sum/float64(len(t.sentences)-1)) / mean
}

// window is how many sentences are compared at once, so that a measure means the same in a long text.
const window = 8

// longestSentence is the mean, over windows of sentences, of the words in the longest sentence.
func longestSentence(t text) float64 {
	sum := 0
	for part := range slices.Chunk(t.sentences, window) {
		sum += len(part) * slices.MaxFunc(part, func(a, b sentence) int { return a.words - b.words }).words
	}
	return float64(sum) / float64(len(t.sentences))
}

// commaSentences is the share of sentences that have a comma.
func commaSentences(t text) float64 {
	n := 0
	for _, s := range t.sentences {
		if slices.ContainsFunc(s.tokens, func(t token) bool { return t.Key == "," }) {
			n++
		}
	}
	return float64(n) / float64(len(t.sentences))
}

// wordLength is the mean number of letters in a word.
func wordLength(t text) float64 {
	letters := 0
	for word := range t.eachWord {
		letters += utf8.RuneCountInString(word)
	}
	return float64(letters) / float64(t.words)
}

// repeatDistance is how many words back a repeat is looked for.
const repeatDistance = 25

// variety is the share of words that repeat none of those just before them.
func variety(t text) float64 {
	seen, at, fresh := map[string]int{}, 0, 0
	for word := range t.eachWord {
		if last, ok := seen[word]; !ok || at-last > repeatDistance {
			fresh++
		}
		seen[word] = at
		at++
	}
	return float64(fresh) / float64(t.words)
}

func (t text) eachWord(yield func(string) bool) {
	for _, s := range t.sentences {
		for _, token := range s.tokens {
			if token.Word && !yield(token.Key) {
				return
			}
		}
	}
}

// lowerCaseStarts is the share of sentences that open in lower case.
func lowerCaseStarts(t text) float64 {
	n := 0
	for _, s := range t.sentences {
		if first, _ := utf8.DecodeRuneInString(s.block[s.tokens[0].From:]); unicode.IsLower(first) {
			n++
		}
	}
	return float64(n) / float64(len(t.sentences))
}
