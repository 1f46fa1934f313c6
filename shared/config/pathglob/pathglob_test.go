package pathglob_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/config/pathglob"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

func tree() (*snapshot.Snapshot, []string) {
	files := map[string]string{}
	for _, path := range strings.Fields("README.md src/pay/refund.go src/pay/fixtures/a.json app/[id]/page.tsx docs/a.md list/b.go api/v1/c.go") {
		files[path] = ""
	}
	return snapshot.FromFiles(files), slices.Collect(maps.Keys(files))
}

func TestPatternsAreCleanedOrRefused(t *testing.T) {
	for text, want := range map[string]pathglob.Pattern{
		"./src/": "src", "/src/**": "src/**", ".": "**", "*.{go,md}": "*.{go,md}", `app/\[id\]/**`: `app/\[id\]/**`,
		"": "", "!src": "", `src\pay`: "", "../src": "", "a[": "", "src/**, docs/**": "", "src/**,docs/**": "", strings.Repeat("{a,b}", 20): "",
	} {
		var got pathglob.Pattern
		if err := got.UnmarshalText([]byte(text)); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestMatchesAnyAgreesWithSnapshots(t *testing.T) {
	code, paths := tree()
	for _, pattern := range strings.Fields("src sr src/* src/** **/fixtures **/fixtures/** app/[id] app/[id]/** *.md *.go {docs} README.md") {
		if got, want := pathglob.MatchesAny(pattern, paths), len(code.Glob(pattern)) > 0; got != want {
			t.Errorf("%s: got %t, want %t", pattern, got, want)
		}
	}
}

func TestVerbatimMatchesTheSameFiles(t *testing.T) {
	code, _ := tree()
	for _, pattern := range []string{"src", "src/**", "README.md", "**/*.go"} {
		if got, want := code.Glob(pathglob.Verbatim(pattern)), code.Glob(pattern); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", pattern, got, want)
		}
	}
}

func TestNearestAndTypo(t *testing.T) {
	_, paths := tree()
	for _, c := range []struct{ pattern, nearest, typo string }{
		{"scr/**", "src/**", "src/**"},
		{"Src/pya/*.go", "src/pay/*.go", "src/pay/*.go"},
		{"doc", "docs", "docs"},
		{"**/fixtrues/**", "**/fixtures/**", "**/fixtures/**"},
		{"**/fixtures", "**/fixtures/**", "**/fixtures/**"},
		{"*.go", "**/*.go", "**/*.go"},
		{"pay/**", "**/pay/**", ""},
		{"app/[id]/**", "app/[id]/**", ""},
		{"dist/**", "list/**", ""},
		{"api/v2", "api/v1", ""},
		{"node_modules/**", "", ""},
	} {
		if nearest, typo := pathglob.Nearest(c.pattern, paths), pathglob.Typo(c.pattern, paths); nearest != c.nearest || typo != c.typo {
			t.Errorf("%+v: got %q and %q", c, nearest, typo)
		}
	}
}
