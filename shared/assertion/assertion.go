// Package assertion decides whether a review text leaves anything to act on.
package assertion

import (
	"regexp"
	"strings"
	"sync"
)

var allClear = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(no (\w+ )?(issues|problems|findings)( found)?|nothing to report( this week)?|lgtm|(\w+ ){0,3}(looks? (good|fine)|works? as (expected|intended))|all tests pass)$`)
})

// Judge reports whether text asserts a problem or asks for a change, and why.
// A text is dropped only when every sentence of it is an all-clear.
func Judge(text string) (actionable bool, reason string) {
	for _, s := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(".!\n", r) }) {
		if s = strings.TrimSpace(s); s != "" && !allClear().MatchString(s) {
			return true, "may describe a problem"
		}
	}
	return false, "an all-clear: it reports that nothing is wrong"
}
