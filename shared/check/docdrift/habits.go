package docdrift

import (
	"path"
	"slices"
	"strings"
)

// No list of generators is ever whole, so a folder is also judged by its own links: what nearly all of them do is a
// convention, and what a few do is drift.
const (
	minRoutes = 3  // links written as routes that show a folder to be published
	longRun   = 12 // things missing in one shape that show a convention,
	shortRun  = 5  // or this many, if the shape is one that GitHub's readers seldom meet
)

// shape is a way of linking in one folder.
type shape struct {
	folder string
	form   form
}

type form string

const (
	toPage   form = "page"
	toImage  form = "image"
	toAnchor form = "anchor"
	toFolder form = "folder" // or anything else with no extension
	toOther  form = "other"
	byLabel  form = "label"
	// byRoute is a link that reaches nothing on GitHub, but would on a site.
	byRoute form = "route"
)

func formOf(file string) form {
	switch {
	case isMarkdown(file):
		return toPage
	case isImage(file):
		return toImage
	case path.Ext(file) == "":
		return toFolder
	}
	return toOther
}

// habits counts the links that hold, and those that are routes.
type habits map[shape]int

// shape places a link of this document. A folder's index page belongs with the pages beside that folder.
func (c *checker) shape(f form) shape {
	folder := c.doc.dir()
	if strings.HasPrefix(strings.TrimPrefix(path.Base(c.doc.path), "_"), "index.") && path.Dir(folder) != "." {
		folder = path.Dir(folder)
	}
	return shape{folder, f}
}

// looksLikeRoute reports whether a link that reaches nothing names a page as a site would.
func (t *tree) looksLikeRoute(written string) bool {
	written, _, _ = strings.Cut(written, "#")
	page := strings.TrimSuffix(path.Base(written), ".html")
	if written == "" || path.Ext(page) != "" || strings.Contains(written, ":") || strings.HasPrefix(written, "//") {
		return false
	}
	return written[0] == '/' || len(t.named(page+".md")) > 0
}

// published lists the folders whose documents reach each other more often by route than by path.
// The top of the repository stands only for the files directly in it.
func (h habits) published() map[string]bool {
	below := habits{}
	for s, n := range h {
		below[s] += n
		for _, folder := range above(s.folder) {
			if folder != "." {
				below[shape{folder, s.form}] += n
			}
		}
	}
	folders := map[string]bool{}
	for s, n := range below {
		if s.form == byRoute && n >= minRoutes && n > below[shape{s.folder, toPage}] {
			folders[s.folder] = true
		}
	}
	return folders
}

// inPublished reports whether a document is a page in one of those folders. Guides are read on GitHub all the same.
func inPublished(folders map[string]bool, name string) bool {
	return roleOf(name) < readme && slices.ContainsFunc(above(name), func(folder string) bool {
		return folders[folder] && (folder != "." || path.Dir(name) == ".")
	})
}

// withoutConventions drops the runs: many links of one shape that fail, where few hold and no move explains it.
func (h habits) withoutConventions(defects []defect) []defect {
	unexplained, seen := habits{}, map[shape]map[string]bool{}
	for _, d := range defects {
		if seen[d.shape] == nil {
			seen[d.shape] = map[string]bool{}
		}
		if d.mayBeConvention() && !seen[d.shape][d.key] {
			seen[d.shape][d.key] = true
			unexplained[d.shape]++
		}
	}
	return slices.DeleteFunc(defects, func(d defect) bool {
		failed, held := unexplained[d.shape], h[d.shape]
		// A site has more ways to make a link work than GitHub has, so a smaller share is enough.
		return d.mayBeConvention() && failed >= d.shape.form.run() && (failed > 2*held || d.onSite && 2*failed > held)
	})
}

func (f form) run() int {
	if f == toFolder || f == toOther || f == byLabel {
		return shortRun
	}
	return longRun
}

// mayBeConvention is false where only GitHub's rules can apply, or a move explains the failure.
func (d defect) mayBeConvention() bool {
	switch f := d.shape.form; {
	case f == "" || d.role >= readme && topLevel(d.path):
		return false
	case f == toAnchor || f == byLabel:
		return true
	case f == toPage || f == toImage:
		return d.onSite && d.role < readme && d.repair == ""
	}
	return d.repair == ""
}

// area names the part of the repository whose habits bear on a document.
func area(name string) string {
	top, _, nested := strings.Cut(name, "/")
	if !nested {
		return "."
	}
	return top
}
