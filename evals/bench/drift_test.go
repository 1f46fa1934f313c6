package bench_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/repo/git/gittest"
	"github.com/saturday/saturday/shared/testenv"
)

func BenchmarkDrift(b *testing.B) {
	dir, lychee, program := checkout(b, docsVariable), testenv.SystemTool(b, "lychee"), compile(b, "./cmd/saturday")
	ours, theirs := sideBySide(5, func(int) time.Duration {
		return timed(b, saturday(b, program, "scout", "--topic", "drift", dir), 0)
	}, func(int) time.Duration {
		const someBroken = 2
		return timed(b, exec.Command(lychee, "--offline", "--include-fragments", "--no-progress", dir), 0, someBroken)
	})
	timeRow("a whole drift scout / lychee", ours, theirs, 1)
}

// BenchmarkDriftGrowth times a scout that finds broken references and then one that finds them all fixed.
func BenchmarkDriftGrowth(b *testing.B) {
	program := compile(b, "./cmd/saturday")
	for _, kind := range []struct {
		name  string
		pages func(count int) (broken, fixes map[string]string)
	}{{"links in one page", brokenLinks}, {"links, each a finding", brokenPages}, {"anchors in one page", brokenAnchors}} {
		findAndClose := func(count int) func(int) time.Duration {
			return func(int) time.Duration {
				broken, fixes := kind.pages(count)
				repo := gittest.New(b, broken)
				first, second := saturday(b, program, "scout", "--topic", "drift", repo.Dir), saturday(b, program, "scout", "--topic", "drift", repo.Dir)
				second.Env = first.Env
				took := timed(b, first, 0)
				repo.Commit(fixes)
				return took + timed(b, second, 0)
			}
		}
		many, few := sideBySide(3, findAndClose(1000), findAndClose(100))
		timeRow("1,000 broken "+kind.name+" / 100", many, few, 10)
	}
}

func brokenLinks(count int) (broken, fixes map[string]string) {
	var page strings.Builder
	fixes = map[string]string{}
	for i := range count {
		fmt.Fprintf(&page, "[page](page%d.md)\n", i)
		fixes[fmt.Sprintf("page%d.md", i)] = "Text.\n"
	}
	return map[string]string{"README.md": page.String()}, fixes
}

func brokenPages(count int) (broken, fixes map[string]string) {
	broken, fixes = map[string]string{}, map[string]string{}
	for i := range count {
		broken[fmt.Sprintf("docs/from%d.md", i)] = fmt.Sprintf("[page](to%d.md)\n", i)
		fixes[fmt.Sprintf("docs/to%d.md", i)] = "Text.\n"
	}
	return broken, fixes
}

func brokenAnchors(count int) (broken, fixes map[string]string) {
	var links, others, headings strings.Builder
	for i := range count {
		fmt.Fprintf(&links, "[part](#part-%d)\n", i)
		fmt.Fprintf(&others, "## Chapter %d\n", i)
		fmt.Fprintf(&headings, "## Part %d\n", i)
	}
	page := "# Guide\n" + links.String() + others.String()
	return map[string]string{"README.md": page}, map[string]string{"README.md": page + headings.String()}
}
