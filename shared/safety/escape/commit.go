package escape

import (
	"regexp"
	"strings"
	"sync"
)

// skipCI matches the bracketed words with which a commit turns its checks off.
const skipCI = `\[(\s*(?:skip[ _-]+(?:ci|actions)|(?:ci|actions)[ _-]+skip|no[ _-]+ci)\s*)\]`

// rewrite replaces each match of a pattern with a template.
type rewrite struct {
	pattern  *regexp.Regexp
	template string
}

var commitRewrites = sync.OnceValue(func() []rewrite {
	return []rewrite{
		{regexp.MustCompile(`(?i)` + skipCI), "($1)"},
		{regexp.MustCompile(`(?i)(#|gh-)(\d)`), "$1 $2"},
		{regexp.MustCompile(`@\b`), "(at)"},
		// A trailer can name a co-author, skip checks or pose as a seal.
		{regexp.MustCompile(`(?m)^([ \t]*[A-Za-z0-9]+(?:-[A-Za-z0-9]+)+)[ \t]*:`), "$1 -"},
	}
})

// Commit writes s for a commit message, where it mentions nobody, refers to and closes no issue,
// skips no check and adds no trailer. The changes are visible, as git shows hidden characters as codes.
func Commit(s string) string {
	s = defang(Text(s))
	for _, r := range commitRewrites() {
		s = r.pattern.ReplaceAllString(s, r.template)
	}
	return Terminal(s)
}

// defang visibly breaks each address, as in https[:]//example[.]com.
func defang(s string) string {
	return host().ReplaceAllStringFunc(s, func(m string) string {
		name := strings.TrimRight(m, ".")
		if strings.EqualFold(name, "www") {
			name = m
		}
		return strings.NewReplacer(":", "[:]", ".", "[.]").Replace(name) + m[len(name):]
	})
}
