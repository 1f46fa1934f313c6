package extract

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/saturday/saturday/shared/check/voice"
)

var (
	commonMark = sync.OnceValue(func() parser.Parser {
		return parser.NewParser(
			parser.WithBlockParsers(parser.DefaultBlockParsers()...),
			parser.WithInlineParsers(parser.DefaultInlineParsers()...),
			parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...))
	})
	frontMatter = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\A(?s:---[ \t]*\n(?:#[^\n]*\n|\n)*[\w"-]+ ?:.*?\n---|\+\+\+\n.*?\n\+\+\+)[ \t]*(\n|\z)`)
	})
	// To CommonMark a table is a paragraph. This is the row under its header.
	tableRule = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[ \t:-]*\|[ \t|:-]*-[ \t|:-]*\n?$|^[ \t:]*-[ \t:-]*\|\s*$`)
	})
)

// reader gathers the prose of a syntax tree.
type reader struct {
	source []byte
	breaks []int // the offset of each line break
	prose  voice.Prose
}

func markdown(source string) voice.Prose {
	front := frontMatter().FindString(source)
	r := reader{source: []byte(strings.Repeat("\n", strings.Count(front, "\n")) + source[len(front):])}
	for i, b := range r.source {
		if b == '\n' {
			r.breaks = append(r.breaks, i)
		}
	}
	_ = ast.Walk(commonMark().Parse(text.NewReader(r.source)), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if kind := n.Kind(); entering && n.Type() == ast.TypeBlock && n.Lines().Len() > 0 &&
			(kind == ast.KindParagraph || kind == ast.KindTextBlock || kind == ast.KindHeading) {
			r.block(n)
			return ast.WalkSkipChildren, nil
		}
		return ast.WalkContinue, nil
	})
	return r.prose
}

func (r *reader) line(offset int) int {
	before, _ := slices.BinarySearch(r.breaks, offset)
	return before + 1
}

// proseEnd returns the offset at which a paragraph ends or turns into a table.
func (r *reader) proseEnd(lines *text.Segments) int {
	for i := 1; i < lines.Len(); i++ {
		if row := lines.At(i); tableRule().Match(row.Value(r.source)) {
			return lines.At(i - 1).Start
		}
	}
	return lines.At(lines.Len() - 1).Stop
}

func (r *reader) block(block ast.Node) {
	var out strings.Builder
	first, end := r.line(block.Lines().At(0).Start), r.proseEnd(block.Lines())
	line := first
	_ = ast.Walk(block, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		if n.Pos() >= end {
			return ast.WalkStop, nil
		}
		switch n := n.(type) {
		case *ast.Text:
			// Breaks are counted from the source, so that one inside skipped markup shifts no later line.
			for at := r.line(n.Segment.Start); line < at; line++ {
				out.WriteByte('\n')
			}
			out.WriteString(strings.ReplaceAll(html.UnescapeString(string(util.UnescapePunctuations(n.Value(r.source)))), "\n", " "))
			if n.SoftLineBreak() || n.HardLineBreak() {
				out.WriteByte('\n')
				line++
			}
		case *ast.CodeSpan, *ast.AutoLink:
			out.WriteString(voice.Code)
			return ast.WalkSkipChildren, nil
		}
		return ast.WalkContinue, nil
	})
	if out.Len() > 0 {
		r.prose = append(r.prose, voice.NewBlock(first, out.String()))
	}
}
