package docdrift

import (
	"html"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/util"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

var (
	notLocal      = pattern(`^([a-zA-Z][\w+.-]*:|//|[@~]\w*/)|[{}<>$*|^\x60]|\.\.\.|…|%s|\.\./(blob|tree|issues|pulls?|wiki|releases|discussions)(/|$)`)
	placeholder   = pattern(`(?i)(^|[/_.-])(path[/_-]to|link[_-]to|your|my|some|foo|bar|baz|xxx+|xyz|placeholder|todo|tbd)([/_.-]|$)|^(url|link|path|file|image|href)$|[-_](url|link|here)$`)
	customaryFile = pattern(`^(LICEN[SC]E|COPYING|NOTICE|AUTHORS|CONTRIBUT|MAINTAINERS|(CODE)?OWNERS|CHANGE|README|INSTALL|\w+file$)`)
	unwritten     = pattern(`\b(TODO|TBD|WIP)\b|(?i:coming soon|to be (written|added|created)|not yet (written|available)|\((planned|todo|future|in progress)\))|^\s*[-*] \[ \] \[`)
	// The source of a document that is written to the top of the repository.
	sourceName  = pattern(`\.(src|in|source)\.md$`)
	mailAddress = pattern(`^[\w.+-]+@[\w.-]+\.(com|org|net|io|dev|edu)$`)
	webAddress  = pattern(`^(www\.[\w.-]+|[\w.-]+\.(com|org|net|io|dev))(/|$)`)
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
		file := c.resolve(to.file)
		exists := ok && c.mayExist(file)
		switch {
		case exists && to.file != "":
			c.habits[c.shape(formOf(file))]++
		case !exists && c.looksLikeRoute(l.text):
			c.habits[c.shape(byRoute)]++
		}
		if !ok {
			continue
		}
		c.claims++
		switch {
		case c.isFile(file):
			c.checkAnchor(l, to, file)
		case !exists && c.meantAsFile(to.file, file) && !c.promised(l):
			c.failLink(l, to, file)
		}
	}
}

// promised reports whether the link's line says that its target is yet to be written.
func (c *checker) promised(l link) bool {
	line, _ := lineAt(c.doc.text, l.offset)
	return unwritten().MatchString(notProse().ReplaceAllString(line, "] "))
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

// meantAsFile reports whether a link that reaches nothing was meant to reach a committed file.
func (c *checker) meantAsFile(written, file string) bool {
	if outside(file) {
		// Such links reach the forge's own pages or a neighbouring checkout, unless they only climb too far.
		inside := clamp(file)
		return !c.site && inside != c.doc.path && c.isFile(inside)
	}
	// In a folder that exists, a name such as your-first-app.md is a real one.
	realName := c.isDir(path.Dir(file)) && isMarkdown(file) && strings.Count(path.Base(file), "-") > 1
	if placeholder().MatchString(written) && !realName || c.excused(file) || c.isRoute(written, file) {
		return false
	}
	// A lone word that names nothing anywhere is more likely notation, as in f[x](y), or a variable.
	if !strings.ContainsAny(written, "./") && !customaryFile().MatchString(written) && len(c.named(written)) == 0 && c.respelled(file) == "" {
		return false
	}
	// An agent reads its instructions from the top of the checkout, and a skill's from the top of the skill.
	if (c.role == agent || sourceName().MatchString(c.doc.path)) && c.mayExist(path.Clean(written)) || slices.ContainsFunc(above(c.doc.path), func(folder string) bool {
		return c.isFile(path.Join(folder, "SKILL.md")) && c.mayExist(path.Join(folder, written))
	}) {
		return false
	}
	if inToolFolder(c.doc.path) && (c.mayExist(path.Clean(written)) || inToolFolder(path.Clean(written)) && !strings.HasPrefix(written, "../")) {
		return false
	}
	return !c.readElsewhere(written)
}

// isRoute reports whether a site or a wiki would serve something at the link.
func (c *checker) isRoute(written, file string) bool {
	ext := path.Ext(file)
	rooted := written[0] == '/'
	if c.site {
		return rooted || !isMarkdown(file) && !isImage(file) || c.siteFinds(written, file)
	}
	if top, _, _ := strings.Cut(file, "/"); rooted && !isMarkdown(file) && (ext == "" || !c.isDir(top)) {
		return true
	}
	page := strings.TrimSuffix(file, ".html")
	return c.role < readme && ext == ".html" && !webAddress().MatchString(written) ||
		c.role != readme && siteFolder().MatchString(c.doc.path) && (c.isFile(page+".md") || ext == ".html")
}

// siteFinds reports whether a generator could find a page or an image that is not where the link says.
func (c *checker) siteFinds(written, file string) bool {
	stem := strings.TrimSuffix(file, path.Ext(file))
	if slices.ContainsFunc([]string{".md", ".mdx", ".ipynb", ".rst"}, func(ext string) bool { return c.isFile(stem + ext) }) || c.redirected(file) {
		return true
	}
	// Generators also look for pages from the site's top, and keep images in folders of their own.
	tail := "/" + clamp(written)
	return slices.ContainsFunc(c.named(path.Base(file)), func(p string) bool {
		top, found := strings.CutSuffix("/"+p, tail)
		return c.flatSite || !c.linksByPath() || found && (isImage(p) || strings.HasPrefix("/"+c.doc.path, top+"/"))
	})
}

// linksByPath reports whether any link in the document reaches another file by GitHub's rule.
func (c *checker) linksByPath() bool {
	return slices.ContainsFunc(c.doc.links, func(l link) bool {
		to, ok := parseReference(l.text)
		return ok && to.file != "" && c.isFile(c.resolve(to.file))
	})
}

func isImage(name string) bool {
	return slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp"}, strings.ToLower(path.Ext(name)))
}

// readElsewhere reports whether the link works from a symlink that shows this document in another folder.
func (c *checker) readElsewhere(written string) bool {
	return slices.ContainsFunc(c.named(path.Base(c.doc.path)), func(twin string) bool {
		e, _ := c.code.Stat(twin)
		return e.Mode == snapshot.Symlink && c.mayExist(path.Join(twin, "..", written))
	})
}

func (c *checker) failLink(l link, to reference, file string) {
	d := defect{kind: missingLink, key: "file:" + file, subject: file, shape: c.shape(formOf(file))}
	if l.image {
		d.kind = missingImage
	}
	if !outside(file) {
		d.proof = finding.Evidence{NoFile: file}
	}
	fromRoot := clamp(to.file)
	if outside(to.file) && roleOf(fromRoot) == readme {
		fromRoot = "" // any folder on the way up may have had its own
	}
	now, certain := c.successor(file, fromRoot)
	if now != "" {
		d.hint = now
		if strings.EqualFold(now, file) {
			d.note = caseNote
		}
		if certain {
			d.repair = c.rewrite(l.text, now)
		}
	} else if address := meantAddress(l.text); address != "" {
		d.subject, d.hint, d.repair = l.text, address, address
		d.note = "As it is written, the address is read as a file name."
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
	c.habits[c.shape(byLabel)] += c.doc.definitions
	for _, at := range c.doc.labels {
		search := `(?i)\[` + regexp.QuoteMeta(at.text) + `\]:`
		if regexp.MustCompile(search).MatchString(c.doc.text) {
			continue
		}
		c.claims++
		c.fail(at, defect{
			kind: missingLabel, key: "label:" + c.doc.title() + "#" + strings.ToLower(at.text), subject: at.text, holder: c.doc.path,
			proof: finding.Evidence{Absent: search, In: c.doc.path}, shape: c.shape(byLabel),
		})
	}
}
