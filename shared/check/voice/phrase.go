package voice

import (
	"slices"
	"strings"
)

// The marks of a phrase in the rules file.
const (
	opening = "^" // first in a phrase: the start of a sentence
	gap     = "~" // one to maxGap words, with no mark but a hyphen among them
	number  = "#" // a word that begins with a digit
	maxGap  = 4
)

// step is the spellings that one token may have. A star at either end of one stands for any letters.
type step []string

type phrase struct {
	rule  int
	opens bool
	steps []step
}

func parsePhrase(rule int, source string) phrase {
	p := phrase{rule: rule}
	source = strings.ReplaceAll(fold(normal(source)), "`", Code)
	source, p.opens = strings.CutPrefix(strings.TrimSpace(source), opening)
	for _, field := range strings.Fields(source) {
		p.steps = append(p.steps, strings.Split(field, "/"))
	}
	return p
}

func wild(spelling string) bool {
	return spelling == number || spelling == gap || strings.Contains(spelling, "*")
}

func (s step) fits(t token) bool {
	return slices.ContainsFunc(s, func(spelling string) bool {
		if suffix, ok := strings.CutPrefix(spelling, "*"); ok {
			// The stem must be a word's worth: "king" is no participle.
			return t.word && (suffix == "" || len(t.key) > len(suffix)+2 && strings.HasSuffix(t.key, suffix))
		}
		if prefix, ok := strings.CutSuffix(spelling, "*"); ok {
			return strings.HasPrefix(t.key, prefix)
		}
		return spelling == t.key || spelling == number && t.key[0] >= '0' && t.key[0] <= '9'
	})
}

// match returns how many of the leading tokens the steps take, or -1.
func match(steps []step, tokens []token) int {
	if len(steps) == 0 {
		return 0
	}
	for n := 1; n <= min(len(tokens), maxGap); n++ {
		t, isGap := tokens[n-1], steps[0][0] == gap
		if isGap && !t.word && t.key != "-" || !isGap && (n > 1 || !steps[0].fits(t)) {
			break
		}
		if rest := match(steps[1:], tokens[n:]); rest >= 0 {
			return n + rest
		}
	}
	return -1
}

// phrasebook finds phrases by their first token, so that a long list costs little more than a short one.
type phrasebook struct {
	byWord map[string][]phrase
	wild   []phrase
}

func (b *phrasebook) add(p phrase) {
	for _, spelling := range p.steps[0] {
		one := phrase{p.rule, p.opens, append([]step{{spelling}}, p.steps[1:]...)}
		if wild(spelling) {
			b.wild = append(b.wild, one)
		} else {
			b.byWord[spelling] = append(b.byWord[spelling], one)
		}
	}
}

// find reports each match in a sentence. The matches of one rule do not overlap.
func (b *phrasebook) find(s sentence, report func(rule int, found []token)) {
	free := map[int]int{}
	first := slices.IndexFunc(s.tokens, func(t token) bool { return t.word })
	for i, t := range s.tokens {
		for _, phrases := range [][]phrase{b.byWord[t.key], b.wild} {
			for _, p := range phrases {
				if p.opens && i != first {
					continue
				}
				if n := match(p.steps, s.tokens[i:]); n > 0 && i >= free[p.rule] {
					free[p.rule] = i + n
					report(p.rule, s.tokens[i:i+n])
				}
			}
		}
	}
}
