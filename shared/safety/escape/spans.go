package escape

import (
	"strings"
	"unicode"
)

// Span is a piece of prose or of code. Its control characters are escaped, but it is not yet escaped for any markup.
type Span struct {
	Text string
	// Code is set for what stood between backticks.
	Code bool
	// Block is set, with Code, for lines that stood between fences.
	Block bool
}

// Spans splits s into prose and the code that its writer put in backticks, which is the only
// markup that is honoured. A backtick with no partner is prose.
func Spans(s string) []Span {
	s = Text(s)
	var spans []Span
	rightToLeft := strings.ContainsFunc(s, func(r rune) bool { return r > unicode.MaxLatin1 && unicode.In(r, unicode.Arabic, unicode.Hebrew) })
	prose := func(text string) {
		if rightToLeft { // there these marks are ordinary punctuation, and spelling them out garbles the sentence
			text = strings.NewReplacer(`\u200e`, "", `\u200f`, "", `\u061c`, "").Replace(text)
		}
		if text != "" {
			spans = append(spans, Span{Text: text})
		}
	}
	start := 0
	for at := 0; at < len(s); {
		if s[at] != '`' {
			at++
			continue
		}
		code, length := codeAt(s[at:])
		if code.Code {
			before := s[start:at]
			if code.Block {
				before = strings.TrimRight(before, " \t\n")
				length = len(s[at:]) - len(strings.TrimLeft(s[at+length:], " \t\n"))
			}
			prose(before)
			spans = append(spans, code)
			start = at + length
		}
		at += length
	}
	prose(s[start:])
	return spans
}

// codeAt reads the code that s begins with. If there is none, length is that of the opening backticks.
func codeAt(s string) (code Span, length int) {
	open := backticks(s)
	for at := open; at < len(s); at++ {
		if s[at] == '\n' && open < 3 {
			break
		}
		if run := backticks(s[at:]); run != open {
			at += max(run-1, 0)
			continue
		}
		text := strings.TrimSpace(s[open:at])
		language, lines, block := strings.Cut(s[open:at], "\n")
		if block {
			if strings.Contains(strings.TrimSpace(language), " ") {
				lines = language + "\n" + lines
			}
			text = strings.TrimRight(lines, " \t\n")
		}
		return Span{Text: text, Code: text != "", Block: block}, at + open
	}
	return Span{}, open
}

// backticks counts the backticks that s begins with.
func backticks(s string) int { return len(s) - len(strings.TrimLeft(s, "`")) }
