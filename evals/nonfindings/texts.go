package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/check/nonfinding"
)

type text struct {
	source    string
	isFinding bool
	clues     []nonfinding.Clue
	settled   float64 // an infinite score, where the grammar decides alone
}

func newText(words, source string, isFinding bool) text {
	clues, weighed := nonfinding.Clues(words)
	t := text{source: source, isFinding: isFinding, clues: append(clues, nonfinding.Clue{Name: nonfinding.Presumption, Strength: 1})}
	switch kept, _ := nonfinding.Judge(words); {
	case weighed:
	case kept:
		t.settled = math.Inf(-1)
	default:
		t.settled = math.Inf(1)
	}
	return t
}

// readExamples gives the texts that the package's tests insist on. They are short and plain, as few collected ones are.
func readExamples(dir string) (texts []text, err error) {
	for _, name := range []string{"findings.txt", "non-findings.txt"} {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(data)) {
			if !strings.ContainsAny(line[:1], "#[\r\n") {
				texts = append(texts, newText(line, dir, name == "findings.txt"))
			}
		}
	}
	return texts, nil
}

func read(r io.Reader) (texts []text, err error) {
	for lines := json.NewDecoder(r); lines.More(); {
		var line struct{ Text, Label, Source string }
		if err := lines.Decode(&line); err != nil {
			return nil, fmt.Errorf("text %d: %w", len(texts)+1, err)
		}
		if line.Source == "" || line.Label != "finding" && line.Label != "non-finding" {
			return nil, fmt.Errorf("text %d needs a source, and the label finding or non-finding", len(texts)+1)
		}
		texts = append(texts, newText(line.Text, line.Source, line.Label == "finding"))
	}
	if !slices.ContainsFunc(texts, func(t text) bool { return t.isFinding }) {
		return nil, errors.New("no text is a finding")
	}
	return texts, nil
}

func (t text) score(weights map[string]float64) float64 {
	odds := t.settled
	for _, c := range t.clues {
		odds += weights[c.Name] * c.Strength
	}
	return odds
}
