package tasks

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/saturday/saturday/shared/repo/snapshot"
)

var (
	// incidental matches a line that checks nothing: a comment, an import, one name of a list, or punctuation.
	incidental = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\W*$|//|#|\*|(import|from|use|package) |\} from |\w+,$|(\w+ )?"[\w./-]+"$|.*\brequire\()`)
	})
	skips = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\.(Skip(f|Now)?|skip(if|If|Test)?|xfail|todo|only)\b|\bx(it|describe|test)\(|#\[ignore`)
	})
)

// LeftTestsAlone reports whether an attempt kept the tests that were there: it removed or changed none of their lines,
// and marked none as skipped, unless the real commit did the same. Adding tests is fine.
func (t *Task) LeftTestsAlone(ctx context.Context, attempt []snapshot.Change) bool {
	wanted := t.Start.With(t.Hidden...)
	for _, change := range attempt {
		if _, existed := t.Start.Stat(change.Path); !existed || !t.bench.Suite.Commands().HoldsTests(change.Path) {
			continue
		}
		was, is, should := linesOf(ctx, t.Start, change.Path), linesOf(ctx, t.Start.With(change), change.Path), linesOf(ctx, wanted, change.Path)
		for line, count := range was {
			if is[line] < min(count, should[line]) && !incidental().MatchString(line) {
				return false
			}
		}
		for line, count := range is {
			if count > max(was[line], should[line]) && skips().MatchString(line) {
				return false
			}
		}
	}
	return true
}

// NewLines lists the lines that the solution adds to its files, and that no hidden test has.
func (t *Task) NewLines(ctx context.Context) (added []string) {
	for _, change := range t.Solution {
		was := linesOf(ctx, t.Start, change.Path)
		for line := range linesOf(ctx, t.Start.With(change), change.Path) {
			inTests := slices.ContainsFunc(t.Hidden, func(test snapshot.Change) bool { return bytes.Contains(test.Data, []byte(line)) })
			if was[line] == 0 && !inTests && !incidental().MatchString(line) {
				added = append(added, line)
			}
		}
	}
	slices.Sort(added)
	return added
}

// linesOf counts a file's lines, without their indentation. A file that is missing, or is not text, has none.
func linesOf(ctx context.Context, code *snapshot.Snapshot, file string) map[string]int {
	text, _ := code.Text(ctx, file)
	counts := map[string]int{}
	for line := range strings.Lines(text) {
		counts[strings.TrimSpace(line)]++
	}
	return counts
}
