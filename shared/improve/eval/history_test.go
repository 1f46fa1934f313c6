package eval_test

import (
	"testing"

	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/learn"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/repo/patch"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/testenv"
)

func TestAMergedBuildIsACaseOnlyIfItsTestsFailBeforeAndPassAfter(t *testing.T) {
	t.Parallel()
	testenv.Tool(t, "npm")
	before := snapshot.FromFiles(map[string]string{"package.json": `{"scripts": {"test": "node"}}`, "sum.js": "exports.sum = 1\n"})
	options := scripted(nil)
	bench := learn.ScorerInput{Code: map[string]*snapshot.Snapshot{"base": before}, Models: options.Models}
	for id, want := range map[string]string{"telling": "=== 2", "always passes": "> 0", "never passes": "=== 3"} {
		after := before.With(
			snapshot.Change{Path: "sum.js", Data: []byte("exports.sum = 2\n")},
			snapshot.Change{Path: "sum.test.js", Data: []byte("require('assert')(require('./sum').sum " + want + ")\n")},
		)
		bench.Cases = append(bench.Cases, record.Case{ID: id, Commit: "base", Split: score.Tune, Patch: must(patch.Between(t.Context(), before, after))})
	}
	if cases := must(options.FromHistory(t.Context(), bench)).Cases(); len(cases) != 1 || cases[0].ID != "telling" {
		t.Errorf("the cases are %v", cases)
	}
}
