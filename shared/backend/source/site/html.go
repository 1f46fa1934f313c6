package site

import (
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/saturday/saturday/shared/backend/source"
	"github.com/saturday/saturday/shared/backend/source/fetch"
)

// reader collects the text that a browser would show, and the links that may be followed.
type reader struct {
	base   *url.URL
	client *fetch.Client
	item   source.Item
	text   strings.Builder
}

func readHTML(markup io.Reader, base *url.URL, client *fetch.Client) (source.Item, error) {
	root, err := html.Parse(markup)
	if err != nil {
		return source.Item{}, fmt.Errorf("reading the page: %w", err)
	}
	r := &reader{base: base, client: client}
	r.visit(root)
	var lines []string
	for line := range strings.Lines(r.text.String()) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	r.item.Text = strings.Join(lines, "\n")
	return r.item, nil
}

func (r *reader) visit(n *html.Node) {
	if n.Type == html.TextNode {
		r.text.WriteString(n.Data)
	}
	if _, hidden := attribute(n, "hidden"); hidden {
		return
	}
	switch n.DataAtom {
	case atom.Script, atom.Style, atom.Template, atom.Noscript, atom.Svg, atom.Iframe, atom.Nav:
		return
	case atom.Title:
		if n.FirstChild != nil {
			r.item.Title = n.FirstChild.Data
		}
		return
	case atom.A:
		href, _ := attribute(n, "href")
		r.item.Links = append(r.item.Links, followable(r.base, href, r.client)...)
	case atom.Td, atom.Th:
		r.text.WriteString(" ")
	case atom.P, atom.Div, atom.Br, atom.Li, atom.Tr, atom.Pre, atom.Dt, atom.Dd, atom.Blockquote, atom.Section, atom.Article,
		atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		r.text.WriteString("\n")
		defer r.text.WriteString("\n")
	default:
	}
	for child := range n.ChildNodes() {
		r.visit(child)
	}
}

func attribute(n *html.Node, name string) (string, bool) {
	if i := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name }); i >= 0 {
		return n.Attr[i].Val, true
	}
	return "", false
}

// followable returns a link in full if it leads to another page on an allowed host, and else nothing.
func followable(base *url.URL, href string, client *fetch.Client) []string {
	href, _, _ = strings.Cut(strings.TrimSpace(href), "#")
	if u, err := base.Parse(href); href != "" && err == nil && client.Allows(u) {
		return []string{u.String()}
	}
	return nil
}
