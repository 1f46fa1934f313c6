package escape

import (
	"regexp"
	"strings"
	"sync"
)

// sequence matches a terminal's colour, link or character-set code, either raw or as [Text] escapes it.
var sequence = sync.OnceValue(func() *regexp.Regexp {
	const escape, bell = `(?:\x1b|\\x1b)`, `(?:\x07|\\x07)`
	return regexp.MustCompile(escape + `(?:\[[0-?]*[@-~]|\(B|\][^\n]*?(?:` + bell + `|` + escape + `\\))`)
})

// Uncoloured is s as a terminal would show it, for comparing its words. It is not safe to print.
func Uncoloured(s string) string {
	if !strings.ContainsAny(s, "\x1b\\") {
		return s
	}
	return sequence().ReplaceAllString(s, "")
}
