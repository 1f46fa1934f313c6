package main

import (
	"math"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/check/nonfinding"
)

const (
	rounds, pace = 600, 0.5
	momentum     = 0.95
	ridge        = 3 // against the sum of the texts' losses
	// A word must be used in this many sources, so that none is learned for where it comes from.
	fewestSources = 20
)

// ignored words tell who wrote a text, not what it asserts: articles, which terse reports leave out, and the jargon of shared templates.
var ignored = strings.Fields("a an the phase phases plan plans planning roadmap milestone wave summary truths must-have must-haves artifact artifacts task tasks goal criteria")

// side is the sign that a weight must have, or 0 for either: whatever the sample suggests, a doubt never clears a text.
func side(name string) float64 {
	switch _, count, _ := strings.Cut(name, ":"); count {
	case "", "presumption", "heading":
		return 0
	case "hedges", "negations", "troubles", "symptoms", "objects", "remarks", "only-doubts", "bare-statement", "opens-with-code":
		return -1
	}
	return 1
}

// vocabulary numbers the clues that get a weight.
func vocabulary(texts []text) map[string]int {
	sources, index := map[string]map[string]bool{}, map[string]int{}
	for _, t := range texts {
		for _, c := range t.clues {
			if sources[c.Name] == nil {
				sources[c.Name] = map[string]bool{}
			}
			sources[c.Name][t.source] = true
			general := !c.IsWord() || len(sources[c.Name]) >= fewestSources && !slices.Contains(ignored, c.Name)
			if _, known := index[c.Name]; general && !known {
				index[c.Name] = len(index)
			}
		}
	}
	return index
}

// A row is a text with its clues numbered. Its label is 1 for a non-finding.
type row struct {
	columns   []int
	strengths []float64
	label     float64
}

func fit(texts []text) map[string]float64 {
	index := vocabulary(texts)
	rows := make([]row, len(texts))
	for i, t := range texts {
		if !t.isFinding {
			rows[i].label = 1
		}
		for _, c := range t.clues {
			if column, ok := index[c.Name]; ok {
				rows[i].columns, rows[i].strengths = append(rows[i].columns, column), append(rows[i].strengths, c.Strength)
			}
		}
	}
	weights, speed := make([]float64, len(index)), make([]float64, len(index))
	sides := make([]float64, len(index))
	for name, column := range index {
		sides[column] = side(name)
	}
	for range rounds {
		for i, slope := range gradient(weights, rows) {
			if i != index[nonfinding.Presumption] {
				slope += ridge * weights[i]
			}
			speed[i] = momentum*speed[i] - pace*slope/float64(len(rows))
			if weights[i] += speed[i]; weights[i]*sides[i] < 0 {
				weights[i], speed[i] = 0, 0
			}
		}
	}
	named := map[string]float64{}
	for name, column := range index {
		named[name] = weights[column]
	}
	return named
}

func gradient(weights []float64, rows []row) []float64 {
	slopes := make([]float64, len(weights))
	for _, r := range rows {
		odds := 0.0
		for i, column := range r.columns {
			odds += weights[column] * r.strengths[i]
		}
		miss := 1/(1+math.Exp(-odds)) - r.label
		for i, column := range r.columns {
			slopes[column] += miss * r.strengths[i]
		}
	}
	return slopes
}
