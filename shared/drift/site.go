package drift

import (
	"path"
	"slices"
	"strings"
)

var (
	siteConfig = pattern(`^(mkdocs[\w.-]*\.ya?ml|zensical\.toml|(docusaurus|astro|vocs|rspress|source|theme)\.config\.\w+|_config\.ya?ml|book\.(toml|json)|` +
		`hugo\.(toml|ya?ml|json)|conf\.py|(docs|mint|docfx|sidebars)\.json|\.vitepress|\.vuepress|_sidebar\.md|_toctree\.yml|_quarto\.yml|\.gitbook(\.yaml)?|doxyfile(\.in)?|[\w-]+\.docc)$`)
	siteFolder = pattern(`(?i)(^|/)(docs?|documentation|website|site|www|content|wiki)/`)
	pageMatter = pattern(`(?m)^(title|layout|slug|permalink|id|weight|linkTitle|sidebar\w*|nav_order|page_title)\s*[:=]`)
	// Includes and generators put headings on a page that its source does not show.
	composed = pattern(`(?m)--8<--|^:::+ +[\w.]+\.\w|\{\{[#<%]|\{%|\{!|@include|^import .* from |\{(include|eval-rst)\}|^<[A-Z]\w+`)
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
			return siteFolder().MatchString(d.path)
		case strings.HasPrefix(d.path, root+"/"):
			return true
		}
		// A site in website/ often takes its pages from the docs/ beside it.
		return siteFolder().MatchString(path.Base(root)+"/") && strings.HasPrefix(d.path, path.Join(root, "../docs")+"/")
	})
}
