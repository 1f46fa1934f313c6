// Package gitleaks masks the secrets that gitleaks' built-in rules know by their look, and those that package assigned
// knows by their name.
//
// The scanned repository cannot turn a rule off: no .gitleaks.toml or .gitleaksignore is read, and a
// "gitleaks:allow" comment allows nothing.
package gitleaks

import (
	"crypto/sha256"
	"slices"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/zricethezav/gitleaks/v8/detect"
	"github.com/zricethezav/gitleaks/v8/report"

	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/safety/redact/assigned"
)

// cacheSize is how many texts a masker keeps the results for. The rules are slow, and a run
// reads, searches and quotes the same files again and again.
const cacheSize = 4096

// New returns a masker that is safe for concurrent use. It loads its rules when first used.
func New() redact.Masker {
	known, _ := lru.New[[sha256.Size]byte, secrets](cacheSize) // it fails only for a size below 1
	return masker{sync.OnceValue(load), known}
}

type masker struct {
	detector func() *detect.Detector
	known    *lru.Cache[[sha256.Size]byte, secrets]
}

// secrets is what a text holds.
type secrets struct {
	// values are hidden wherever they occur. A value that may be an ordinary word is hidden only in its place.
	values []string
	places []assigned.Span
}

func (m masker) Mask(text string) string {
	found := m.find(text)
	if len(found.values)+len(found.places) == 0 {
		return text
	}
	hidden := make([]bool, len(text)) // by byte, since secrets may overlap
	for _, value := range found.values {
		markAll(hidden, text, value)
	}
	for _, place := range found.places {
		mark(hidden, text, place.Start, place.End)
	}
	return replace(text, hidden)
}

func (m masker) find(text string) secrets {
	if text == "" {
		return secrets{}
	}
	key := sha256.Sum256([]byte(text))
	if found, ok := m.known.Get(key); ok {
		return found
	}
	found := secrets{places: assigned.Find(text)}
	for _, place := range found.places {
		if value := text[place.Start:place.End]; assigned.LooksGenerated(value) {
			found.values = append(found.values, strings.Clone(value)) // a substring would keep the whole text alive
		}
	}
	for _, f := range m.detector().DetectString(text) {
		if f.Secret != "" && !isCode(f) {
			found.values = append(found.values, strings.Clone(f.Secret))
		}
	}
	slices.Sort(found.values)
	found.values = slices.Compact(found.values)
	m.known.Add(key, found)
	return found
}

// isCode recognises a type or a variable that gitleaks' catch-all rule took for a key.
func isCode(f report.Finding) bool {
	before, _, _ := strings.Cut(f.Match, f.Secret)
	return f.RuleID == "generic-api-key" && strings.TrimRight(before, "\"'`") == before && assigned.IsReference(f.Secret)
}

// markAll marks every occurrence, because a rule may match the value in only one of the places where it appears.
func markAll(hidden []bool, text, value string) {
	for at := 0; ; {
		i := strings.Index(text[at:], value)
		if i < 0 {
			return
		}
		mark(hidden, text, at+i, at+i+len(value))
		at += i + len(value)
	}
}

// mark leaves line ends alone, so that the text keeps its number of lines.
func mark(hidden []bool, text string, start, end int) {
	for at := start; at < end; at++ {
		hidden[at] = text[at] != '\n' && text[at] != '\r'
	}
}

// replace puts one mask in place of each run of hidden bytes.
func replace(text string, hidden []bool) string {
	var out strings.Builder
	for i := range len(text) {
		switch {
		case !hidden[i]:
			out.WriteByte(text[i])
		case i == 0 || !hidden[i-1]:
			out.WriteString(redact.Mask)
		}
	}
	return out.String()
}
