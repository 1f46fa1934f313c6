package fix_test

import (
	"testing"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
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
