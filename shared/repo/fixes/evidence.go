package fixes

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/saturday/saturday/shared/repo/history"
)

// signs holds the patterns by which a fix's message is weighed. They expect lower case.
type signs struct {
	label, failure, fixed, choice, extra, cause, reference *regexp.Regexp
}

var evidence = sync.OnceValue(func() signs {
	return signs{
		label: regexp.MustCompile(`(?m)^\W*(\w+(\([^)]*\))?!?:(\([^)]*\))?|\[\w+\]) *`),
		failure: regexp.MustCompile(`\b(crash\w*|panic(s|ked)?|deadlock\w*|rac(e|es|ing)|leak\w*|hang(s|ed|ing)?|overflow\w*|incorrect\w*|wrong\w*|` +
			`off.by.one|injection|traversal|xss|vulnerab\w+|los[st]|infinite\w*|corrupt\w*|stale|broken?|bugs?|fail(s|ed|ing)|thr[oe]ws|rais(ed|es)|` +
			`\w+(error|exception)|caus(ed|ing|es)|silently|false.(positive|negative)s?|invalid|malformed|truncated|ignored|missing|mismatch\w*|unexpected\w*)\b`),
		fixed: regexp.MustCompile(`^(.*\b(bug)?fix|prevent|guard|escape|saniti[sz]e) |\bfixe[sd]:? `),
		choice: regexp.MustCompile(`^(re-?|don'?t )?(add|support|allow|enable|include|expose|export|surface|show|display|hide|let|remove|update|replace|switch|change|move|default|extend|increase|align|log)(s|e?d)?\b|` +
			`\b(needless|unnecessary|redundant|unreachable|consistent|compatib\w+|when possible)\b`),
		extra:     regexp.MustCompile(`(\band|\balso|[,;+]) (add|improve|simplify|increase|refactor|update)\b`),
		cause:     regexp.MustCompile(`\b(regress(ion|ed)|introduced|broken? (in|by)|caused by|root cause|since (#|commit)|follow.?up to)`),
		reference: regexp.MustCompile(`#\d+|\b[0-9a-f]{7,64}\b`),
	}
})

// plain returns a message in lower case, without labels such as "fix(api):", which say little: many projects put one on
// every change that is no feature.
func plain(message string) string {
	return evidence().label.ReplaceAllString(strings.ToLower(message), "")
}

// tellsOfChoice reports whether a title is worded as a feature, a preference or tidying would be.
func tellsOfChoice(title string) bool {
	title = plain(title)
	return evidence().choice.MatchString(title) || evidence().extra.MatchString(title)
}

// tellsOfFailure reports whether a message describes a failure, or says in a sentence that it fixes something.
// Under a title that tells of a choice the body is not believed, since it argues for that choice in the same words.
func tellsOfFailure(message string) bool {
	title, _, _ := strings.Cut(message, "\n")
	if tellsOfChoice(title) {
		return evidence().failure.MatchString(plain(title)) && !evidence().extra.MatchString(plain(title))
	}
	return evidence().failure.MatchString(plain(message)) || evidence().fixed.MatchString(plain(message))
}

// showsFailure reports whether the message tells of a failure, or a commit labelled as a fix is a small correction with a test.
func (f Fix) showsFailure() bool {
	tested := len(f.Tests) > 0 && f.edit.corrects()
	return tellsOfFailure(f.Message) || tested && patterns().fix.MatchString(strings.ToLower(f.Title)) && !tellsOfChoice(f.Title)
}

// blamesOneOf reports whether a fix's message speaks of a cause, and names one of some commits by its id or pull request.
func (f Fix) blamesOneOf(commits []history.Commit) bool {
	_, body, _ := strings.Cut(f.Message, "\n")
	if !evidence().cause.MatchString(strings.ToLower(f.Message)) {
		return false
	}
	references := evidence().reference.FindAllString(body, -1)
	return slices.ContainsFunc(commits, func(c history.Commit) bool {
		own := c.ID == f.Commit || len(c.Parents) > 1 && c.Parents[1] == f.Commit
		return !own && slices.ContainsFunc(references, func(ref string) bool {
			return strings.HasPrefix(c.ID, ref) || strings.HasSuffix(c.Subject(), "("+ref+")") ||
				strings.HasPrefix(c.Subject(), "Merge pull request "+ref+" ")
		})
	})
}
