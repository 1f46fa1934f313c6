package docdrift

import (
	"html"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/yuin/goldmark/util"

	"github.com/saturday/saturday/shared/repo/snapshot"
)

var (
	notLocal      = pattern(`^([a-zA-Z][\w+.-]*:|//|[@~]\w*/)|[{}<>$*|^\x60]|\.\.\.|…|%s|\.\./(blob|tree|issues|pulls?|wiki|releases|discussions)(/|$)`)
	placeholder   = pattern(`(?i)(^|[/_.-])(path[/_-]to|link[_-]to|your|my|some|foo|bar|baz|xxx+|xyz|placeholder|todo|tbd)([/_.-]|$)|^(url|link|path|file|image|href)$|[-_](url|link|here)$`)
	customaryFile = pattern(`^(LICEN[SC]E|COPYING|NOTICE|AUTHORS|CONTRIBUT|MAINTAINERS|(CODE)?OWNERS|CHANGE|README|INSTALL|\w+file$)`)
	unwritten     = pattern(`\b(TODO|TBD|WIP)\b|(?i:coming soon|to be (written|added|created)|not yet (written|available)|\((planned|todo|future|in progress)\))|^\s*[-*] \[ \] \[`)
	notProse      = pattern("`[^`]*`|\\]\\([^)]*\\)")
	mailAddress   = pattern(`^[\w.+-]+@[\w.-]+\.(com|org|net|io|dev|edu)$`)
	webAddress    = pattern(`^(www\.[\w.-]+|[\w.-]+\.(com|org|net|io|dev))(/|$)`)
)

// reference is a destination inside the repository, decoded.
type reference struct{ file, fragment string }

func parseReference(written string) (reference, bool) {
	written = strings.TrimSpace(html.UnescapeString(string(util.UnescapePunctuations([]byte(written)))))
	file, fragment, _ := strings.Cut(written, "#")
	file, _, _ = strings.Cut(file, "?")
	return reference{unescape(file), unescape(fragment)}, !notLocal().MatchString(written)
}

func unescape(s string) string {
	if decoded, err := url.PathUnescape(s); err == nil {
		return strings.ToValidUTF8(decoded, "\uFFFD")
	}
	return s
}

func (c *checker) checkLinks() {
	for _, l := range c.doc.links {
		to, ok := parseReference(l.text)
		if !ok {
			continue
		}
		switch file := c.resolve(to.file); {
		case c.isFile(file):
			c.checkAnchor(l, to, file)
		case c.isFile(path.Join(file, "README.md")): // GitHub shows a folder's README below its list of files
			c.checkAnchor(l, to, path.Join(file, "README.md"))
		case !c.mayExist(file) && !c.excused(file) && !c.worksElsewhere(to.file, file):
			c.failLink(l, to, file)
		}
	}
}

// linkConfidence is the confidence in a broken link that history says nothing of.
func (c *checker) linkConfidence(l link) confidence {
	line, column := c.doc.around(l.offset)
	quoted := strings.Count(line[:column], `"`)%2 == 1 && !strings.Contains(line[:column], "<")
	switch {
	case c.site || c.promised(l):
		return unlikely
	case c.forPeople && !quoted:
		return certain
	}
	return c.doubt()
}

// resolve applies GitHub's rule: a path is relative to the document, or with a leading slash to the repository.
func (c *checker) resolve(written string) string {
	switch {
	case written == "":
		return c.doc.path
	case written[0] == '/':
		return clamp(written)
	}
	return path.Join(c.doc.dir(), written)
}

// worksElsewhere reports whether a link that GitHub cannot follow works where it is meant to be read.
func (c *checker) worksElsewhere(written, file string) bool {
	switch {
	case outside(file): // the forge's own pages or a neighbouring checkout, unless the link only climbs too far
		return c.site || clamp(file) == c.doc.path || !c.isFile(clamp(file))
	case c.site:
		return written[0] == '/' || c.isFile(strings.TrimSuffix(file, ".html")+".md")
	}
	return c.readElsewhere(written)
}

// worksFromAbove allows for an agent, which reads a path from the top of the checkout or of its skill.
func (c *checker) worksFromAbove(written string) bool {
	return slices.ContainsFunc(above(c.doc.path), func(folder string) bool { return c.mayExist(path.Join(folder, written)) })
}

// promised reports whether the link's line says that its target is yet to be written.
func (c *checker) promised(l link) bool {
	line, _ := c.doc.around(l.offset)
	return unwritten().MatchString(notProse().ReplaceAllString(line, "] "))
}

// standsIn reports whether a link's path is a placeholder, or notation such as f[x](y).
func (c *checker) standsIn(written, file string) bool {
	// In a folder that exists, a name such as your-first-app.md is a real one.
	realName := c.isDir(path.Dir(file)) && isMarkdown(file) && strings.Count(path.Base(file), "-") > 1
	loneWord := !strings.ContainsAny(written, "./") && !customaryFile().MatchString(written) && len(c.named(written)) == 0 && len(c.byStem()[stem(file)]) == 0
	return placeholder().MatchString(written) && !realName || loneWord
}

// readElsewhere reports whether the link works from a symlink that shows this document in another folder.
func (c *checker) readElsewhere(written string) bool {
	return slices.ContainsFunc(c.named(path.Base(c.doc.path)), func(twin string) bool {
		e, _ := c.code.Stat(twin)
		return e.Mode == snapshot.Symlink && c.mayExist(path.Join(twin, "..", written))
	})
}

func (c *checker) failLink(l link, to reference, file string) {
	d := defect{kind: missingLink, key: "file:" + file, subject: file, goneFolder: c.goneFolder(file), confidence: c.linkConfidence(l)}
	if l.image {
		d.kind = missingImage
	}
	d.places = []string{clamp(file)}
	d.pointAt = func(now string) string {
		if !c.mayExist(now) {
			return ""
		}
		return c.rewrite(l.text, now)
	}
	fromRoot := clamp(to.file)
	if outside(to.file) && roleOf(fromRoot) == readme {
		fromRoot = "" // any folder on the way up may have had its own
	}
	now, sure := c.successor(file, fromRoot)
	if d.hint = now; strings.EqualFold(now, file) {
		d.note = caseNote
	}
	address := meantAddress(l.text)
	switch {
	case now == "" && address != "":
		d.subject, d.hint, d.repair, d.places, d.goneFolder = l.text, address, address, nil, ""
		d.note = "As it is written, the address is read as a file name."
	case c.standsIn(to.file, file) || c.isRoute(to.file) || c.isServedAsset(to.file) || !c.forPeople && c.worksFromAbove(to.file):
		d.confidence = unlikely
	case c.site && isMarkdown(file) && len(c.named(path.Base(file))) == 0 && !c.promised(l):
		d.confidence = doubtful // unless the generator makes that page
	case sure && d.redirect(now) && d.confidence == doubtful:
		d.confidence = certain
	}
	c.fail(l.place, d)
}

// meantAddress repairs a web or mail address that has lost its scheme or gained a second pair of brackets.
func meantAddress(written string) string {
	switch {
	case strings.HasPrefix(written, "(http") && strings.HasSuffix(written, ")"):
		return written[1 : len(written)-1]
	case mailAddress().MatchString(written):
		return "mailto:" + written
	case webAddress().MatchString(written):
		return "https://" + written
	}
	return ""
}

// rewrite points a destination at another file, and keeps its style, query and fragment.
func (c *checker) rewrite(written, file string) string {
	var tail string
	if i := strings.IndexAny(written, "?#"); i >= 0 {
		written, tail = written[:i], written[i:]
	}
	to := relative(c.doc.dir(), file)
	switch {
	case strings.HasPrefix(written, "/"):
		to = "/" + file
	case strings.HasPrefix(written, "./") && !outside(to):
		to = "./" + to
	}
	if strings.HasSuffix(written, "/") && c.isDir(file) {
		to += "/"
	}
	return strings.NewReplacer("%", "%25", " ", "%20", "(", "%28", ")", "%29", "#", "%23", "?", "%3F",
		`"`, "%22", "'", "%27", "<", "%3C", ">", "%3E", "\n", "%0A", ":", "%3A").Replace(to) + tail
}

// checkLabels reports reference links that nothing defines. Sites resolve such labels in ways of their own,
// and in a document with no definitions at all the brackets are more likely notation.
func (c *checker) checkLabels() {
	if c.site || c.doc.definitions == 0 {
		return
	}
	for _, at := range c.doc.labels {
		if label := strings.ToLower(at.text); !strings.Contains(c.lowerText(), "["+label+"]:") {
			c.fail(at, defect{
				kind: missingLabel, key: "label:" + c.doc.title() + "#" + label, subject: at.text, holder: c.doc.path,
				confidence: c.linkConfidence(link{place: at}),
			})
		}
	}
}
