// Package voice scores prose for the habits of machine writing, and finds what an owner has banned.
// It judges style alone. No score can tell who wrote a text.
package voice

import (
	"cmp"
	"math"
	"slices"
)

// Report is the score of a text, with the places that raised it or broke a ban.
type Report struct {
	// Score runs from 0, plain, to 100.
	Score float64 `json:"score"`
	Words int     `json:"words"`
	Hits  []Hit   `json:"hits"`
}

// Hit is one thing to fix.
type Hit struct {
	Line   int    `json:"line"`
	Rule   string `json:"rule"`
	Text   string `json:"text,omitempty"` // empty for a habit of the whole text
	Reason string `json:"reason"`
	Ban    bool   `json:"ban,omitempty"`
}

// Banned reports whether the text holds anything that the overlay bans.
func (r Report) Banned() bool { return slices.ContainsFunc(r.Hits, func(h Hit) bool { return h.Ban }) }

// Passes reports whether the text is free of bans and scores no more than limit.
func (r Report) Passes(limit float64) bool { return !r.Banned() && r.Score <= limit }

// fullWords is the length below which a score is scaled down, since a few words show no habit.
const fullWords = 40

// Check scores prose and looks for the overlay's bans.
func (r *Rules) Check(prose Prose, overlay Overlay) Report {
	t := split(prose)
	signals, hits := r.read(t)
	odds := r.Bias
	for _, s := range signals {
		odds += s.Weight * s.Strength
	}
	score := min(float64(t.words)/fullWords, 1) * 100 / (1 + math.Exp(-odds))
	hits = append(overlay.hits(prose), hits...)
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(a.Line, b.Line) })
	return Report{Score: math.Round(score*10) / 10, Words: t.words, Hits: hits}
}

// Signal is how strongly a text shows one rule. The score's log-odds are the bias plus each weight times its strength.
type Signal struct {
	Rule             string
	Weight, Strength float64
}

// Signals explains a score, rule by rule.
func (r *Rules) Signals(prose Prose) []Signal {
	signals, _ := r.read(split(prose))
	return signals
}

// reportedStrength is the strength from which a measure of the whole text is worth a hit.
const reportedStrength = 0.75

func (r *Rules) read(t text) (signals []Signal, hits []Hit) {
	counts := make([]int, len(r.rules))
	for _, s := range t.sentences {
		r.findPhrases(s, func(i int, found []token) {
			counts[i]++
			if rule := r.rules[i]; rule.why != "" {
				hits = append(hits, Hit{Line: found[0].line, Rule: rule.name, Text: s.quote(found), Reason: rule.why})
			}
		})
	}
	for i, rule := range r.rules {
		strength := rate(counts[i], t.words)
		if rule.measure != nil {
			strength = rule.strength(t)
			if strength >= reportedStrength && rule.why != "" {
				hits = append(hits, Hit{Line: t.sentences[0].tokens[0].line, Rule: rule.name, Reason: rule.why})
			}
		}
		signals = append(signals, Signal{rule.name, rule.weight, strength})
	}
	return signals, hits
}

// findPhrases reports each match in a sentence. The matches of one rule do not overlap.
func (r *Rules) findPhrases(s sentence, report func(rule int, found []token)) {
	keys, matchedUpTo := s.keys(), map[int]int{}
	firstWord := slices.IndexFunc(s.tokens, func(t token) bool { return t.Word })
	for at := range keys {
		for rule, end := range r.phrases.At(keys, at, at == firstWord) {
			if at >= matchedUpTo[rule] {
				matchedUpTo[rule] = end
				report(rule, s.tokens[at:end])
			}
		}
	}
}

// rate grows ever more slowly with the matches in a hundred words, so that no one habit decides a score.
// The added words keep one match in a short text from looking like a habit.
func rate(matches, words int) float64 { return math.Log1p(100 * float64(matches) / float64(words+50)) }
