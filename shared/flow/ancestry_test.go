package flow_test

import (
	"os"
	"testing"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/repo/git/gittest"
)

func docs(link string) map[string]string {
	return map[string]string{"README.md": "See [it](docs/" + link + ".md).\n", "docs/there.md": "# There\n"}
}

// clone copies the checkout as it stands.
func (r *rig) clone() *gittest.Repo {
	other := gittest.Init(r.T)
	other.Git("pull", "--quiet", r.git.Dir, "main")
	return other
}

func (r *rig) wantState(id string, state finding.State) {
	r.Helper()
	if got := r.finding(id).State; got != state {
		r.Fatalf("the finding is %s, want %s", got, state)
	}
}

func TestACloneThatIsBehindClosesNothingWhileTheOtherLasts(t *testing.T) {
	r := newRig(t, docs("there"))
	behind, ahead := r.clone(), r.git
	ahead.Commit(docs("absent"))
	id := r.scout("").Findings[0].ID
	r.git = behind
	r.want(r.scout(""), briefing.Quiet, 1)
	r.wantState(id, finding.Waiting)
	r.git = ahead
	r.want(r.scout(""), briefing.Quiet, 1, finding.Duplicate)

	if err := os.RemoveAll(ahead.Dir); err != nil {
		t.Fatal(err)
	}
	r.git = behind
	r.scout("")
	r.wantState(id, finding.Outdated)
}

func TestACloneThatLacksTheFixIsNotNewsButARegressionIs(t *testing.T) {
	r := newRig(t, docs("absent"))
	behind, ahead := r.clone(), r.git
	id := r.scout("").Findings[0].ID
	r.decide(id, finding.Other, "Ask the authors.")
	ahead.Commit(docs("there"))
	r.scout("")
	r.wantState(id, finding.Outdated)

	r.git = behind
	r.want(r.scout(""), briefing.Quiet, 1, finding.Duplicate)
	r.wantState(id, finding.Noted)

	r.git = ahead
	r.scout("")
	ahead.Commit(docs("absent"))
	r.want(r.scout(""), briefing.Briefed, 2, finding.Kept)
	r.git = behind
	r.scout("")
	r.wantState(id, finding.Outdated) // the newer finding stands for it
}

func TestASpellOnAnotherBranchRaisesNothingTwice(t *testing.T) {
	r := newRig(t, map[string]string{"go.mod": "module shop\n"})
	r.git.Git("switch", "--quiet", "--create", "orders")
	r.git.Commit(shop())
	r.researcher = reports("store.go", injection())
	order := r.order("security")
	order.Branch = "orders"
	id := must(r.steps().Run(t.Context(), must(r.Start(t.Context(), order)).ID)).Findings[0].ID
	r.git.Git("switch", "--quiet", "main")
	r.scout("drift")
	r.wantState(id, finding.Waiting) // its branch still has the defect
	r.git.Git("branch", "--move", "orders", "renamed")
	r.scout("drift")
	r.wantState(id, finding.Outdated)
	r.git.Git("switch", "--quiet", "renamed")
	r.want(r.scout("correctness"), briefing.Quiet, 1, finding.Duplicate)
	r.wantState(id, finding.Waiting)
}
