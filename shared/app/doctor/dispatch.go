package doctor

import (
	"context"
	"fmt"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
)

const dispatchPoll = 3 * time.Second

// Dispatch tests that the App can start a workflow and that its job can reach the stack. The run builds nothing
// and calls no model.
type Dispatch struct {
	Repo string
	// Start dispatches the run. Its id is zero if GitHub gave none.
	Start func(context.Context) (run int64, err error)
	Run   func(ctx context.Context, id int64) (codehost.Run, error)
	// Arrived reports whether the gatekeeper has admitted that run's job, and whether the job has a sandbox.
	Arrived func(context.Context) (arrived, sandbox bool, err error)
	Sleep   func(context.Context, time.Duration) error
}

// Check waits for the job for as long as a check may take.
func (d Dispatch) Check() Check { return Check{"dispatch", d.run} }

func (d Dispatch) run(ctx context.Context) []Result {
	id, err := d.Start(ctx)
	if err != nil {
		return failure(err, "fix the github and workflow checks first")
	}
	run := codehost.Run{URL: "the Actions tab of " + d.Repo}
	for {
		// The run is read first: if it is over by then, its job has arrived or never will.
		if id != 0 {
			if latest, err := d.Run(ctx, id); err == nil {
				run = latest
			}
		}
		switch arrived, sandbox, err := d.Arrived(ctx); {
		case err != nil && ctx.Err() == nil:
			return failure(err, "check your AWS credentials")
		case arrived && sandbox:
			return ok("a job in %s downloaded Saturday and signed in to the stack", d.Repo)
		case arrived:
			return warning("a job in "+d.Repo+" signed in to the stack, but has no sandbox, so builds run no linter and no tests", "make sure that the workflow installs bubblewrap")
		case run.Done:
			return failed(fmt.Sprintf("the run ended (%s), and its job never reached the gatekeeper", run.Conclusion),
				"read "+run.URL+"; after a 401 or 403 there, search the stack's log for \"refused a job\"")
		}
		if d.Sleep(ctx, dispatchPoll) != nil {
			return warning("the job has not reached the gatekeeper yet", "it may be waiting for a runner; the set-up works if this run succeeds: "+run.URL)
		}
	}
}
