package docdrift

import (
	"bytes"
	"html"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

var (
	markdown = sync.OnceValue(func() parser.Parser {
		return goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.Footnote)).Parser()
	})
	frontMatter = pattern(`\A(?s:---[ \t]*\n(?:#[^\n]*\n|\n)*[\w"-]+ ?:.*?\n---|\s*\+\+\+\n.*?\n\+\+\+)[ \t]*(\n|\z)`)
	// The end of [words][label], where the parser left it as text.
	danglingLabel = pattern(`(?:^|[\s(*_])!?\[[^\[\]\n]*\pL[^\[\]\n]*\]\[(\pL[\pL\d ./_-]+)\](?:$|[^\[(])`)
)

// reader fills a document from its syntax tree.
type reader struct {
	*document
	source []byte
	// cursor is how far inline content has been read. The tree does not say where a link's destination is written.
	cursor int
	blocks int
	used   map[string]bool
	// defined holds reference definitions in order; only the used ones can fail a reader.
	defined []*ast.LinkReferenceDefinition
	slugs   map[string]int
}

func parse(name, stored string) *document {
	content := withLineFeeds(stored)
	d := &document{path: name, text: content, stored: stored, garbled: len(content), anchors: map[string]bool{}, frontMatter: frontMatter().FindString(content)}
	r := &reader{document: d, source: []byte(content), used: map[string]bool{}, slugs: map[string]int{}}
	copy(r.source, bytes.Repeat([]byte("\n"), len(d.frontMatter))) // blanked, so that offsets stay true
	_ = ast.Walk(markdown().Parse(text.NewReader(r.source)), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			return r.enter(n), nil
		}
		r.leave(n)
		return ast.WalkContinue, nil
	})
	r.addDefinitions()
	if strings.Contains(content, "{") || strings.Contains(content, " [#") {
		for _, m := range explicitID().FindAllStringSubmatch(content, -1) {
			d.anchors[fold(m[1])] = true
		}
	}
	return d
}

func (r *reader) enter(node ast.Node) ast.WalkStatus {
	switch n := node.(type) {
	case *east.Strikethrough:
		return ast.WalkSkipChildren
	case *ast.Heading:
		r.addHeading(r.words(n), r.firstLine(n.NextSibling()))
	case *ast.Text:
		r.cursor = n.Segment.Stop
		r.addLabel(n.Segment)
	case *ast.Link, *ast.Image:
		r.cursor = max(n.Pos(), 0)
	case *ast.LinkReferenceDefinition:
		r.defined = append(r.defined, n)
	case *ast.CodeSpan:
		r.addSpan(n)
		return ast.WalkSkipChildren
	case *ast.FencedCodeBlock:
		r.noteGarbling(n)
		if r.isShell(n) {
			r.addBlock(n)
		}
	case *ast.CodeBlock:
		r.addBlock(n)
	case *ast.RawHTML:
		r.addHTML(n.Segments, text.Segment{})
	case *ast.HTMLBlock:
		r.addHTML(n.Lines(), n.ClosureLine)
	}
	return ast.WalkContinue
}

func (r *reader) leave(node ast.Node) {
	switch n := node.(type) {
	case *ast.Link:
		if !isTooltip(string(n.Destination), len(n.Title) > 0, r.words(n)) {
			r.addLink(n, n.Destination, n.Reference)
		}
	case *ast.Image:
		r.addLink(n, n.Destination, n.Reference)
	}
}

// isTooltip reports whether a link is there only to give a symbol a title, as in tables of contributors.
func isTooltip(destination string, titled bool, words string) bool {
	return titled && strings.HasPrefix(destination, "#") && bare(words) == ""
}

func (r *reader) addLink(n ast.Node, destination []byte, reference *ast.ReferenceLink) {
	if reference != nil {
		r.used[util.ToLinkReference(reference.Value)] = true
	} else if at, ok := r.destination(r.cursor, "](", destination); ok {
		r.cursor = at.offset + len(at.text)
		r.links = append(r.links, link{at, r.words(n), n.Kind() == ast.KindImage})
	}
}

func (r *reader) addDefinitions() {
	r.definitions = len(r.defined)
	for _, n := range r.defined {
		label := util.ToLinkReference(n.Label)
		if at, ok := r.destination(max(n.Pos(), 0), "]:", n.Destination); ok && r.used[label] {
			r.links = append(r.links, link{place: at, words: string(n.Label)})
		}
		delete(r.used, label) // the first definition wins
	}
}

// destination finds where a destination is written, just after the first opener from an offset.
func (r *reader) destination(from int, opener string, destination []byte) (place, bool) {
	_, rest, _ := strings.Cut(r.text[from:], opener)
	rest = strings.TrimLeft(rest, " \t\n<")
	return place{len(r.text) - len(rest), string(destination)}, len(destination) > 0 && strings.HasPrefix(rest, string(destination))
}

// addLabel looks for a reference link whose two halves meet in this piece of plain text.
func (r *reader) addLabel(s text.Segment) {
	i := strings.Index(r.text[s.Start:min(s.Stop+1, len(r.text))], "][")
	if i < 0 {
		return
	}
	line, column := lineAt(r.text, s.Start+i)
	for _, m := range danglingLabel().FindAllStringSubmatchIndex(line, -1) {
		if m[2] == column+2 {
			r.labels = append(r.labels, place{s.Start + i + 2, line[m[2]:m[3]]})
		}
	}
}

func (r *reader) addSpan(n *ast.CodeSpan) {
	code, ok := n.FirstChild().(*ast.Text)
	if !ok {
		return
	}
	r.cursor = code.Segment.Stop
	block := n.Parent()
	for ; block.Type() == ast.TypeInline; block = block.Parent() {
		if block.Kind() == ast.KindLink {
			return // the link says what is meant
		}
	}
	if n.ChildCount() == 1 {
		r.addSnippet(code.Segment, 0)
	}
}

func (r *reader) isShell(n *ast.FencedCodeBlock) bool {
	shells := []string{"", "sh", "bash", "zsh", "shell", "console", "shell-session", "shellsession", "sh-session", "terminal"}
	return slices.Contains(shells, strings.ToLower(string(n.Language(r.source))))
}

func (r *reader) noteGarbling(n *ast.FencedCodeBlock) {
	if language := string(n.Language(r.source)); language != "markdown" && language != "md" {
		return
	}
	opener, _ := lineAt(r.text, n.Info.Segment.Start)
	if inner := strings.Count(r.lines(n), "```"); strings.Count(opener, "`") == 3 && inner%2 == 1 {
		r.garbled = min(r.garbled, n.Info.Segment.Start)
	}
}

func (r *reader) addBlock(n ast.Node) {
	r.blocks++
	for i := range n.Lines().Len() {
		r.addSnippet(n.Lines().At(i), r.blocks)
	}
}

func (r *reader) addSnippet(s text.Segment, block int) {
	at := place{s.Start, strings.TrimRight(r.text[s.Start:s.Stop], "\n")}
	r.snippets = append(r.snippets, snippet{place: at, block: block})
}

// firstLine gives the first line of text in a block, which may be nil.
func (r *reader) firstLine(block ast.Node) string {
	for ; block != nil && block.Type() == ast.TypeBlock; block = block.FirstChild() {
		if block.Lines().Len() > 0 {
			line, _ := lineAt(r.text, block.Lines().At(0).Start)
			return line
		}
	}
	return ""
}

func (r *reader) lines(block ast.Node) string {
	lines := block.Lines()
	if lines.Len() == 0 {
		return ""
	}
	return r.text[lines.At(0).Start:lines.At(lines.Len()-1).Stop]
}

// words gives the text of an inline tree as a browser would.
func (r *reader) words(parent ast.Node) string {
	var b strings.Builder
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		switch n := child.(type) {
		case *ast.Text:
			if value := n.Value(r.source); n.IsRaw() {
				b.Write(value)
			} else {
				b.WriteString(html.UnescapeString(string(util.UnescapePunctuations(value))))
			}
		case *ast.AutoLink:
			b.Write(n.Label(r.source))
		case *ast.Image:
		default:
			b.WriteString(r.words(n))
		}
	}
	return b.String()
}
