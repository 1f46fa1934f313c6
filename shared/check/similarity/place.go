package similarity

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/saturday/saturday/shared/domain/finding"

	"github.com/saturday/saturday/shared/check/words"
)

const (
	// shortestLine is the length, without white space, below which a line such as "return nil" could be anywhere.
	shortestLine = 12
	// maxLines bounds the work of comparing two places line by line.
	maxLines = 100
)

// place is the code that a finding points at. It holds no line numbers, because lines move.
type place struct {
	files  []string
	quotes []string // without white space
	stems  []string // of the words in the quotes
	lines  []string // of the quotes, if they are long enough to identify the code
}

// newPlace treats the scope of a search, or an outside source, as a file, and what was sought as a quote.
func newPlace(f finding.Finding, read func(string) reading) place {
	var p place
	for _, e := range f.Evidence {
		if file := cmp.Or(e.Path, e.In, e.NoFile, e.Source); file != "" {
			p.files = append(p.files, path.Clean(strings.ReplaceAll(file, `\`, "/")))
		}
		quote := cmp.Or(e.Quote, e.Absent, e.NoFile)
		if whole := withoutSpace(quote); whole != "" {
			p.quotes = append(p.quotes, whole)
		}
		for w := range wordsOf(quote) {
			r := read(w.text)
			p.stems = append(p.stems, r.whole.stem)
			for _, part := range r.parts {
				p.stems = append(p.stems, part.stem)
			}
		}
		for line := range strings.Lines(quote) {
			if line = withoutSpace(line); len(line) >= shortestLine && len(p.lines) < maxLines {
				p.lines = append(p.lines, line)
			}
		}
	}
	slices.Sort(p.stems)
	p.stems = slices.Compact(p.stems)
	return p
}

func withoutSpace(code string) string { return strings.Join(strings.Fields(code), "") }

// without removes the place's own file names from a text: they change with a rename, and every finding in a
// file shares them.
func (p place) without(text string) string {
	for _, file := range p.files {
		if name := path.Base(file); len(path.Ext(name)) > 1 {
			text = erase(erase(text, file), name)
		}
	}
	return text
}

// erase removes a name wherever it is not the end of a longer one, as a.go is of data.go.
func erase(text, name string) string {
	pieces := strings.Split(text, name)
	for i, before := range pieces[:len(pieces)-1] {
		if last, _ := utf8.DecodeLastRuneInString(before); words.InWord(last) || last == '_' {
			pieces[i] += name
		}
	}
	return strings.Join(pieces, "")
}

// relation is how the places of two findings stand to each other.
type relation int

const (
	unknown   relation = iota // one of them quotes nothing
	sameCode                  // the same quote, in any file
	otherCode                 // different quotes from one file
	elsewhere                 // different quotes from different files
)

func relate(a, b place) relation {
	sameFile := anyPair(a.files, b.files, equal)
	switch {
	case len(a.quotes) == 0 || len(b.quotes) == 0:
		return unknown
	case anyPair(a.quotes, b.quotes, equal), anyPair(a.lines, b.lines, nested), sameFile && anyPair(a.quotes, b.quotes, nested):
		return sameCode
	case sameFile || len(a.files) == 0 || len(b.files) == 0:
		return otherCode
	default:
		return elsewhere
	}
}

func anyPair(these, those []string, match func(a, b string) bool) bool {
	return slices.ContainsFunc(these, func(a string) bool {
		return slices.ContainsFunc(those, func(b string) bool { return match(a, b) })
	})
}

func equal(a, b string) bool  { return a == b }
func nested(a, b string) bool { return strings.Contains(a, b) || strings.Contains(b, a) }
