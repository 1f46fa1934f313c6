package nonfinding

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// maxPlain is the most words in a sentence that is taken at face value.
const maxPlain = 14

//go:embed weights.txt
var weightList string

// weights gives each clue's share of the log-odds that a text leaves nothing to act on.
var weights = sync.OnceValue(func() map[string]float64 {
	all := map[string]float64{}
	for line := range strings.Lines(weightList) {
		var name string
		var weight float64
		if _, err := fmt.Sscan(line, &weight, &name); err == nil { // else a comment
			all[name] = weight
		}
	}
	return all
})

// Presumption names the weight that every text starts with: it is a finding until it shows otherwise.
const Presumption = "all:presumption"

// onlyAssure finds the plain cases, which need no weighing: every sentence is short, assures, and casts no doubt.
func onlyAssure(sentences []tally) bool {
	return !slices.ContainsFunc(sentences, func(t tally) bool {
		return t.heaviest < firm || t.hedges > 1 || t.isDoubtful() || len(t.words()) > maxPlain
	})
}

func isCleared(sentences []tally) bool {
	score := weights()[Presumption]
	for _, c := range gather(sentences) {
		score += weights()[c.Name] * c.Strength
	}
	return score > 0
}
