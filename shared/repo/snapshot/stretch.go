package snapshot

import (
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// stretch replaces the literal for a pattern that has none, such as [0-9a-f]{40}. Any match is a run of at least length
// bytes from a known alphabet, and a scan for such a run can skip most of a text.
type stretch struct {
	length   int
	alphabet [256]bool
}

// stretchOf returns nil where nearly every line would hold the stretch.
func stretchOf(re *syntax.Regexp, program *syntax.Prog) *stretch {
	s := &stretch{length: shortestMatch(re)}
	for b := range rune(len(s.alphabet)) {
		s.alphabet[b] = b >= utf8.RuneSelf || slices.ContainsFunc(program.Inst, func(inst syntax.Inst) bool {
			return len(inst.Rune) > 0 && inst.MatchRune(b)
		})
	}
	if s.length < 4 || s.alphabet[' '] && s.alphabet['e'] {
		return nil
	}
	s.alphabet['\n'] = false
	return s
}

// shortestMatch counts the characters of a simplified expression.
func shortestMatch(re *syntax.Regexp) int {
	var lengths []int
	sum := 0
	for _, sub := range re.Sub {
		n := shortestMatch(sub)
		lengths, sum = append(lengths, n), sum+n
	}
	switch re.Op {
	case syntax.OpLiteral:
		return len(re.Rune)
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return 1
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		return sum
	case syntax.OpAlternate:
		return slices.Min(lengths)
	}
	return 0
}

// find returns the first offset, no less than from, at which text holds s; or the length of text.
// It tests each window from its end, so one byte outside the alphabet lets it skip a whole window.
func (s *stretch) find(text string, from int) int {
	for known := from; from+s.length <= len(text); { // text[from:known] is in the alphabet
		end := from + s.length
		i := end - 1
		for i >= known && s.alphabet[text[i]] {
			i--
		}
		if i < known {
			return from
		}
		from, known = i+1, end
	}
	return len(text)
}
