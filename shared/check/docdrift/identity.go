package docdrift

import (
	"slices"
	"strings"
)

var (
	declaredName = pattern(`(?m)^(?:module \S*?|\s{0,4}"?name"?\s*[:=]\s*"[^"]*?)([\w.-]+?)(?:/v\d+)?(?:",?)?$`)
	// Badges and issue links in a README point at its own repository.
	ownAddress = pattern(`github\.com/[\w.-]+/([\w.-]+)/(?:actions|workflows)/`)
	// As in "the [kubernetes/kubernetes] repo".
	namedRepository = pattern("(?i)[\\s(\\[`][\\w-]+/([\\w.-]+)`?\\]?(?:\\([^)]*\\))?\\s+repo(?:sitory)?\\b")
	cloneCommand    = pattern(`(?m)git clone \S+/([\w.-]+?)(?:\.git)?$`)
	// As in "Clone [the parser](https://github.com/acme/parser)". A git clone command is followed by its cd instead.
	clonedRepository = pattern("(?im)(?:^|[^t] )(?:clone|fork|checkout of)\\b[^\\n]{0,60}?(?:github\\.com/[\\w-]+/([\\w.-]*\\w)|[`\\[][\\w.-]+/([\\w-]+)[`\\]])")
)

// findOwnNames gathers what the repository calls itself, since a snapshot does not know where it came from.
func (t *tree) findOwnNames() []string {
	var names []string
	if text, ok := t.text("README.md"); ok {
		names = append(names, bare(parse("README.md", text).title()))
		if m := ownAddress().FindStringSubmatch(text); m != nil {
			names = append(names, bare(m[1]))
		}
	}
	for _, file := range [...]string{"go.mod", "package.json", "Cargo.toml", "pyproject.toml"} {
		text, _ := t.text(file)
		if m := declaredName().FindStringSubmatch(text); m != nil {
			names = append(names, bare(m[1]))
		}
	}
	return names
}

func (t *tree) isOwnName(name string) bool {
	return bare(name) != "" && slices.Contains(t.ownNames(), bare(name))
}

// clonedAnother reports whether the snippet's section has told the reader to get some other repository.
func (c *checker) clonedAnother(s snippet) bool {
	before := c.doc.text[:s.offset]
	if !c.site { // a site is often kept apart from the code that a whole page is about
		before = before[strings.LastIndex(before, "\n##")+1:]
	}
	named := clonedRepository().FindAllStringSubmatch(before, -1)
	if len(named) == 0 {
		return false
	}
	last := named[len(named)-1]
	return !c.isOwnName(strings.TrimSuffix(last[1]+last[2], ".git"))
}

// followsAnotherClone reports whether the page began its commands by cloning some other repository.
// The README is about this one under whatever name it clones it, and so is a page that also clones it by its own.
func (c *checker) followsAnotherClone(s snippet) bool {
	m := cloneCommand().FindStringSubmatch(c.doc.text[:s.offset])
	if m == nil || c.role == agent || len(c.ownNames()) == 0 || c.isOwnName(m[1]) {
		return false
	}
	clonesOwn := func(m []string) bool { return c.isOwnName(m[1]) }
	return !topLevel(c.doc.path) || c.role == contributor && !slices.ContainsFunc(cloneCommand().FindAllStringSubmatch(c.doc.text, -1), clonesOwn)
}

// speaksOfAnother reports whether the repository last named before the snippet is some other one.
func (c *checker) speaksOfAnother(s snippet) bool {
	if m := otherRepository().FindStringSubmatch(sentence(s)); m != nil && !c.isOwnName(m[2]) {
		return true
	}
	if c.clonedAnother(s) || c.followsAnotherClone(s) {
		return true
	}
	named := c.repositories()
	after, _ := slices.BinarySearchFunc(named, s.offset, func(m []int, offset int) int { return m[0] - offset })
	return after > 0 && !c.isOwnName(c.doc.text[named[after-1][2]:named[after-1][3]])
}
