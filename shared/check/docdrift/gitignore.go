package docdrift

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// ignoreRule is one line of a .gitignore, as a glob relative to that file's folder.
type ignoreRule struct {
	glob    string
	negated bool
}

// gitIgnores reports whether git would ignore the path, as a file or as a folder.
func (t *tree) gitIgnores(name string) bool {
	folders := above(name)
	slices.Reverse(folders)
	for depth := range folders {
		part := name
		if depth+1 < len(folders) {
			part = folders[depth+1]
		}
		if t.lastRuleIgnores(part, folders[:depth+1]) {
			return true
		}
	}
	return false
}

func (t *tree) lastRuleIgnores(name string, folders []string) (ignored bool) {
	for _, folder := range folders {
		rules := t.ignores.get(folder, func() []ignoreRule {
			text, _ := t.text(path.Join(folder, ".gitignore"))
			return parseIgnore(text)
		})
		for _, rule := range rules {
			if doublestar.MatchUnvalidated(rule.glob, strings.TrimPrefix(name, folder+"/")) {
				ignored = !rule.negated
			}
		}
	}
	return ignored
}

func parseIgnore(text string) []ignoreRule {
	var rules []ignoreRule
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		glob, negated := strings.CutPrefix(strings.TrimSuffix(line, "/"), "!")
		if !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		rules = append(rules, ignoreRule{strings.TrimPrefix(glob, "/"), negated})
		// A folder whose whole content is ignored is as absent from a checkout as an ignored one.
		if folder, ok := strings.CutSuffix(glob, "/*"); ok && !negated && !strings.Contains(text, "!"+folder) {
			rules = append(rules, ignoreRule{glob: strings.TrimPrefix(folder, "/")})
		}
	}
	return rules
}
