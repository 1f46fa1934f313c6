// Package scout holds the steps of a run, which audits one commit of one repository. steps.go lists them in order.
//
// A step takes a run's id and answers done, continue or wait. It takes a lease, loads the run's checkpoint, saves it
// before its deadline, and is safe to repeat. On a laptop Scout.Run calls the steps; on AWS a state machine does.
// The stages do the work and return values; this package stores them.
package scout

import (
	"context"
	"time"

	"github.com/saturday/saturday/shared/backend/source"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/notify"
	"github.com/saturday/saturday/shared/repo/testrun"
	"github.com/saturday/saturday/shared/safety/redact"
)

// Scout is what the steps of a run work with. A process that does only some steps sets only their fields.
type Scout struct {
	flow.Env
	// Caps are the owner's; the repository may lower them.
	Caps repoconfig.Caps

	// For the steps that read the code.
	Code  flow.Code
	Mask  redact.Masker
	Drift flow.Drift
	// History is nil where only one branch is ever scouted.
	History flow.History
	// Overlay replaces parts of the harness, adopted ones included; see flow.ReadRepoContext.
	Overlay []harness.File

	// For the steps that call a model.
	Models flow.Models
	// Sources opens the outside sources that topics name. If it is nil, each counts as down.
	Sources source.Catalogue
	// Tests prepares a repository's tests in this process. It is nil where they cannot run here.
	Tests testrun.Opener
	// TestsInJob is set where a job in the repository's GitHub Actions runs them instead.
	TestsInJob bool
	// MaxBusyRetries is how many times in a row the run waits for a busy provider.
	MaxBusyRetries int
	// Progress, if set, is told of each turn.
	Progress func(flow.Progress)

	// For the briefing.
	Mailer notify.Mailer
	// Effects performs what the run leaves to be done. Whatever fails is left for flow.Sweep.
	Effects flow.Effects
	// Shipper may be nil.
	Shipper Shipper
	// Archive is set where each briefing is also committed to the repository.
	Archive bool

	// Sleep waits until a time, or until the context ends. Only Run uses it.
	Sleep func(ctx context.Context, until time.Time) error
}
