package docdrift

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// maxHeadings bounds the search for a similar heading, which compares a missing anchor with each.
const maxHeadings = 300

var (
	explicitID = pattern(`(?:\{:? ?|[^\n] \[)#([^\s}\]]+)(?:[\s}]|\]\s*\n)`)
	// GitHub and browsers supply these fragments themselves.
	suppliedAnchor = pattern(`^(|top|readme|start-of-content|repo-content-.*|.*-ov-file|fn(ref)?[-:].*|:~:.*|[/!].*)$`)
	lineAnchor     = pattern(`^L(\d+)(C\d+)?(-L?\d+(C\d+)?)?$`)
)

// slug makes a heading's anchor as GitHub does: lower case, spaces to hyphens, punctuation and symbols dropped.
func slug(words string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ' || r == '-':
			return '-'
		case unicode.In(r, unicode.L, unicode.M, unicode.Nd, unicode.Nl, unicode.Pc):
			return unicode.ToLower(r)
		}
		return -1
	}, words)
}

// fold removes the differences between a fragment and an anchor that GitHub overlooks.
func fold(anchor string) string {
	return strings.TrimPrefix(strings.ReplaceAll(strings.ToLower(anchor), "\u200d", ""), "user-content-")
}

// bare keeps only letters and digits, on which all ways of making an anchor agree.
func bare(anchor string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, anchor)
}

// addHeading notes a heading, and the first line of the text that follows it.
func (r *reader) addHeading(words, opening string) {
	base := slug(words)
	anchor := base
	for r.slugs[anchor] > 0 {
		anchor = base + "-" + strconv.Itoa(r.slugs[base])
		if r.slugs[anchor] > 0 {
			r.slugs[base]++
		}
	}
	r.slugs[anchor]++
	r.anchors[anchor] = true
	r.anchors[slug(strings.TrimSpace(words))] = true
	r.headings = append(r.headings, heading{words: strings.TrimSpace(words), anchor: anchor, bare: bare(words), opening: opening})
}

// sections maps every anchor of the document to the first line of its section, where it has one.
func (d *document) sections() map[string]string {
	sections := map[string]string{}
	for anchor := range d.anchors {
		sections[anchor] = ""
	}
	for _, h := range d.headings {
		sections[h.anchor] = h.opening
	}
	return sections
}

// checkAnchor judges the fragment of a link whose file exists.
func (c *checker) checkAnchor(l link, to reference, file string) {
	if m := lineAnchor().FindStringSubmatch(to.fragment); m != nil {
		c.checkLine(l, file, m[1])
		return
	}
	anchor := fold(to.fragment)
	if !isMarkdown(file) || suppliedAnchor().MatchString(anchor) {
		return
	}
	target := c.target(file)
	if target == nil || target.anchors[anchor] {
		return
	}
	d := defect{kind: missingAnchor, key: "anchor:" + target.title() + "#" + anchor, subject: to.fragment, holder: file, confidence: c.linkConfidence(l)}
	d.pointAt = func(now string) string {
		if !target.anchors[now] {
			return ""
		}
		written, _, _ := strings.Cut(l.text, "#")
		return written + "#" + strings.ReplaceAll(now, "\ufe0f", "%EF%B8%8F")
	}
	h, sure := target.successor(anchor, l.words)
	d.hint = h.anchor
	// A script in the browser may load a fragment as a path, and a manual may be published from another repository.
	published := inManual(target.path) && roleOf(target.path) != readme
	switch {
	case strings.Contains(anchor, "/") || published && anchor == h.joined() && !h.portable():
		d.confidence = unlikely
	case sure && (h.portable() || !c.site && !published) && d.redirect(h.anchor) && d.confidence == doubtful:
		d.confidence = certain
	}
	c.fail(l.place, d)
}

func (c *checker) checkLine(l link, file, number string) {
	lines := c.lengths.get(file, func() int {
		text, ok := c.text(file)
		if !ok {
			return math.MaxInt
		}
		return strings.Count(strings.TrimSuffix(withLineFeeds(text), "\n"), "\n") + 1
	})
	if first, err := strconv.Atoi(number); err == nil && first > lines {
		c.fail(l.place, defect{kind: missingLine, key: "line:" + file + "#" + number, subject: number, holder: file,
			confidence: c.linkConfidence(l), note: fmt.Sprintf("It ends at line %d.", lines)})
	}
}

// target parses a linked document. It is nil if the file cannot be read.
func (c *checker) target(file string) *document {
	if file == c.doc.path {
		return c.doc
	}
	return c.targets.get(file, func() *document {
		if text, ok := c.text(file); ok {
			return parse(file, text)
		}
		return nil
	})
}

// successor finds the heading that a missing anchor most likely meant. Each test counts only if one heading passes it.
func (d *document) successor(anchor, linkWords string) (meant heading, sure bool) {
	if len(d.headings) > maxHeadings {
		return heading{}, false
	}
	want, words, title := bare(anchor), bare(linkWords), bare(d.title())
	digits := func(s string) string { return strings.Join(strings.FieldsFunc(s, unicode.IsLetter), "") }
	unnumbered := func(s string) string { return strings.TrimLeft(s, "0123456789") }
	number := digits(want)
	tests := []struct {
		sure   bool
		passes func(have string) bool
	}{
		{true, func(have string) bool { return have == want }},
		{true, func(have string) bool { return have == words && have != title }},
		{true, func(have string) bool { return unnumbered(have) == unnumbered(want) }},
		{true, func(have string) bool {
			return len(want) >= 6 && digits(have) == number && levenshtein.ComputeDistance(have, want) <= 1+len(want)/16
		}},
		{true, func(have string) bool {
			// One word begins too many long headings.
			return len(want) >= 5 && strings.HasPrefix(have, want) && (strings.Contains(anchor, "-") || len(have) <= 2*len(want)+1)
		}},
		{false, func(have string) bool {
			return min(len(have), len(want)) >= 5 && (strings.Contains(have, want) || strings.Contains(want, have))
		}},
	}
	for _, test := range tests {
		passed := slices.DeleteFunc(slices.Clone(d.headings), func(h heading) bool { return h.bare == "" || !test.passes(h.bare) })
		if len(passed) > 0 {
			return passed[0], test.sure && len(passed) == 1
		}
	}
	return heading{}, false
}
