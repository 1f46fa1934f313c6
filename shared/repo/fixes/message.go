package fixes

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/saturday/saturday/shared/repo/history"
)

// wording holds the patterns by which a message is read. All are tried on lower case.
type wording struct {
	conventional, fix, remedy, symptom, cure, upkeep, feature *regexp.Regexp
}

var patterns = sync.OnceValue(func() wording {
	return wording{
		conventional: regexp.MustCompile(`^\W*(fix|bugfix|hotfix|bug|security|feat|feature|docs?|tests?|ci|build|chore|style|refactor|perf|release|deps)(?:\(([^)]*)\))?!?:\s*(.*)`),
		fix:          regexp.MustCompile(`\b((hot|bug)?fix(e[sd]|ing)?|bug)\b`),
		remedy:       regexp.MustCompile(`^(\W*[\w./-]+[:\]] *)?(prevent|avoid|correct|guard|handle|repair|resolve|stop|don't|do not|never)(s|d|ed)?\b`),
		symptom:      regexp.MustCompile(`\b(crash(es|ing)?|panics?|deadlocks?|race|leak(s|ing)?|hang(s|ing)?|overflow|regression|incorrect(ly)?|wrong(ly)?|off.by.one|injection|traversal|xss|data loss|infinite loop)\b`),
		cure:         regexp.MustCompile(`\b(fix(es|ed)?|prevents?|eliminates?|no longer|caus(ed|ing))\b.{0,80}\b(crash\w*|panic\w*|deadlock\w*|race|leak\w*|hangs?|stale|injection|data loss|infinite loop)\b`),
		upkeep: regexp.MustCompile(`\b(typos?|spelling|grammar|wording|\w*lint(s|er|ers|ing)?|gofmt|go vet|prettier|ruff|mypy|pyright|flake8|clippy|staticcheck|errcheck|` +
			`code style|naming|(variable|function|parameter) names?|(pre|over-?)?allocations?|performance|benchmark\w*|warnings?|(error|log) messages?|verbosity|` +
			`(module|circular|cyclic) imports?|import (cycles?|order|paths?)|docs?|documentation|docstrings?|readme|changelog|ci|tests?|flaky|coverage|typecheck(ing)?|typings?|type (errors?|checks?|checking|annotations?|hints?|definitions?|parameters?|signatures?|inference)|` +
			`(return|option|argument|parameter|generic|typescript|ts) types?|` +
			`(build|compile|compiler|compilation|typescript) (errors?|failures?)|deprecat\w+|unused|dead code|merge (conflicts?|issues)|bump|nits?|` +
			`(review|pr) (feedback|comments?|findings|issues)|code review|fix(e[sd])? (the )?(build|format(ting)?|style|comments?|types?|imports?))\b`),
		feature: regexp.MustCompile(`^(implement|introduce|create|improve|enhance|refactor|simplify|rename|clean ?up|optimi[sz]e|reduce|clarify|polish|warn|harden|upgrade|migrate|revert|add\b.*\b(support|option|flag|command|logging))\b`),
	}
})

// tellsOfFix reports whether a commit's title says that it corrects how the product behaves.
func tellsOfFix(title string) bool {
	w, title := patterns(), strings.ToLower(title)
	if parts := w.conventional.FindStringSubmatch(title); parts != nil {
		kind, scope, rest := parts[1], parts[2], parts[3]
		return slices.Contains([]string{"fix", "bugfix", "hotfix", "bug", "security"}, kind) &&
			!slices.Contains([]string{"build", "deps", "doc", "types", "style", "release", "e2e"}, scope) &&
			!w.upkeep.MatchString(scope+" "+rest) && !w.feature.MatchString(rest)
	}
	return (w.fix.MatchString(title) || w.remedy.MatchString(title) || w.symptom.MatchString(title)) &&
		!w.upkeep.MatchString(title) && !w.feature.MatchString(title)
}

// bodyTellsOfFix is for a fix whose title only says what changed, as many that are filed as refactoring do. Its body
// must say that it ends a failure.
func bodyTellsOfFix(message string) bool {
	w := patterns()
	title, body, _ := strings.Cut(strings.ToLower(message), "\n")
	if parts := w.conventional.FindStringSubmatch(title); parts != nil {
		if !slices.Contains([]string{"refactor", "chore", "perf"}, parts[1]) {
			return false
		}
	} else if strings.HasPrefix(title, "add") || w.feature.MatchString(title) {
		return false
	}
	return !w.upkeep.MatchString(title) && w.cure.MatchString(strings.Join(strings.Fields(body), " "))
}

// announced returns the commits whose messages tell of a fix, and that were not reverted. The log is latest first.
func announced(log []history.Commit) []Fix {
	var all []Fix
	for _, c := range history.Standing(log) {
		if tellsOfFix(c.Subject()) || bodyTellsOfFix(c.Message) {
			all = append(all, Fix{Commit: c.ID, Parent: c.Parents[0], At: c.At, Title: c.Subject(), Message: c.Message})
		}
	}
	return all
}
