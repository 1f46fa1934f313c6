package building_test

import (
	"context"
	"testing"

	"github.com/saturday/saturday/shared/finding"
	"github.com/saturday/saturday/shared/lint"
	"github.com/saturday/saturday/shared/record"
	"github.com/saturday/saturday/shared/snapshot"
)

func TestAChangeThatFailsTheLinterWaitsForAPerson(t *testing.T) {
	r := newRig(t, files{".saturday/config.yaml": "checks: [test]\nlint: go vet ./...\n"})
	id := r.yes(r.defect())
	job := r.job(r.repo.Dispatches()[0].Run)
	job.Lint = func(context.Context, string, []string, *snapshot.Snapshot) (lint.Result, error) {
		return lint.Result{Ran: true, Output: "total.go:3: unreachable code"}, nil
	}
	must(job.Run(r.Context(), id))
	r.after(0)
	r.want(id, record.BuildWaiting, finding.Accepted, "linter fails")
}
