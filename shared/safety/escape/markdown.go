package escape

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// Markdown escapes s so that it renders as plain text, on GitHub too: no markup, link, mention, reference or closing
// keyword. Text in backticks is shown as code.
// Pass s through [Line] first for a heading or a list item, and use [Cell] in a table.
func Markdown(s string) string {
	return markdown(s, func(Span) bool { return true })
}

// Cell is [Markdown] for one cell of a table, where a bar would end even a span of code.
func Cell(s string) string {
	return markdown(Line(s), func(code Span) bool { return !strings.Contains(code.Text, "|") })
}

func markdown(s string, asCode func(Span) bool) string {
	var out strings.Builder
	for _, span := range Spans(s) {
		switch {
		case span.Block:
			out.WriteString("\n\n" + Code(span.Text) + "\n\n")
		case span.Code && asCode(span):
			out.WriteString(Inline(span.Text))
		default:
			out.WriteString(prose(span.Text, out.Len() == 0))
		}
	}
	return out.String()
}

// Code writes s as a fenced block that it cannot close. The block must begin a line, unindented.
func Code(s string) string { return fenced("", s) }

// Diff is [Code], coloured as a diff.
func Diff(s string) string { return fenced("diff", s) }

func fenced(language, s string) string {
	s = strings.TrimRight(Text(s), "\n")
	fence := fenceFor(s, 3)
	return fence + language + "\n" + s + "\n" + fence
}

// Inline writes s, such as a path, as one span of code.
func Inline(s string) string {
	s = strings.TrimSpace(strings.ReplaceAll(Text(s), "\n", " "))
	if s == "" {
		return ""
	}
	// A squashed pull request's description becomes a commit message, where backticks protect nothing.
	s = part(order(), s)
	fence := fenceFor(s, 1)
	if len(fence) > 1 {
		s = " " + s + " "
	}
	return fence + s + fence
}

// fenceFor returns more backticks than any run in s.
func fenceFor(s string, least int) string {
	for _, run := range strings.FieldsFunc(s, func(r rune) bool { return r != '`' }) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

// order matches a closing keyword before its reference, and a request to skip CI.
var order = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?:[\w./-]*#\d|GH-\d|https?:)|` + skipCI)
})

// linked matches whatever GitHub acts on in text that is already rendered, where a backslash is no help.
var linked = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)@[\w.-]|#\d|gh-\d|://|www\.|` + skipCI)
})

// part inserts a joiner after the first byte of each match, and repeats until none is left, since matches can overlap.
func part(pattern *regexp.Regexp, s string) string {
	for pattern.MatchString(s) {
		s = pattern.ReplaceAllStringFunc(s, func(m string) string { return m[:1] + joiner + m[1:] })
	}
	return s
}

// blockStart matches, up to its last byte, what would begin a list, a rule, an underline or a table.
var blockStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[-+=:]|\d+[.)])`)
})

func prose(s string, first bool) string {
	lines := strings.Split(part(linked(), s), "\n")
	for i, line := range lines {
		line = escape(line)
		if first || i > 0 {
			line = strings.TrimLeftFunc(line, unicode.IsSpace)
			if m := blockStart().FindString(line); m != "" {
				line = line[:len(m)-1] + `\` + line[len(m)-1:]
			}
		}
		if i < len(lines)-1 {
			line = strings.TrimRight(line, " \t") // two spaces would break the line
		}
		lines[i] = line
	}
	return strings.Join(lines, "\n")
}

func escape(line string) string {
	runes := []rune(line)
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	var out strings.Builder
	for i, r := range runes {
		snakeCase := r == '_' && inWord(i-1) && inWord(i+1)
		if !snakeCase && strings.ContainsRune("\\`*_[]<>&~|$#", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}
