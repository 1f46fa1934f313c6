package voice

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// text is prose cut into sentences.
type text struct {
	sentences []sentence
	words     int
}

type sentence struct {
	block  string
	tokens []token
	words  int
}

// token is a word or a mark.
type token struct {
	key            string // folded
	from, to, line int
	word           bool
}

var (
	tokenPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`[\pL\pN][\pL\pN\pM]*(?:['’._][\pL\pN]+)*|\.{3,}|--+|[^\s\pZ*_]`)
	})
	typography = sync.OnceValue(func() *strings.Replacer {
		return strings.NewReplacer("’", "'", "‘", "'", "“", `"`, "”", `"`, "…", "...")
	})
)

// normal spells accents one way, whichever editor saved them.
func normal(s string) string { return norm.NFC.String(s) }

// fold evens out letter case and typography.
func fold(s string) string { return typography().Replace(strings.ToLower(s)) }

func tokenise(b Block) []token {
	spans := tokenPattern().FindAllStringIndex(b.Text, -1)
	tokens := make([]token, len(spans))
	line, at := b.Line, 0
	for i, span := range spans {
		line += strings.Count(b.Text[at:span[0]], "\n")
		at = span[0]
		key := fold(b.Text[at:span[1]])
		first, _ := utf8.DecodeRuneInString(key)
		tokens[i] = token{key, at, span[1], line, key == Code || unicode.IsLetter(first) || unicode.IsNumber(first)}
	}
	return tokens
}

func split(prose Prose) (t text) {
	for _, b := range prose {
		tokens, start, words := tokenise(b), 0, 0
		for i, token := range tokens {
			if token.word {
				words++
			}
			if words > 0 && (i == len(tokens)-1 || ends(tokens[start:i+1], tokens[i+1])) {
				t.sentences = append(t.sentences, sentence{b.Text, tokens[start : i+1], words})
				t.words += words
				start, words = i+1, 0
			}
		}
	}
	return t
}

// ends reports whether tokens make a whole sentence, given the one that follows.
func ends(tokens []token, next token) bool {
	last := len(tokens) - 1
	if next.from == tokens[last].to {
		return false
	}
	// Only a few closing marks are passed over, or a long run of them would take quadratic time.
	for last > max(0, len(tokens)-8) && strings.Contains(`"')]`, tokens[last].key) {
		last--
	}
	switch tokens[last].key {
	case "!", "?":
		return true
	case ".":
		return last == 0 || !abbreviation(tokens[last-1].key)
	}
	return false
}

func abbreviation(word string) bool {
	return len(word) == 1 && unicode.IsLetter(rune(word[0])) ||
		slices.Contains([]string{"e.g", "i.e", "u.s", "mr", "mrs", "ms", "dr", "prof", "st", "vs", "cf", "al", "fig"}, word)
}

// quote returns some of a sentence's tokens as they were written, on one line.
func (s sentence) quote(tokens []token) string {
	return oneLine(s.block[tokens[0].from:tokens[len(tokens)-1].to])
}

func oneLine(s string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(s, Code, "…")), " ")
}
