package eval

import (
	"slices"
	"testing"

	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/repo/patch"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

func TestAMergedBuildHidesItsTests(t *testing.T) {
	before := snapshot.FromFiles(map[string]string{"cart/sum.go": "package cart\n"})
	fix, test := snapshot.Change{Path: "cart/sum.go", Data: []byte("package cart // fixed\n")}, snapshot.Change{Path: "cart/sum_test.go", Data: []byte("package cart\n")}
	caseOf := func(changes ...snapshot.Change) (BuildCase, bool) {
		diff, err := patch.Between(t.Context(), before, before.With(changes...))
		if err != nil {
			t.Fatal(err)
		}
		return merged(t.Context(), record.Case{Patch: diff}, before)
	}
	c, ok := caseOf(fix, test)
	if !ok || !slices.Equal(c.Test, []string{"go", "test", "./cart"}) || c.Hidden[0].Path != test.Path || c.Reference[0].Path != fix.Path {
		t.Errorf("got %+v, %t", c, ok)
	}
	if _, ok := caseOf(fix); ok {
		t.Error("a change with no tests became a case")
	}
}
