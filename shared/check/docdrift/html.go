package docdrift

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/text"
	"golang.org/x/net/html"
)

// addHTML reads the links, images, ids and headings in a piece of raw HTML.
func (r *reader) addHTML(lines *text.Segments, closure text.Segment) {
	if lines.Len() == 0 {
		return
	}
	offset := lines.At(0).Start
	r.cursor = max(lines.At(lines.Len()-1).Stop, closure.Stop)
	tokens := html.NewTokenizer(strings.NewReader(r.text[offset:r.cursor]))
	var words strings.Builder // since the last heading opened
	for tokens.Next() != html.ErrorToken {
		raw := place{offset, string(tokens.Raw())}
		offset += len(raw.text)
		token := tokens.Token()
		isHeading := len(token.Data) == 2 && token.Data[0] == 'h' && '1' <= token.Data[1] && token.Data[1] <= '6'
		switch token.Type {
		case html.TextToken:
			words.WriteString(token.Data)
		case html.EndTagToken:
			if isHeading {
				r.addHeading(words.String(), "")
			}
		case html.StartTagToken, html.SelfClosingTagToken:
			if isHeading {
				words.Reset()
			}
			r.addTag(token, raw)
		}
	}
}

func (r *reader) addTag(tag html.Token, raw place) {
	titled := slices.ContainsFunc(tag.Attr, func(a html.Attribute) bool { return a.Key == "title" })
	for _, a := range tag.Attr {
		switch {
		case a.Key == "id" || a.Key == "name":
			r.anchors[fold(a.Val)] = true
		case a.Key == "href" && isTooltip(a.Val, titled, ""):
		case tag.Data == "a" && a.Key == "href", tag.Data == "img" && a.Key == "src",
			tag.Data == "source" && a.Key == "srcset" && !strings.ContainsAny(a.Val, " ,"):
			key := max(strings.Index(raw.text, a.Key), 0)
			if i := strings.Index(raw.text[key:], a.Val); i >= 0 && a.Val != "" {
				r.links = append(r.links, link{place: place{raw.offset + key + i, a.Val}, image: tag.Data != "a"})
			}
		}
	}
}
