// Package escape makes untrusted text safe to write to a terminal, a CI log, Markdown, a commit message or an email.
// Ordinary prose and code stay readable.
//
// HTML escaping is left to html/template; pass it the result of [Text], [Mail] or [Spans].
package escape

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// joiner is an invisible character. Inside a word, it stops programs from seeing a link or a mention.
const joiner = "\u2060"

// Text makes s valid UTF-8 with LF line ends, and writes each control or invisible character as an escape, such as \x1b
// or \u202e. Tabs stay.
func Text(s string) string {
	var out strings.Builder
	for _, r := range strings.ReplaceAll(s, "\r\n", "\n") {
		switch {
		case r == '\ufeff':
		case !steers(r):
			out.WriteRune(r)
		case r <= 0xff:
			fmt.Fprintf(&out, `\x%02x`, r)
		case r <= 0xffff:
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			fmt.Fprintf(&out, `\U%08x`, r)
		}
	}
	return out.String()
}

func steers(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r) && r != '\n' && r != '\t'
	}
	tag := r >= 0xe0000 && r <= 0xe007f // an invisible copy of ASCII
	return tag || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

var runnerCommand = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[\t\pZ\p{Cf}]*::|##(?:vso)?\[`)
})

// Terminal is [Text] for standard output, which may be a CI log. It also puts a space into the markers that start a CI
// runner's commands.
func Terminal(s string) string {
	return runnerCommand().ReplaceAllStringFunc(Text(s), func(mark string) string {
		last := len(mark) - 1
		return mark[:last] + " " + mark[last:]
	})
}

// Line is [Terminal] on one line, with each run of white space as one space.
func Line(s string) string {
	return Terminal(strings.Join(strings.Fields(s), " "))
}

// Cut shortens s to at most the given number of runes, the last of them an ellipsis.
// Cut first and escape afterwards: a cut can undo an escape.
func Cut(s string, runes int) string {
	if runes <= 0 {
		return ""
	}
	count, end := 0, 0
	for i := range s {
		if count == runes {
			return strings.TrimRightFunc(s[:end], unicode.IsSpace) + "…"
		}
		count, end = count+1, i
	}
	return s
}
