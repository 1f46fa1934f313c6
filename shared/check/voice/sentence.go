package voice

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/saturday/saturday/shared/check/words"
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

// token is a word or a punctuation mark, with the line that it is on.
type token struct {
	words.Token
	line int
}

// normal spells accents one way, whichever editor saved them.
func normal(s string) string { return norm.NFC.String(s) }

func tokenise(b Block) (tokens []token) {
	line, at := b.Line, 0
	for _, t := range words.Split(b.Text) {
		line += strings.Count(b.Text[at:t.From], "\n")
		at = t.From
		tokens = append(tokens, token{t, line})
	}
	return tokens
}

func (s sentence) keys() []string {
	keys := make([]string, len(s.tokens))
	for i, t := range s.tokens {
		keys[i] = t.Key
	}
	return keys
}

func split(prose Prose) (t text) {
	for _, b := range prose {
		tokens, start, count := tokenise(b), 0, 0
		for i, token := range tokens {
			if token.Word {
				count++
			}
			if count > 0 && (i == len(tokens)-1 || ends(tokens[start:i+1], tokens[i+1])) {
				t.sentences = append(t.sentences, sentence{b.Text, tokens[start : i+1], count})
				t.words += count
				start, count = i+1, 0
			}
		}
	}
	return t
}

// ends reports whether tokens make a whole sentence, given the one that follows.
func ends(tokens []token, next token) bool {
	last := len(tokens) - 1
	if next.From == tokens[last].To {
		return false
	}
	// Only a few closing marks are passed over, or a long run of them would take quadratic time.
	for last > max(0, len(tokens)-8) && strings.Contains(`"')]`, tokens[last].Key) {
		last--
	}
	switch tokens[last].Key {
	case "!", "?":
		return true
	case ".":
		return last == 0 || !abbreviation(tokens[last-1].Key)
	}
	return false
}

func abbreviation(word string) bool {
	return len(word) == 1 && unicode.IsLetter(rune(word[0])) ||
		slices.Contains([]string{"e.g", "i.e", "u.s", "mr", "mrs", "ms", "dr", "prof", "st", "vs", "cf", "al", "fig"}, word)
}

// quote returns some of a sentence's tokens as they were written, on one line.
func (s sentence) quote(tokens []token) string {
	return oneLine(s.block[tokens[0].From:tokens[len(tokens)-1].To])
}

func oneLine(s string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(s, Code, "…")), " ")
}
