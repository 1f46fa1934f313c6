package similarity

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// word is a run of letters, digits and underscores.
type word struct {
	text string
	code bool // punctuated as code: called, or beside the dot of a selector
	last bool // of a sentence or a title
}

// words yields the words of a text, without line numbers, which move.
func words(text string) iter.Seq[word] {
	return func(yield func(word) bool) {
		for at := 0; ; {
			gap := strings.IndexFunc(text[at:], inWord)
			if gap < 0 {
				return
			}
			start := at + gap
			at = start + wordLength(text[start:])
			before, w, after := text[:start], text[start:at], text[at:]
			if isNumber(w) && leadsToLineNumber(before) {
				continue
			}
			if !yield(word{text: w, code: punctuatedAsCode(before, after), last: endsSentence(after)}) {
				return
			}
		}
	}
}

func inWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// wordLength takes an ideograph for a word, since no space marks where theirs end.
func wordLength(text string) int {
	for i, r := range text {
		switch ideograph := r >= utf8.RuneSelf && unicode.Is(unicode.Ideographic, r); {
		case ideograph && i == 0:
			return utf8.RuneLen(r)
		case ideograph || !inWord(r):
			return i
		}
	}
	return len(text)
}

func isNumber(w string) bool { return strings.TrimLeft(w, "0123456789") == "" }

// leadsToLineNumber knows "store.go:40", "line 40" and "lines 40-52".
func leadsToLineNumber(before string) bool {
	before = strings.ToLower(before[max(0, len(before)-len("lines 1000000-")):])
	if start, isRange := strings.CutSuffix(before, "-"); isRange {
		before = strings.TrimRight(start, "0123456789")
	}
	return strings.HasSuffix(before, ":") || strings.HasSuffix(before, "line ") || strings.HasSuffix(before, "lines ")
}

func punctuatedAsCode(before, after string) bool {
	if selected, ok := strings.CutPrefix(after, "."); ok {
		if next, _ := utf8.DecodeRuneInString(selected); unicode.IsLetter(next) {
			return true
		}
	}
	return strings.HasPrefix(after, "(") || strings.HasSuffix(before, ".")
}

// endsSentence looks at the punctuation between a word and the next.
func endsSentence(after string) bool {
	if next := strings.IndexFunc(after, inWord); next >= 0 {
		gap := after[:next]
		return strings.Contains(gap, "\n") || strings.Contains(gap, ". ")
	}
	return true
}

// parts splits parseHTTPReply or parse_http_reply into parse, http and reply.
func parts(identifier string) []string {
	var spaced strings.Builder
	runes := []rune(identifier)
	for i, r := range runes {
		if i > 0 && unicode.IsUpper(r) && (!unicode.IsUpper(runes[i-1]) || endsAcronym(runes[i+1:])) {
			spaced.WriteByte('_')
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return r == '_' })
}

// endsAcronym reports whether what follows a capital makes it the start of a word. The plural in URLs does not.
func endsAcronym(rest []rune) bool {
	return len(rest) > 0 && unicode.IsLower(rest[0]) && string(rest) != "s"
}
