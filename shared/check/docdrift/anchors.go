package docdrift

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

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

func (r *reader) addHeading(words string, badged bool) {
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
	r.headings = append(r.headings, heading{strings.TrimSpace(words), anchor, badged})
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
	if target == nil || target.reaches(anchor) {
		c.habits[c.shape(toAnchor)]++
		return
	}
	if c.siteMayReach(target, anchor) || c.isHashRoute(to.fragment) {
		return
	}
	d := defect{kind: missingAnchor, key: "anchor:" + target.title() + "#" + anchor, subject: to.fragment, holder: file, shape: c.shape(toAnchor)}
	d.proof = c.absence(`(?i)^#+ `+strings.ReplaceAll(regexp.QuoteMeta(anchor), "-", "[ -]")+`\s*$`, file)
	if h, certain := target.successor(anchor, l.words); h.anchor != "" {
		d.hint = fmt.Sprintf("#%s (the heading “%s”)", h.anchor, h.words)
		lostEmoji := strings.Trim(h.anchor, "-\ufe0f") == anchor
		if lostEmoji {
			d.shape = shape{} // a slip, however often it is made
		}
		// Where another generator may publish the page, GitHub's anchor is the repair only if the link follows its rules.
		githubStyle := !c.site && (!target.mayBePublished() || lostEmoji)
		if certain && (githubStyle || h.portable()) {
			written, _, _ := strings.Cut(l.text, "#")
			d.repair = written + "#" + strings.ReplaceAll(h.anchor, "\ufe0f", "%EF%B8%8F")
		}
	}
	c.fail(l.place, d)
}

// isHashRoute reports whether the fragment is the path of a page, which a script in the browser loads.
func (c *checker) isHashRoute(fragment string) bool {
	return strings.Contains(fragment, "/") && len(c.named(path.Base(fragment)+".md")) > 0
}

func (c *checker) checkLine(l link, file, number string) {
	text, ok := c.text(file)
	lines := strings.Count(strings.TrimSuffix(withLineFeeds(text), "\n"), "\n") + 1
	if first, err := strconv.Atoi(number); ok && err == nil && first > lines {
		c.fail(l.place, defect{kind: missingLine, key: "line:" + file + "#" + number, subject: number, holder: file, note: fmt.Sprintf("It ends at line %d.", lines)})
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

func (d *document) reaches(anchor string) bool {
	return d.anchors[anchor] || slices.ContainsFunc(explicitID().FindAllStringSubmatch(d.text, -1), func(m []string) bool { return fold(m[1]) == anchor })
}

// successor finds the heading that a missing anchor most likely meant. Each test counts only if one heading passes it.
func (d *document) successor(anchor, linkWords string) (meant heading, certain bool) {
	want := bare(anchor)
	digits := func(s string) string { return strings.Join(strings.FieldsFunc(s, unicode.IsLetter), "") }
	unnumbered := func(s string) string { return strings.TrimLeft(s, "0123456789") }
	tests := []struct {
		certain bool
		passes  func(have string) bool
	}{
		{true, func(have string) bool { return have == want }},
		{true, func(have string) bool { return have == bare(linkWords) && have != bare(d.title()) }},
		{true, func(have string) bool { return unnumbered(have) == unnumbered(want) }},
		{true, func(have string) bool {
			return len(want) >= 6 && digits(have) == digits(want) && levenshtein.ComputeDistance(have, want) <= 1+len(want)/16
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
		passed := slices.DeleteFunc(slices.Clone(d.headings), func(h heading) bool { return bare(h.words) == "" || !test.passes(bare(h.words)) })
		if len(passed) > 0 {
			return passed[0], test.certain && len(passed) == 1
		}
	}
	return heading{}, false
}
