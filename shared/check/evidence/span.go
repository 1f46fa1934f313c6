package evidence

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// span is a part of a text.
type span struct {
	text       string
	start, end int // bytes
}

func (s span) String() string { return s.text[s.start:s.end] }

// line returns the number of the line on which s starts.
func (s span) line() int { return 1 + strings.Count(s.text[:s.start], "\n") }

// wholeLines widens s to the lines that it touches.
func (s span) wholeLines() span {
	s.start = strings.LastIndexByte(s.text[:s.start], '\n') + 1
	rest, _, _ := strings.Cut(s.text[s.end:], "\n")
	s.end += len(rest)
	return s
}

// lineAt returns line n of text, if it has so many.
func lineAt(text string, n int) (span, bool) {
	start := 0
	for line := range strings.Lines(text) {
		if n--; n == 0 {
			return span{text, start, start}.wholeLines(), true
		}
		start += len(line)
	}
	return span{}, false
}

// locate finds the occurrence of quote, white space aside, that starts nearest to line.
func locate(text, quote string, line int) (best span, found bool) {
	needle, haystack := withoutSpace(quote), withoutSpace(text)
	if needle == "" {
		return span{}, false
	}
	cursor := cursor{text: text, line: 1}
	nearest := 0
	for from := 0; ; from++ {
		i := strings.Index(haystack[from:], needle)
		if i < 0 {
			return best, found
		}
		from += i
		cursor = cursor.seek(from)
		distance := max(cursor.line-line, line-cursor.line)
		if found && distance >= nearest && cursor.line >= line {
			return best, true // later ones are farther still
		}
		s := span{text, cursor.at, cursor.seek(from+len(needle)-1).at + 1}
		if !s.cutsNumber() && (!found || distance < nearest) {
			best, found, nearest = s, true, distance
		}
	}
}

// cutsNumber keeps "limit = 10" from passing as a quote of "limit = 100".
func (s span) cutsNumber() bool {
	digit := func(i int) bool { return i >= 0 && i < len(s.text) && '0' <= s.text[i] && s.text[i] <= '9' }
	return digit(s.start-1) && digit(s.start) || digit(s.end-1) && digit(s.end)
}

// withoutSpace drops white space, and keeps every other byte as it is.
func withoutSpace(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for word := range strings.FieldsSeq(text) {
		out.WriteString(word)
	}
	return out.String()
}

// cursor walks a text in step with its copy that has no white space.
type cursor struct {
	text     string
	at, line int
	squeezed int // bytes before at that are not white space
}

// seek moves forward to the byte that is at this offset in that copy.
func (c cursor) seek(offset int) cursor {
	for {
		r, size := utf8.DecodeRuneInString(c.text[c.at:])
		switch {
		case r == '\n':
			c.at, c.line = c.at+1, c.line+1
		case unicode.IsSpace(r):
			c.at += size
		case c.squeezed == offset:
			return c
		default:
			c.at, c.squeezed = c.at+1, c.squeezed+1
		}
	}
}
