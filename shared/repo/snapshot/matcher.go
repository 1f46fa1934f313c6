package snapshot

import (
	"iter"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

// matcher finds the lines that a pattern matches. Package regexp is too slow to run over a whole
// repository, so it sees only candidate lines: files are ruled out by their Bloom filters, and lines
// by a literal that every match must contain.
type matcher struct {
	re        *regexp.Regexp
	multiline bool
	fold      bool       // some of the pattern ignores case
	required  [][]needle // a match holds one needle of each list
	scan      []needle   // the list to look for, if there is one
	stretch   *stretch   // what to look for in place of a list that is weak or missing
}

func compile(q Query) (*matcher, error) {
	pattern, flags := q.Pattern, "(?m)"
	if q.Literal {
		pattern = regexp.QuoteMeta(pattern)
	}
	if _, err := syntax.Parse(pattern, syntax.Perl); err != nil {
		return nil, err // it names the pattern as it was given
	}
	if q.IgnoreCase {
		flags = "(?mi)"
	}
	re, err := regexp.Compile(flags + pattern)
	if err != nil {
		return nil, err
	}
	tree, err := syntax.Parse(flags+pattern, syntax.Perl)
	if err != nil {
		return nil, err
	}
	tree = tree.Simplify()
	program, err := syntax.Compile(tree)
	if err != nil {
		return nil, err
	}

	m := &matcher{re: re, multiline: anyNode(tree, spellsLineEnd), fold: anyNode(tree, ignoresCase)}
	choices := literalsOf(tree).all()
	for _, c := range choices {
		m.required = append(m.required, needles(c, m.fold))
	}
	if len(choices) > 0 {
		m.scan = needles(best(choices), m.fold)
	}
	if len(choices) == 0 || best(choices).shortest() == 1 {
		m.stretch = stretchOf(tree, program)
	}
	return m, nil
}

func anyNode(re *syntax.Regexp, is func(*syntax.Regexp) bool) bool {
	return is(re) || slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return anyNode(sub, is) })
}

func spellsLineEnd(re *syntax.Regexp) bool {
	return re.Op == syntax.OpAnyChar || re.Op == syntax.OpLiteral && slices.Contains(re.Rune, '\n')
}

func ignoresCase(re *syntax.Regexp) bool {
	return re.Op == syntax.OpLiteral && re.Flags&syntax.FoldCase != 0
}

// literalsApply is false if a case-insensitive match in f might contain none of the needles.
func (m *matcher) literalsApply(f *file) bool { return !m.fold || !f.oddCase }

// mayMatch consults the file's Bloom filter, and does not need its text.
func (m *matcher) mayMatch(f *file) bool {
	if !m.literalsApply(f) {
		return true
	}
	for _, list := range m.required {
		if !slices.ContainsFunc(list, func(n needle) bool { return f.grams.mayHold(n.hashes) }) {
			return false
		}
	}
	return true
}

// lines yields the number and text of each line on which a match starts.
func (m *matcher) lines(f *file) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		text, next := f.text, m.candidates(f)
		number, counted := 1, 0
		for from := 0; from < len(text); {
			at := next(from)
			if at >= len(text) {
				return
			}
			start := from + strings.LastIndexByte(text[from:at], '\n') + 1
			end := len(text)
			if i := strings.IndexByte(text[at:], '\n'); i >= 0 {
				end = at + i
			}
			from = end + 1
			if !m.multiline && !m.re.MatchString(text[start:end]) {
				continue
			}
			number, counted = number+strings.Count(text[counted:start], "\n"), start
			if !yield(number, text[start:end]) {
				return
			}
		}
	}
}

// candidates returns a function that, given rising offsets, returns the next place worth a look,
// or the length of the text.
func (m *matcher) candidates(f *file) func(from int) int {
	switch {
	case m.multiline:
		matches := m.re.FindAllStringIndex(f.text, -1)
		return func(from int) int {
			for ; len(matches) > 0; matches = matches[1:] {
				if matches[0][0] >= from {
					return matches[0][0]
				}
			}
			return len(f.text)
		}
	case m.stretch != nil:
		return func(from int) int { return m.stretch.find(f.text, from) }
	case m.scan != nil && m.literalsApply(f):
		return scanFor(m.scan, f)
	}
	return func(from int) int { return from }
}
