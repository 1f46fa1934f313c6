package voice

import (
	"math"
	"unicode/utf8"
)

// measure is a figure for a whole text, which has at least one sentence.
type measure func(text) float64

func measures() map[string]measure {
	return map[string]measure{
		"sentence-spread": sentenceSpread,
		"word-length":     wordLength,
	}
}

// fullSentences is how many sentences it takes to trust a measure.
const fullSentences = 4

// gauge places a text between the rule's from, 0, and its to, 1.
func (r rule) gauge(t text) float64 {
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

// wordLength is the mean number of letters in a word.
func wordLength(t text) float64 {
	letters := 0
	for _, s := range t.sentences {
		for _, token := range s.tokens {
			if token.word {
				letters += utf8.RuneCountInString(token.key)
			}
		}
	}
	return float64(letters) / float64(t.words)
}
