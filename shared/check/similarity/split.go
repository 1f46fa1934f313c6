package similarity

import (
	"iter"
	"strings"
	"unicode"

	"github.com/saturday/saturday/shared/check/words"
)

// word is a word of prose, or one name in code.
type word struct {
	text string
	code bool // it is called, or is part of a selector such as os.Open
	last bool // it ends a sentence or a title
}

// wordsOf yields the words of a text, without line numbers, because lines move.
func wordsOf(text string) iter.Seq[word] {
	return func(yield func(word) bool) {
		for _, t := range words.Split(text) {
			before, after := text[:t.From], text[t.To:]
			if !t.Word || isNumber(t.Key) && leadsToLineNumber(before) {
				continue
			}
			written := text[t.From:t.To]
			code := strings.Contains(written, ".") || strings.HasPrefix(after, "(") || strings.HasSuffix(before, ".")
			names := strings.FieldsFunc(written, func(r rune) bool { return strings.ContainsRune(".'’", r) })
			for i, name := range names {
				if !yield(word{text: name, code: code, last: i == len(names)-1 && endsSentence(after)}) {
					return
				}
			}
		}
	}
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

// endsSentence looks at the punctuation between a word and the next.
func endsSentence(after string) bool {
	if next := strings.IndexFunc(after, words.InWord); next >= 0 {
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
