package docdrift

import (
	"path"
	"slices"
	"strings"
)

var (
	siteConfig = pattern(`^(mkdocs[\w.-]*\.ya?ml|zensical\.toml|(docusaurus|astro|vocs|rspress|source|theme)\.config\.\w+|_config\.ya?ml|book\.(toml|json)|mix\.exs|` +
		`hugo\.(toml|ya?ml|json)|archetypes|conf\.py|(docs|mint|docfx|sidebars)\.json|\.vitepress|\.vuepress|_sidebar\.md|_toctree\.yml|_quarto\.yml|directory\.conf|\.gitbook(\.yaml)?|doxyfile(\.in)?|[\w-]+\.docc)$`)
	siteFolder = pattern(`(?i)(^|/)(docs?|documentation|website|site|www|content|wiki)/`)
	pageMatter = pattern(`(?m)^(title|layout|slug|permalink|id|weight|linkTitle|sidebar\w*|nav_order|page_title)\s*[:=]`)
	// Markup that GitHub shows as raw text.
	siteMarkup = pattern(`(?m)\)\{:? ?(\w+=|\.\w)|^\[//\]: # \(title:|^!!! \w|^:::+ ?\w|^\{%|^\{\{[<%]`)
)

// findSites lists the folders that hold a site generator's configuration.
func (t *tree) findSites() []string {
	var roots []string
	for name, paths := range t.byName() {
		if strings.HasSuffix(name, ".md") && name != "_sidebar.md" || !siteConfig().MatchString(name) {
			continue
		}
		for _, p := range paths {
			if !skippedFolder().MatchString(p) && !testFolder().MatchString(p) {
				roots = append(roots, path.Dir(p))
			}
		}
	}
	return roots
}

// onSite reports whether the document may be a page of a generated site, whose routes and anchors are its own.
func (t *tree) onSite(d *document) bool {
	guide := roleOf(d.path) >= readme
	if strings.HasSuffix(d.path, ".mdx") || pageMatter().MatchString(d.frontMatter) || !guide && siteMarkup().MatchString(d.text) {
		return true
	}
	return slices.ContainsFunc(t.siteRoots(), func(root string) bool {
		if root == "." {
			return !guide || siteFolder().MatchString(d.path)
		}
		// A site in website/ often takes its pages from the docs/ beside it.
		return strings.HasPrefix(d.path, root+"/") ||
			siteFolder().MatchString(path.Base(root)+"/") && strings.HasPrefix(d.path, path.Join(root, "../docs")+"/")
	})
}

// isRoute reports whether a link has a form that only a site resolves, whether or not one is configured here.
func (c *checker) isRoute(written string) bool {
	ext := path.Ext(written)
	return ext == ".html" || ext == "" && (written[0] == '/' || c.role < readme && c.namesPage(written))
}

func (c *checker) namesPage(route string) bool {
	return len(c.named(strings.TrimSuffix(path.Base(route), ".html")+".md")) > 0
}

// portable reports whether GitHub and other generators agree on the anchor, an emoji at either end aside.
func (h heading) portable() bool { return strings.Trim(h.anchor, "-\ufe0f") == h.joined() }

// joined is the commonest anchor outside GitHub: the heading's words, with one hyphen between them.
func (h heading) joined() string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(h.words), func(r rune) bool { return bare(string(r)) == "" }), "-")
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

// linksByRoute reports whether a page shows itself to be on a site, by naming two other pages as routes.
func (c *checker) linksByRoute() bool {
	routes := 0
	for _, l := range c.doc.links {
		if to, ok := parseReference(l.text); ok && !c.mayExist(c.resolve(to.file)) && c.namesPage(to.file) {
			routes++
		}
	}
	return c.role < readme && routes >= 2
}

// isServedAsset reports whether a link starts from a server's top, which has other folders than the repository's.
func (c *checker) isServedAsset(written string) bool {
	top, _, _ := strings.Cut(clamp(written), "/")
	return written[0] == '/' && !isMarkdown(written) && !c.isDir(top)
}
