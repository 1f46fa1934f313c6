package flow_test

import (
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/domain/finding"
)

func TestANoIsForgottenOnlyWhenItsCodeHasLongBeenGone(t *testing.T) {
	for name, c := range map[string]struct {
		after map[string]string
		want  finding.State
	}{
		"file deleted":     {map[string]string{"other.go": "package shop\n"}, finding.Outdated},
		"function deleted": {map[string]string{"store.go": "package shop\n"}, finding.Outdated},
		"file renamed":     {map[string]string{"db/orders.go": storeGo}, finding.Declined},
		"code moved":       {map[string]string{"store.go": "package shop\n", "a.go": storeGo, "b.go": storeGo}, finding.Declined},
		"line edited":      {map[string]string{"db/store.go": strings.ReplaceAll(storeGo, "file", "out")}, finding.Declined},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, shop())
			r.researcher = reports("store.go", closeIgnored())
			id := r.scout("correctness").Findings[0].ID
			r.decide(id, finding.No, "")
			r.git.Remove("store.go")
			r.git.Commit(c.after)
			for _, want := range []finding.State{finding.Declined, c.want} {
				if r.scout("drift"); r.finding(id).State != want {
					t.Fatalf("it is %s, want %s", r.finding(id).State, want)
				}
				r.wait(4 * week)
			}
		})
	}
}

func TestANoOnDriftKeepsWhileTheClaimIsMade(t *testing.T) {
	const readme = "See [the guide](docs/guide.md).\n"
	r := newRig(t, map[string]string{"README.md": readme, "docs/other.md": "Other.\n"})
	id := r.scout("drift").Findings[0].ID
	r.decide(id, finding.No, "")
	for i, step := range []struct {
		files map[string]string
		want  finding.State
	}{
		{map[string]string{"docs/guide.md": "Guide.\n"}, finding.Declined}, // true for now, but still claimed
		{map[string]string{"README.md": "Welcome.\n"}, finding.Declined},
		{map[string]string{"README.md": readme}, finding.Declined}, // back again, which stops the clock
		{map[string]string{"README.md": "Hello.\n"}, finding.Declined},
		{map[string]string{"README.md": "Goodbye.\n"}, finding.Outdated},
	} {
		r.git.Commit(step.files)
		if r.scout("drift"); r.finding(id).State != step.want {
			t.Fatalf("step %d: it is %s, want %s", i, r.finding(id).State, step.want)
		}
		r.wait(5 * week)
	}
}
