package docdrift

import (
	"path"
	"slices"
	"strings"
)

var (
	// A path with a folder in it, then perhaps a line number or a symbol.
	pathSpan = pattern(`^((?:[\pL\d_.][\pL\d_.@+-]*/)+(?:[\pL\d_.][\pL\d_.@+-]*)?)(?::[\w:.-]+|#L\d[\dL-]*)?$`)
	// Extensions are short and lower-case, which tells pkg/store.go from pkg/store.Open.
	fileExtension = pattern(`[^/]\.[a-z][a-z\d]{0,5}$`)
)

// checkPaths judges the code spans that have the form of a path.
func (c *checker) checkPaths() {
	for _, s := range c.doc.snippets {
		if m := pathSpan().FindStringSubmatch(s.text); s.block == 0 && m != nil {
			c.checkPath(place{s.offset, m[1]}, missingPath)
		}
	}
}

// checkPath reads a path from the document's folder, from each folder above, and as the tail of a longer one.
func (c *checker) checkPath(at place, kind kind) {
	clean := path.Clean(at.text)
	top, _, _ := strings.Cut(clean, "/")
	d := defect{kind: kind}
	for _, folder := range above(c.doc.path) {
		switch candidate := path.Join(folder, clean); {
		case outside(candidate):
		case c.mayExist(candidate) || c.excused(candidate):
			return
		default:
			d.places = append(d.places, candidate)
			if d.subject == "" && top != ".." && c.isDir(path.Join(folder, top)) {
				d.subject = candidate
			}
		}
	}
	if len(d.places) == 0 || c.endsAPath(clean) {
		return
	}
	// A file in a folder that exists is worth a model's look. Anything else may as well be a branch, a route or a package.
	if d.subject == "" {
		d.subject = d.places[len(d.places)-1]
	} else if fileExtension().MatchString(clean) && !placeholder().MatchString(clean) {
		d.confidence = c.doubt()
	}
	d.key = "file:" + d.subject
	d.pointAt = func(now string) string { return c.respell(at.text, d.subject, now) }
	if d.confidence == doubtful && d.redirect(c.otherCase(d.subject)) {
		d.confidence, d.note = certain, caseNote
	}
	c.fail(at, d)
}

// doubt is the confidence in a path or command of this document that history says nothing of.
func (c *checker) doubt() confidence {
	if c.role >= readme {
		return doubtful
	}
	return unlikely
}

func (t *tree) endsAPath(tail string) bool {
	return slices.ContainsFunc(t.named(path.Base(tail)), func(p string) bool { return strings.HasSuffix(p, "/"+tail) })
}

// respell writes another path from the same folder as the written one, or else from the top of the repository.
func (t *tree) respell(written, missing, now string) string {
	if !t.mayExist(now) || !pathSpan().MatchString("./"+now) {
		return ""
	}
	clean := path.Clean(written)
	base, sameStart := strings.CutSuffix(missing, clean)
	if rest, below := strings.CutPrefix(now, base); sameStart && below {
		now = rest
	}
	if !strings.Contains(written, clean) {
		return now
	}
	return strings.Replace(written, clean, now, 1)
}
