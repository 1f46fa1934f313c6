package fix_test

import (
	"context"
	"testing"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/repo/sandbox"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

func TestAChangeThatFailsTheLinterWaitsForAPerson(t *testing.T) {
	r := newRig(t, files{".saturday/config.yaml": "checks: [test]\nlint: go vet ./...\n"})
	id := r.yes(r.defect())
	job := r.job()
	job.Lint = func(context.Context, string, []string, *snapshot.Snapshot) (sandbox.Result, error) {
		return sandbox.Result{Ran: true, Output: "total.go:3: unreachable code"}, nil
	}
	must(job.Run(r.Context(), r.api(), id))
	r.after(0)
	r.want(id, record.BuildWaiting, finding.Accepted, "linter fails")
	r.wantMail("The fix is built, but the linter fails")
	r.holds(r.mails[0].Text, "unreachable code")
}
