package docdrift

import (
	"path"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/finding"
)

const makingWords = `creat\w+|(re)?generat\w+|produc(es?|ed)|outputs?|writ(es|ten)|sav(e|es|ed)|emit\w*`

var (
	// A path with a folder in it, then perhaps a line number or a symbol.
	pathSpan = pattern(`^((?:[\pL\d_.][\pL\d_.@+-]*/)+(?:[\pL\d_.][\pL\d_.@+-]*)?)(?::[\w:.-]+|#L\d[\dL-]*)?$`)
	// Extensions are short and lower-case, which tells pkg/store.go from pkg/store.Open.
	fileExtension = pattern(`[^/]\.[a-z][a-z\d]{0,5}$`)
	standIn       = pattern(`(?i:(^|[/_.-])(new|example|sample|name|x|abc|custom|hello)([/_.-]|$))|(^|/)(My|my|Your|your|New|Foo)[A-Z]|XX|YY|NN|\bv[NX]\b|X\.Y|NAME|[a-z]Name/|VERSION|\.\.\.|\d/\d+/?$`)
	// Words that show a path to be an example, an output, or a thing of the past or the future.
	unreal = pattern(`(?i)\b(` + makingWords + `|new|add(ing)? an?|e\.?g|examples?|for instance|such as|like|suppose|when you|imagine|say|` +
		`if|unless|can|may|could|might|recommended|optional\w*|would|will|planned|your|remov\w+|delet\w+|renam\w+|moved|formerly|previously|legacy|old|was|were|no longer|not|never|no|don.t|instead|defaults?|upstream|equivalent|` +
		`retired|lived|used to|migrated|obsolete|(git-?)?ignored|untracked|uncommitted|repo(sitory)? at)\b`)
	making = pattern(`(?i)\b(` + makingWords + `)\b`)
	// As in "in that repo" and "in the Linux repository".
	otherRepository = pattern(`\b(that|their|its|own|separate|other|sibling|the (\p{Lu}[\w.-]*)) (repo|repository|source tree)\b`)
	// What a build or a run leaves behind.
	product       = pattern(`\.(wasm|o|a|so|dll|dylib|exe|elf|bin|jar|war|class|whl|log|pid|sock|db|sqlite3?|zip|gz|tgz)$`)
	capitals      = pattern(`(^|[/_.-])[A-Z]{3,}([/_.-]|$)`)
	unrealSection = pattern(`(?i)\b(examples?|tutorial|migrat\w+|upgrad\w+|outputs?|generated|planned|future|roadmap|todo|history|changelog|removed|created|your|(add|creat|writ)(e|ing)? (a )?new)\b`)
	// What only looks like such words: code, addresses and ways of pointing.
	notProse     = pattern("`[^`]*`|\\]\\([^)]*\\)|\\bcan (be found|find|see|read)")
	sentenceEnd  = pattern(`[.!?]\s+[A-Z]`)
	sampleFolder = pattern(`(^|/)(tests?|spec|examples?|samples?|templates?|dummy|demo|fixtures|testdata)/`)
	upkeepFolder = pattern(`^(scripts?|tools|hack|docs?)/`)
	sourceFolder = pattern(`^(src|lib|pkg|internal|cmd|tests?)/`)
	// Every project has these folders, so a path in one says nothing about whose project is meant.
	toolFolder = pattern(`^\.|^(build|dist|out|target|bin|tmp|node_modules)/`)
)

// standing is how a mentioned path relates to the tree.
type standing int

const (
	foreign standing = iota // nothing ties it to this repository
	present
	absent
)

// checkPaths judges the code spans that name a path in the repository.
func (c *checker) checkPaths() {
	type mention struct {
		snippet
		file string
	}
	var missing []mention
	var count [absent + 1]int
	for _, s := range c.doc.snippets {
		m := pathSpan().FindStringSubmatch(s.text)
		if s.block != 0 || m == nil {
			continue
		}
		s.text = m[1]
		file, state := c.locatePath(s.text)
		if state == present || fileExtension().MatchString(s.text) {
			count[state]++
		}
		if state == absent && c.assertsPath(s, file) {
			missing = append(missing, mention{s, file})
		}
	}
	c.claims += count[present]
	// Where most paths are of some other tree, the few that resemble this one do so by chance.
	if c.role < contributor && count[foreign] > count[present] || (c.role == manual || c.role == agent && !topLevel(c.doc.path)) && count[absent] > count[present]+2 {
		return
	}
	first := len(c.defects)
	for _, m := range missing {
		c.claims++
		c.failPath(m.place, m.file, missingPath)
	}
	c.corroborate(first, count[present])
}

// locatePath reads a path from the document's folder, from each folder above, and as the tail of a longer one.
func (c *checker) locatePath(written string) (file string, state standing) {
	clean := path.Clean(written)
	top, rest, _ := strings.Cut(clean, "/")
	if c.isOwnName(top) && rest != "" && c.mayExist(rest) {
		return "", present // written from outside the checkout
	}
	for _, folder := range above(c.doc.path) {
		candidate := path.Join(folder, clean)
		switch {
		case outside(candidate):
		case c.mayExist(candidate):
			return "", present
		case c.excused(candidate):
			return "", foreign
		case file == "" && top != ".." && c.isDir(path.Join(folder, top)):
			file, state = candidate, absent
		}
	}
	tails := keep(c.named(path.Base(clean)), func(p string) bool { return strings.HasSuffix(p, "/"+clean) })
	switch {
	case len(tails) == 0 && state == foreign && c.folderIsGone(clean):
		return clean, absent
	case len(tails) == 0:
		return file, state
	case slices.ContainsFunc(tails, func(p string) bool { return !sampleFolder().MatchString(p) }):
		return "", present
	}
	return "", foreign // only a sample project has it, which stands for the reader's own
}

// folderIsGone reports whether a path is this repository's even though its first folder is no longer there.
func (c *checker) folderIsGone(clean string) bool {
	if !topLevel(c.doc.path) || c.role < readme || !fileExtension().MatchString(clean) {
		return false
	}
	return upkeepFolder().MatchString(clean) || sourceFolder().MatchString(clean) && (c.role > readme || len(c.named(path.Base(clean))) == 1)
}

// assertsPath reports whether the text says that the path is there, now, in this repository.
func (c *checker) assertsPath(s snippet, file string) bool {
	if placeholder().MatchString(s.text) || standIn().MatchString(s.text) || unreal().MatchString(sentence(s)) || unrealSection().MatchString(s.section) || c.speaksOfAnother(s) {
		return false
	}
	if product().MatchString(s.text) || c.holdsVariable(file) || c.madeByReader(s) {
		return false
	}
	if (c.role < contributor || c.role == agent && !topLevel(c.doc.path)) && toolFolder().MatchString(path.Clean(s.text)) {
		return false
	}
	if fileExtension().MatchString(s.text) {
		// An import names the compiled file, and a template stands for the file made from it.
		return !slices.ContainsFunc(c.filesIn(path.Dir(file)), func(p string) bool { return strings.HasPrefix(p, file+".") })
	}
	// Without an extension it may be a branch, a package, a route, an import, a symbol or a folder made at run time.
	if clean := path.Clean(s.text); file != clean && file != path.Join(c.doc.dir(), clean) {
		return false
	}
	name := path.Base(file)
	return strings.HasSuffix(s.text, "/") ||
		strings.Count(s.text, "/") > 1 && name == strings.ToLower(name) && !strings.Contains(name, ".") && c.isDir(path.Dir(file)) && c.respelled(file) == ""
}

// holdsVariable reports whether the missing part of a path has a word in capitals, as in src/os_GOOS.h.
func (c *checker) holdsVariable(file string) bool {
	folders := above(file)
	rest := relative(folders[slices.IndexFunc(folders, c.isDir)], file)
	if isMarkdown(rest) || path.Ext(rest) == ".txt" {
		rest = path.Dir(rest) // documents are often named in capitals
	}
	return capitals().MatchString(rest)
}

// madeByReader reports whether the path is the caption of a listing in a manual, or is made elsewhere in the document.
func (c *checker) madeByReader(s snippet) bool {
	return s.caption && c.role < contributor || slices.ContainsFunc(c.doc.snippets, func(other snippet) bool {
		return other.block == 0 && other.text == s.text && making().MatchString(sentence(other))
	})
}

// sentence gives the words around a snippet, with the sentence that introduces its list, and without code or addresses.
func sentence(s snippet) string {
	before, after, _ := strings.Cut(s.prose, "`"+s.text)
	if ends := sentenceEnd().FindAllStringIndex(before, -1); len(ends) > 0 {
		before = before[ends[len(ends)-1][1]-1:]
	}
	if end := sentenceEnd().FindStringIndex(after); end != nil {
		after = after[:end[0]]
	}
	return notProse().ReplaceAllString(before+"`"+after, " ")
}

func (c *checker) failPath(at place, file string, kind kind) {
	d := defect{kind: kind, key: "file:" + file, subject: file, proof: finding.Evidence{NoFile: file}}
	now, certain := c.successor(file, "")
	d.hint = now
	if strings.EqualFold(now, file) {
		d.note = caseNote
	}
	// The repair starts from the same folder as the path that it replaces.
	if base, ok := strings.CutSuffix(file, path.Clean(at.text)); ok && certain && strings.HasPrefix(now, base) && pathSpan().MatchString("./"+now) {
		d.repair = strings.Replace(at.text, path.Clean(at.text), strings.TrimPrefix(now, base), 1)
	}
	c.fail(at, d)
}
