// Package words splits text into words and finds listed phrases in it. The checks that read prose all use it,
// so that they agree on what a word is and their word lists share one notation.
package words

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Code is the placeholder that a caller puts in place of a code span or an address. It counts as a word.
const Code = "\ufffc"

// Token is a word or a punctuation mark.
type Token struct {
	// Key is the token as Fold spells it.
	Key string
	// From and To are its byte offsets in the text.
	From, To int
	Word     bool
}

// Split returns the tokens of a text. An apostrophe, dot or underscore inside a word is part of it, as in "isn't",
// "os.Open" and "max_size". Each ideograph is a word, because no space shows where those words end. A run of dashes,
// or of three or more dots, is one mark. Asterisks and other underscores are Markdown emphasis, and are skipped.
func Split(text string) []Token {
	tokens := make([]Token, 0, len(text)/5)
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		switch rest := text[at:]; {
		case unicode.IsSpace(r) || r == '*' || r == '_':
			at += size
			continue
		case joinsWord(r):
			size = wordLength(rest)
		case r == '-' || strings.HasPrefix(rest, "..."):
			size = len(rest) - len(strings.TrimLeft(rest, string(r)))
		}
		tokens = append(tokens, Token{Key: Fold(text[at : at+size]), From: at, To: at + size, Word: InWord(r)})
		at += size
	}
	return tokens
}

// Of returns the words of a text in lower case, without its punctuation.
func Of(text string) (keys []string) {
	for _, t := range Split(text) {
		if t.Word {
			keys = append(keys, t.Key)
		}
	}
	return keys
}

// Fold puts text in lower case, and replaces curly quotes and the ellipsis with their ASCII forms.
func Fold(text string) string {
	return strings.ReplaceAll(strings.Map(func(r rune) rune {
		switch r {
		case '‘', '’':
			return '\''
		case '“', '”':
			return '"'
		}
		return unicode.ToLower(r)
	}, text), "…", "...")
}

// InWord reports whether r is a letter, a digit or the Code placeholder.
func InWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) || r == '\ufffc' }

// joinsWord reports whether r makes one word with the letters and digits next to it.
func joinsWord(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsNumber(r)) && (r < utf8.RuneSelf || !unicode.Is(unicode.Ideographic, r))
}

func wordLength(text string) int {
	for i, r := range text {
		if joinsWord(r) || unicode.IsMark(r) {
			continue
		}
		if !strings.ContainsRune("'’._", r) {
			return i
		}
		if next, _ := utf8.DecodeRuneInString(text[i+utf8.RuneLen(r):]); !joinsWord(next) {
			return i
		}
	}
	return len(text)
}

// Lines yields the lines of a word list, trimmed, without blank lines and comments.
func Lines(list string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(list) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' && !yield(line) {
				return
			}
		}
	}
}
