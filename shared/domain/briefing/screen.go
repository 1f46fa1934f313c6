package briefing

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/saturday/saturday/shared/safety/escape"
)

// style is the parameter of an ANSI escape sequence. Only the basic colours are used, as every theme tunes them.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

const (
	margin    = "    "
	narrowest = 20
	widest    = 100 // longer lines are hard to read
)

// run is untrusted text in one style.
type run struct {
	text  string
	style style
}

// screen lays text out in lines. All text is escaped here, after it is wrapped and before it is coloured.
type screen struct {
	width  int
	colour bool
	lines  []string
}

func newScreen(columns int, colour bool) *screen {
	if columns <= 0 {
		columns = 80
	}
	return &screen{width: min(max(columns, narrowest), widest), colour: colour}
}

func (s *screen) String() string { return strings.Join(s.lines, "\n") + "\n" }

// gap leaves one blank line, however often it is called.
func (s *screen) gap() {
	if len(s.lines) > 0 && s.lines[len(s.lines)-1] != "" {
		s.lines = append(s.lines, "")
	}
}

func (s *screen) rule() { s.line(run{strings.Repeat("─", s.width), faint}) }

func (s *screen) heading(text string, st style) {
	s.gap()
	s.flow("", "", run{text, st})
}

func (s *screen) list(heading string, st style, items []string) {
	if len(items) > 0 {
		s.heading(heading, st)
	}
	for _, item := range items[:min(len(items), shownItems)] {
		s.flow("  • ", margin, runs(item, plain)...)
	}
	if more := len(items) - shownItems; more > 0 {
		s.flow(margin, margin, run{AndMore(more), faint})
	}
}

// command keeps a command on one line, where it can be copied.
func (s *screen) command(lead, command string) {
	if columns(lead+" "+command) <= s.width {
		s.flow("", "", run{lead + " ", plain}, run{command, cyan})
		return
	}
	s.flow("", "", run{lead, plain})
	s.flow("  ", "  ", run{command, cyan})
}

// prose writes paragraphs and the blocks of code between them, after an optional lead-in.
func (s *screen) prose(indent, text string, pending ...run) {
	flush := func() {
		s.flow(indent, indent, pending...)
		pending = nil
	}
	for _, span := range escape.Spans(strings.TrimSpace(text)) {
		if span.Block {
			flush()
			s.code(indent, Snippet{Code: span.Text})
			continue
		}
		for i, line := range strings.Split(span.Text, "\n") {
			if i > 0 && len(pending) == 0 {
				s.gap()
			}
			if i > 0 {
				flush()
			}
			if line != "" {
				pending = append(pending, spanRun(escape.Span{Text: line, Code: span.Code}, plain))
			}
		}
	}
	flush()
}

// code writes lines behind a bar. A long line goes on in the next, and a long block is cut short.
func (s *screen) code(indent string, snippet Snippet) {
	available := s.width - len(indent) - 2
	for i, line := range snippet.Lines() {
		if i == shownLines {
			s.line(run{indent + "│ …", faint})
			return
		}
		st := plain
		if line.Added {
			st = green
		} else if line.Removed {
			st = red
		}
		// The bar is escaped with the line, since a CI command only counts at the start of one.
		rest := escape.Terminal("│" + escape.Cut(line.Text, 3*widest))[len("│"):]
		for bar := "│ "; bar == "│ " || rest != ""; bar = "┆ " {
			var head string
			head, rest = split(rest, available)
			s.line(run{indent + bar, faint}, run{head, st})
		}
	}
}

// flow wraps runs between words, after one prefix on the first line and another of spaces on the rest.
func (s *screen) flow(first, rest string, text ...run) {
	line, used := []run{{first, plain}}, columns(first)
	breakLine := func() {
		s.line(line...)
		line, used = []run{{rest, plain}}, len(rest)
	}
	for _, word := range words(text) {
		if len(line) > 1 && used+1+columns(join(word)) > s.width {
			breakLine()
		}
		if len(line) > 1 {
			line, used = append(line, run{" ", line[len(line)-1].style}), used+1
		}
		for _, r := range word {
			for r.text != "" {
				var head string
				if head, r.text = split(r.text, s.width-used); head == "" {
					breakLine()
					continue
				}
				line, used = append(line, run{head, r.style}), used+columns(head)
			}
		}
	}
	if len(line) > 1 {
		s.line(line...)
	}
}

// line adds one line. If its runs together spell a CI runner's command, it is escaped and written without colour.
func (s *screen) line(text ...run) {
	whole := join(text)
	if safe := escape.Terminal(whole); safe != whole || !s.colour {
		s.lines = append(s.lines, strings.TrimRight(safe, " "))
		return
	}
	var out strings.Builder
	current := plain
	for _, r := range append(text, run{}) {
		if r.style != current && current != plain {
			out.WriteString("\x1b[0m")
		}
		if r.style != current && r.style != plain {
			out.WriteString("\x1b[" + string(r.style) + "m")
		}
		current = r.style
		out.WriteString(r.text)
	}
	s.lines = append(s.lines, out.String())
}

// runs styles one line of text, and the code in it.
func runs(text string, st style) []run {
	var out []run
	for _, span := range escape.Spans(escape.Line(text)) {
		out = append(out, spanRun(span, st))
	}
	return out
}

// spanRun keeps the backticks around code, so that the text is the same with and without colour.
func spanRun(span escape.Span, st style) run {
	if span.Code {
		return run{"`" + span.Text + "`", cyan}
	}
	return run{span.Text, st}
}

// words regroups runs at white space. A word may change style, as when a comma follows code.
func words(text []run) [][]run {
	var out [][]run
	open := false
	for _, r := range text {
		for i, piece := range strings.Split(strings.NewReplacer("\n", " ", "\t", " ").Replace(escape.Text(r.text)), " ") {
			open = open && i == 0
			if piece == "" {
				continue
			}
			if !open {
				out, open = append(out, nil), true
			}
			out[len(out)-1] = append(out[len(out)-1], run{piece, r.style})
		}
	}
	return out
}

func join(text []run) string {
	return strings.Join(each(text, func(r run) string { return r.text }), "")
}

// split returns as much of text as fits in the available columns, and the rest.
func split(text string, available int) (head, rest string) {
	for i, r := range text {
		if available -= runeColumns(r); available < 0 {
			return text[:i], text[i:]
		}
	}
	return text, ""
}

func columns(text string) (n int) {
	for _, r := range text {
		n += runeColumns(r)
	}
	return n
}

func runeColumns(r rune) int {
	if unicode.In(r, unicode.Mn, unicode.Cf) {
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}
