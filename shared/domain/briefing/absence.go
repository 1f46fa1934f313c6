package briefing

import (
	"regexp"
	"strings"
	"sync"

	"github.com/saturday/saturday/shared/domain/finding"
)

// plainWords matches a pattern that is only alternatives of literal text, perhaps between word boundaries.
var plainWords = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:[^\\.+*?()\[\]{}^$]|\\[^\w|])+$`) })

var escaped = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\(.)`) })

// absenceSnippet words evidence that a search found nothing. A pattern that cannot be put in words is shown as code.
func absenceSnippet(e finding.Evidence) Snippet {
	pattern := strings.ReplaceAll(strings.TrimPrefix(e.Absent, "(?i)"), `\b`, "")
	if strings.HasPrefix(pattern, "(") && strings.HasSuffix(pattern, ")") {
		pattern = strings.TrimPrefix(pattern[1:len(pattern)-1], "?:")
	}
	if !plainWords().MatchString(pattern) {
		return Snippet{Label: "A search of " + e.In + " found nothing that matches this pattern", Code: e.Absent}
	}
	words := strings.ReplaceAll(escaped().ReplaceAllString(pattern, "$1"), "|", "” or “")
	return Snippet{Label: "A search of " + e.In + " found no “" + words + "”"}
}
