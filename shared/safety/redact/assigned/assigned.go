// Package assigned finds secrets by what they are assigned to, as in DB_PASSWORD=..., whatever they look like.
//
// It is given text with no file name, since it also sees logs, diffs and prose. It finds the names that suggest a
// secret (name.go), reads the value that follows in any common syntax (forms.go, quoted.go, bare.go), and leaves
// references and placeholders alone (value.go). Addresses and commands give a secret no name (unnamed.go).
package assigned

import (
	"slices"
	"strings"
)

const (
	// maxValue and maxBefore bound how far one name is read around, so that time stays linear on very long lines.
	maxValue  = 4096
	maxBefore = 200
)

// Span is the place of a secret, in bytes.
type Span struct{ Start, End int }

// Find returns the secrets in text. They are in no order, and may overlap.
func Find(text string) []Span {
	lower := lowerASCII(text)
	found := slices.Concat(inAddresses(text), inCommands(text, lower))
	for _, at := range names(lower) {
		s := site{text: text, Span: at, name: text[at.Start:at.End]}
		if s.kind = classify(s.name); s.kind == ordinary {
			continue
		}
		if value, ok := s.value(); ok && isSecret(text[value.Start:value.End], s.kind) {
			found = append(found, value)
		}
	}
	return found
}

// names finds each name that holds the stem of a word for a secret, once.
func names(lower string) []Span {
	var found []Span
	for _, stem := range []string{"pass", "pw", "secret", "token", "key", "auth", "credential", "salt", "pepper", "psk"} {
		for at := 0; ; {
			i := strings.Index(lower[at:], stem)
			if i < 0 {
				break
			}
			start, end := at+i, at+i
			for start > 0 && inName(lower[start-1]) {
				start--
			}
			for end < len(lower) && inName(lower[end]) {
				end++
			}
			if at = end; end-start <= maxBefore {
				found = append(found, Span{start, end})
			}
		}
	}
	slices.SortFunc(found, func(a, b Span) int { return a.Start - b.Start })
	return slices.Compact(found)
}

// site is one use of a name that suggests a secret.
type site struct {
	text string
	Span
	name string
	kind kind
}

// before returns the name's line, up to the name.
func (s site) before() string {
	window := s.text[max(s.Start-maxBefore, 0):s.Start]
	return window[strings.LastIndexByte(window, '\n')+1:]
}

// from returns the text from a position, as far as a value can reach.
func (s site) from(at int) string { return s.text[at:min(at+maxValue, len(s.text))] }

// line returns the text from a position to the end of its line.
func (s site) line(at int) string {
	line, _, _ := strings.Cut(s.from(at), "\n")
	return strings.TrimRight(line, " \t\r")
}

// lowerASCII keeps every byte in its place, which strings.ToLower does not.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if isUpper(c) {
			lower[i] += 'a' - 'A'
		}
	}
	return string(lower)
}

func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return isUpper(c) || isLower(c) }
func inName(c byte) bool   { return isLetter(c) || isDigit(c) || c == '_' || c == '-' || c == '.' }
