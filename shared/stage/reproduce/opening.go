package reproduce

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/llm/repotools"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/testrun"
	"github.com/saturday/saturday/shared/safety/escape"
)

// How much is shown unasked, so that the first turn can often run a test.
const (
	linesAround  = 50
	headLines    = 25
	exampleLines = 70
	listedTests  = 12
)

func (r Reproducer) opening(ctx context.Context, claim finding.Finding) (string, error) {
	x := r.Tests.explorer
	var out strings.Builder
	fmt.Fprintf(&out, "# The claim\n\n%s\n# The code that it cites\n", briefing.FullView(claim).Prompt())
	for _, file := range claim.Paths() {
		lines, err := x.Lines(ctx, file)
		if ctx.Err() != nil {
			return "", ctx.Err()
		} else if err == nil { // a secret file can be cited, but not shown
			fmt.Fprintf(&out, "\n## %s, of %d lines\n%s", escape.Line(file), len(lines), excerpts(lines, file, claim.Evidence))
		}
	}
	if tests := nearestTests(x.Code(), claim); len(tests) > 0 {
		fmt.Fprintf(&out, "\n# The nearest tests\n\n%s\n", escape.Line(strings.Join(tests, ", ")))
		if lines, err := x.Lines(ctx, tests[0]); err == nil {
			text, _ := repotools.Numbered(lines, 1, exampleLines)
			fmt.Fprintf(&out, "\n## How %s begins\n%s", escape.Line(tests[0]), text)
		}
	}
	fmt.Fprintf(&out, "\nYou have %d turns.", maxTurns)
	return out.String(), nil
}

// excerpts shows the top of a file, which has its package and imports, and the lines around each quote.
func excerpts(lines []string, file string, evidence []finding.Evidence) string {
	var quoted []int
	for _, e := range evidence {
		if e.QuotesCode() && e.Path == file {
			quoted = append(quoted, e.Line)
		}
	}
	slices.Sort(quoted)
	all, last := repotools.Numbered(lines, 1, headLines)
	for _, line := range quoted {
		from := max(last+1, line-linesAround)
		if from > last+1 {
			all += "...\n"
		}
		var text string
		text, last = repotools.Numbered(lines, from, line+linesAround)
		all += text
	}
	return all
}

// nearestTests lists the test files that are most like the first cited file, by language, name and folder.
func nearestTests(code *snapshot.Snapshot, claim finding.Finding) []string {
	cited := ""
	if i := slices.IndexFunc(claim.Evidence, finding.Evidence.QuotesCode); i >= 0 {
		cited = claim.Evidence[i].Path
	}
	stem := strings.TrimSuffix(path.Base(cited), path.Ext(cited))
	likeness := func(file string) (score int) {
		for weight, alike := range map[int]bool{
			8: path.Ext(file) == path.Ext(cited), 4: path.Dir(file) == path.Dir(cited),
			2: strings.Contains(path.Base(file), stem), 1: testrun.IsTest(path.Base(file)),
		} {
			if alike {
				score += weight
			}
		}
		return score
	}
	var tests []string
	scores := map[string]int{}
	for _, e := range code.Entries() {
		if testrun.IsTest(e.Path) && !code.Vendored(e.Path) {
			tests, scores[e.Path] = append(tests, e.Path), likeness(e.Path)
		}
	}
	slices.SortStableFunc(tests, func(a, b string) int { return scores[b] - scores[a] })
	return tests[:min(len(tests), listedTests)]
}
