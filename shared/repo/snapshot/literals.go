package snapshot

import (
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// Bounds on how far alternatives are multiplied out.
const (
	maxChoices = 32
	maxClass   = 4
)

// choice is a set of strings of which one must occur.
type choice []string

// shortest returns the length of the shortest string. The longer that is, the fewer places match the choice.
func (c choice) shortest() int {
	return len(slices.MinFunc(c, func(a, b string) int { return len(a) - len(b) }))
}

// literals is what is known of the text that a regular expression matches, ASCII case aside where
// the expression ignores it. The zero value knows nothing.
type literals struct {
	exact    choice   // if not nil: a match is one of these
	required []choice // otherwise: a match holds one string of each
}

// all returns every choice that a match must satisfy.
func (l literals) all() []choice {
	if l.exact != nil && l.exact.shortest() > 0 {
		return []choice{l.exact}
	}
	return l.required
}

// literalsOf analyses a simplified expression.
func literalsOf(re *syntax.Regexp) literals {
	subs := make([]literals, len(re.Sub))
	for i, sub := range re.Sub {
		subs[i] = literalsOf(sub)
	}
	switch re.Op {
	case syntax.OpEmptyMatch, syntax.OpBeginLine, syntax.OpEndLine, syntax.OpBeginText, syntax.OpEndText,
		syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		return literals{exact: choice{""}}
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			subs = append(subs, oneOf(cases(r, re.Flags&syntax.FoldCase != 0)))
		}
		return sequence(subs)
	case syntax.OpCharClass:
		return oneOf(members(re.Rune))
	case syntax.OpConcat, syntax.OpCapture:
		return sequence(subs)
	case syntax.OpAlternate:
		return either(subs)
	case syntax.OpQuest:
		return either(append(subs, literals{exact: choice{""}}))
	case syntax.OpPlus:
		return literals{required: subs[0].all()}
	}
	return literals{}
}

// cases spells out the cases of a letter outside ASCII; the scan itself ignores ASCII case.
func cases(r rune, fold bool) []rune {
	all := []rune{r}
	if fold && r >= utf8.RuneSelf {
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			all = append(all, other)
		}
	}
	return all
}

// members lists a small class, given as pairs of bounds.
func members(bounds []rune) []rune {
	var all []rune
	for pair := range slices.Chunk(bounds, 2) {
		for r := pair[0]; r <= pair[1]; r++ {
			if all = append(all, r); len(all) > maxClass {
				return nil
			}
		}
	}
	return all
}

func oneOf(runes []rune) literals {
	var l literals
	for _, r := range runes {
		if r == utf8.RuneError { // it also matches any byte that is not UTF-8
			return literals{}
		}
		l.exact = append(l.exact, string(r))
	}
	return l
}

func sequence(parts []literals) literals {
	var required []choice
	run, whole := choice{""}, true
	for _, part := range parts {
		if part.exact != nil && len(run)*len(part.exact) <= maxChoices {
			run = product(run, part.exact)
			continue
		}
		required = slices.Concat(required, literals{exact: run}.all(), part.required)
		if run, whole = part.exact, false; run == nil {
			run = choice{""}
		}
	}
	if whole {
		return literals{exact: run}
	}
	return literals{required: append(required, literals{exact: run}.all()...)}
}

func product(heads, tails choice) choice {
	var all choice
	for _, head := range heads {
		for _, tail := range tails {
			all = append(all, head+tail)
		}
	}
	return all
}

func either(branches []literals) literals {
	var union choice
	if !slices.ContainsFunc(branches, func(b literals) bool { return b.exact == nil }) {
		for _, b := range branches {
			union = append(union, b.exact...)
		}
		return literals{exact: union}
	}
	for _, b := range branches {
		required := b.all()
		if len(required) == 0 {
			return literals{}
		}
		union = append(union, best(required)...)
	}
	return literals{required: []choice{union}}
}

// best returns the choice that is likely to be rarest.
func best(choices []choice) choice {
	return slices.MaxFunc(choices, func(a, b choice) int { return (a.shortest()-b.shortest())*4 + len(b) - len(a) })
}
