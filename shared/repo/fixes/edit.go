package fixes

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/saturday/saturday/shared/repo/patch"
)

const (
	// maxGrowth is how many lines of code a fix can add beyond those that it removes. More is usually a feature.
	maxGrowth = 60
	// maxCorrection is how many lines of code an edit can add, and how many it can remove, and still be small.
	maxCorrection = 10
)

// syntax holds the patterns by which a line of code is read, in any language.
type syntax struct {
	literal, sql, comment, logging, word, name *regexp.Regexp
}

var code = sync.OnceValue(func() syntax {
	return syntax{
		literal: regexp.MustCompile(`"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|` + "`[^`]*`"),
		sql:     regexp.MustCompile(`\b(SELECT|INSERT|UPDATE|DELETE|CREATE|WHERE|AND|ORDER BY|PRAGMA)\b`),
		comment: regexp.MustCompile(`\s(//|#) .*`),
		logging: regexp.MustCompile(`(?i)^\s*[\w.]*\b_?(log|logger|logging|console)(\.|::)(trace|debug|info|warn|error|exception)`),
		word:    regexp.MustCompile(`\w{4,}`),
		name:    regexp.MustCompile(`[a-z][A-Z]|[a-zA-Z]_[a-zA-Z]`),
	}
})

// edit holds the lines of code that a commit adds and removes.
type edit struct{ added, removed []string }

func editOf(files ...patch.File) (e edit) {
	for _, file := range files {
		e.added = append(e.added, file.Lines(patch.Add)...)
		e.removed = append(e.removed, file.Lines(patch.Remove)...)
	}
	notCode := func(line string) bool { return !isCode(line) }
	return edit{slices.DeleteFunc(e.added, notCode), slices.DeleteFunc(e.removed, notCode)}
}

// reason is empty if the edit has the shape of a fix.
func (e edit) reason() Reason {
	switch {
	case len(e.added)-len(e.removed) > maxGrowth:
		return Addition
	case logic(e.added) == logic(e.removed) && !e.moves():
		return OnlyText
	}
	return ""
}

// moves reports whether the edit puts the same lines in another place, which can cure a wrong order of steps.
func (e edit) moves() bool {
	return len(e.added) > 0 && squeeze(strings.Join(e.added, "")) == squeeze(strings.Join(e.removed, ""))
}

// corrects reports whether the edit replaces a few lines by a few others.
func (e edit) corrects() bool {
	return len(e.removed) > 0 && max(len(e.added), len(e.removed)) <= maxCorrection
}

// logic returns some lines without their logging, comments, white space and strings of three words or more.
func logic(lines []string) string {
	var all strings.Builder
	for _, line := range lines {
		if code().logging.MatchString(line) {
			continue
		}
		line = code().literal.ReplaceAllStringFunc(line, func(text string) string {
			if len(strings.Fields(text)) >= 3 && !code().sql.MatchString(text) {
				return ""
			}
			return text
		})
		all.WriteString(squeeze(code().comment.ReplaceAllString(line, "")))
	}
	return all.String()
}

// words returns the distinct words, of four letters or more, that some lines use outside strings and comments.
func words(lines ...string) (all []string) {
	for _, line := range lines {
		bare := code().comment.ReplaceAllString(code().literal.ReplaceAllString(line, ""), "")
		all = append(all, code().word.FindAllString(bare, -1)...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// names returns the words that are compounds, such as maxSize or max_size. Any other may be the language's own.
func names(lines ...string) []string {
	return slices.DeleteFunc(words(lines...), func(word string) bool { return !code().name.MatchString(word) })
}

func squeeze(line string) string { return strings.Join(strings.Fields(line), "") }
