package fix_test

import (
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/stage/build/buildtest"
)

func TestAMergedBranchClosesItsFindingThoughTheQuoteRemains(t *testing.T) {
	const guard = "\nfunc Guard() {}\n"
	for name, c := range map[string][2]string{"added": {broken, broken + guard}, "cut": {broken + guard, broken}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, files{"total.go": c[0]})
			r.branchOnly, r.script = true, buildtest.Fix(buildtest.Edit{Path: "total.go", Old: c[0], New: c[1]})
			id := r.yes(r.defect())
			r.work()
			r.scout(nil)
			b := r.want(id, record.BuildReady, finding.Accepted)

			r.repo.Commit(files{"total.go": "// A later change.\n" + c[1]})
			r.repo.Git("branch", "-D", b.Change.Branch)
			r.after(day)
			r.want(id, record.BuildReady, finding.Accepted)
			equal(r, len(r.scout(nil).Closed), 1)
			r.wantRest()
			r.want(id, record.BuildFixed, finding.Shipped)
			r.wantMail("A branch is ready")
		})
	}
}

func TestABuildFirstSettlesAFindingWhoseCodeHasChanged(t *testing.T) {
	const renamed = "package shop\n\nfunc Total(x, y int) int { return x - y }\n"
	for verdict, want := range map[string]record.BuildState{"confirmed": record.BuildReady, "unproven": record.BuildReady, "refuted": record.BuildOutdated} {
		t.Run(verdict, func(t *testing.T) {
			r := newRig(t, nil)
			mends := buildtest.Fix(buildtest.Edit{Path: "total.go", Old: "x - y", New: "x + y"})
			r.branchOnly, r.script = true, func(request model.Request) modeltest.Turn {
				if opening := request.Messages[0].Text; strings.Contains(opening, "as it was confirmed earlier") {
					r.holds(opening, "+3\tfunc Total(x, y int)")
					return buildtest.Rule(verdict, "I read Total.")
				}
				return mends(request)
			}
			f := r.defect()
			r.repo.Commit(files{"total.go": renamed})
			id := r.yes(f)
			r.work()
			if want == record.BuildReady {
				r.want(id, want, finding.Accepted)
				return
			}
			r.want(id, want, finding.Outdated, "I read Total.")
			equal(r, r.calls.Load(), 1)
		})
	}
}
