package docdrift

import (
	"context"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// Engine is this package as a value, for the flow to be given.
type Engine struct{}

// Check gives the findings of the function Census, and how many documents it read.
func (Engine) Check(ctx context.Context, code *snapshot.Snapshot, ignore []string) ([]finding.Finding, int, error) {
	report, err := Check(ctx, code, ignore)
	return report.Findings, report.Documents, err
}

// Recheck is the function Recheck.
func (Engine) Recheck(ctx context.Context, code *snapshot.Snapshot, ignore []string, f finding.Finding) (finding.Finding, bool, error) {
	return Recheck(ctx, code, ignore, f)
}
