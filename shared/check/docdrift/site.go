package docdrift

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/saturday/saturday/shared/repo/snapshot"
)

var (
	siteConfig = pattern(`^(mkdocs[\w.-]*\.ya?ml|zensical\.toml|(docusaurus|astro|vocs|rspress|source|theme)\.config\.\w+|_config\.ya?ml|book\.(toml|json)|` +
		`hugo\.(toml|ya?ml|json)|archetypes|conf\.py|(docs|mint|docfx|sidebars)\.json|\.vitepress|\.vuepress|_sidebar\.md|_toctree\.yml|_quarto\.yml|directory\.conf|\.gitbook(\.yaml)?|doxyfile(\.in)?|[\w-]+\.docc)$`)
	siteFolder = pattern(`(?i)(^|/)(docs?|documentation|website|site|www|content|wiki)/`)
	pageMatter = pattern(`(?m)^(title|layout|slug|permalink|id|weight|linkTitle|sidebar\w*|nav_order|page_title)\s*[:=]`)
	// Markup that GitHub shows as raw text.
	siteMarkup = pattern(`(?m)\)\{:? ?(\w+=|\.\w)|^\[//\]: # \(title:|^!!! \w|^:::+ ?\w|^\{%|^\{\{[<%]`)
	// Includes, directives and generators put headings on a page that its source does not show.
	composed = pattern(`(?m)--8<--|^#+ .*:\w+\[|^:::+ +[\w.]+\.\w|\{\{[#<%]|\{%|\{!|@include|\{(include|eval-rst)\}`)
	// So do components, unless the page only shows them as code.
	component = pattern(`(?m)^import .* from |^<[A-Z]\w+`)
	pageLabel = pattern(`(?m)^\([^()\n]+\)=\s*$`)
	fenced    = pattern("(?ms)^```.*?^```")
)

// findSites lists the folders that hold a site generator's configuration.
func (t *tree) findSites() []string {
	var roots []string
	for name, paths := range t.byName() {
		if strings.HasSuffix(name, ".md") && name != "_sidebar.md" || !siteConfig().MatchString(name) {
			continue
		}
		for _, p := range paths {
			if strings.HasSuffix(name, ".docc") {
				roots = append(roots, p)
			} else if !skippedFolder().MatchString(p) && !testFolder().MatchString(p) {
				roots = append(roots, path.Dir(p))
				if name == "book.toml" {
					roots = append(roots, path.Join(p, "../src"))
				}
			}
		}
	}
	return roots
}

// onSite reports whether the document is a page of a generated site, whose routes and anchors are its own.
func (t *tree) onSite(d *document) bool {
	if strings.HasSuffix(d.path, ".mdx") || pageMatter().MatchString(d.frontMatter) {
		return true
	}
	return slices.ContainsFunc(t.siteRoots(), func(root string) bool {
		switch {
		case root == ".":
			return siteFolder().MatchString(d.path) || roleOf(d.path) < readme && t.publishedWhole()
		case strings.HasPrefix(d.path, root+"/"):
			return true
		}
		// A site in website/ often takes its pages from the docs/ beside it.
		return siteFolder().MatchString(path.Base(root)+"/") && strings.HasPrefix(d.path, path.Join(root, "../docs")+"/")
	})
}

// publishedWhole reports whether a site at the top has no folder of its own, and so takes its pages from anywhere.
func (t *tree) publishedWhole() bool {
	return slices.ContainsFunc([]string{"mkdocs.yml", "_config.yml", "book.json"}, t.isFile) &&
		!slices.ContainsFunc([]string{"docs", "doc", "documentation", "website", "site", "www", "content"}, t.isDir)
}

// inExDoc reports whether an Elixir project publishes the page, which puts all of its pages in one folder.
func (t *tree) inExDoc(name string) bool {
	return roleOf(name) < readme && slices.ContainsFunc(t.named("mix.exs"), func(project string) bool {
		page := relative(path.Dir(project), name)
		text, _ := t.text(project)
		return !outside(page) && area(page) != "." && strings.Contains(text, `"`+area(page)+"/")
	})
}

// onUnknownSite reports whether the page is written for a generator that nothing in the repository names.
// Nothing can be said of how that resolves links.
func (c *checker) onUnknownSite() bool {
	return !c.site && c.role <= manual && siteMarkup().MatchString(c.doc.text)
}

// siteMayReach reports whether an anchor that GitHub lacks could work where the page is published.
func (c *checker) siteMayReach(target *document, anchor string) bool {
	if c.site || c.onSite(target) {
		return target.mayReach(anchor) || c.pageLabels()[bare(anchor)]
	}
	// A manual may be published by a generator that lives in another repository. Its anchors give that away.
	return target.mayBePublished() && slices.ContainsFunc(target.headings, func(h heading) bool {
		return anchor == h.joined() && !h.portable() || h.badged && strings.HasPrefix(h.joined(), anchor+"-")
	})
}

func (d *document) mayBePublished() bool { return inManual(d.path) && roleOf(d.path) != readme }

// joined is the commonest anchor outside GitHub: the heading's words, with one hyphen between them.
func (h heading) joined() string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(h.words), func(r rune) bool { return bare(string(r)) == "" }), "-")
}

// portable reports whether GitHub and other generators agree on the anchor, an emoji at either end aside.
func (h heading) portable() bool { return strings.Trim(h.anchor, "-\ufe0f") == h.joined() }

// mayReach allows for the ways in which generators make anchors.
func (d *document) mayReach(anchor string) bool {
	// Many drop accents, which decomposing leaves for bare to remove.
	plain := func(s string) string { return bare(norm.NFKD.String(s)) }
	want := plain(strings.TrimRight(anchor, "0123456789"))
	if composed().MatchString(d.text) || component().MatchString(fenced().ReplaceAllString(d.text, "")) ||
		strings.Contains(plain(d.frontMatter), want) || d.mayLabel(anchor) {
		return true
	}
	return slices.ContainsFunc(d.headings, func(h heading) bool {
		have := plain(h.anchor)
		parent, nested := strings.CutSuffix(anchor, "-"+h.anchor)
		return have == plain(anchor) || have == want || strings.TrimLeft(have, "0123456789") == want ||
			nested && d.anchors[parent] || strings.HasPrefix(have, want) && (h.badged || strings.ContainsAny(h.words, "{<(:"))
	})
}

// mayLabel reports whether the anchor is no heading's but a label's, which each generator has its own way to declare.
func (d *document) mayLabel(anchor string) bool {
	if strings.ContainsAny(anchor, "./: ") || strings.HasPrefix(anchor, "__") || strings.Contains(d.text, `"`+anchor+`"`) {
		return true
	}
	declared := `(?im)(^|[\s:=(\[{])` + regexp.QuoteMeta(anchor) + `[)\]}=]*\s*$`
	return strings.ContainsAny(anchor, "-_") && regexp.MustCompile(declared).MatchString(d.text)
}

// findPageLabels gathers MyST labels, which any page can reach by the fragment alone.
func (t *tree) findPageLabels() map[string]bool {
	found, err := t.code.Search(t.ctx, snapshot.Query{Pattern: `(^|\r)\([^()]+\)=\s*(\r|$)`, In: "**/*.md", Limit: 100_000})
	t.record(err)
	labels := map[string]bool{}
	for _, m := range slices.CompactFunc(found.Matches, func(a, b snapshot.Match) bool { return a.Path == b.Path }) {
		text, _ := t.text(m.Path)
		for _, label := range pageLabel().FindAllString(withLineFeeds(text), -1) {
			labels[bare(label)] = true
		}
	}
	return labels
}

// redirected reports whether a site's configuration names the page, and so may redirect or generate it.
func (t *tree) redirected(page string) bool {
	route := path.Join(path.Base(path.Dir(page)), strings.TrimSuffix(path.Base(page), path.Ext(page)))
	configs := slices.Concat(t.named("_redirects"), t.named("_redirects.yml"), t.named("redirects.json"), t.named("mkdocs.yml"), t.named("book.toml"))
	stem := path.Base(route)
	for _, folder := range above(page) {
		// Docsify keeps its aliases in the page that loads it.
		if text, _ := t.text(path.Join(folder, "index.html")); strings.Contains(text, "/"+stem+"'") || strings.Contains(text, "/"+stem+`"`) {
			return true
		}
	}
	return slices.ContainsFunc(configs, func(file string) bool {
		text, _ := t.text(file)
		return strings.Contains(text, route) || strings.Contains(text, " "+path.Base(page))
	})
}

// builtSite reports whether the file lies in the committed output of a generator of sites or of API clients.
func (t *tree) builtSite(name string) bool {
	return slices.ContainsFunc(above(name), func(folder string) bool {
		has := func(file string) bool { return t.isFile(path.Join(folder, file)) }
		if has(".openapi-generator/VERSION") || has(".swagger-codegen/VERSION") {
			return path.Dir(name) == path.Join(folder, "docs") || folder != "." && path.Dir(name) == folder
		}
		return folder != "." && has("index.html") && (has("modules.html") || has("genindex.html") || has("404.html") && has("sitemap.xml"))
	})
}
