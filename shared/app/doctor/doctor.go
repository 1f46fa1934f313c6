// Package doctor checks that a home can do its job, and says how to fix each problem.
// No check changes anything or calls a model. To add one, write its method and list it in Checks.
package doctor

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/config/settings"
)

// Status is the outcome of a check.
type Status string

// The statuses. A warning is something that works now, but less well than the owner may think.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Failed  Status = "failed"
)

// Result is one thing that a check found.
type Result struct {
	Check  string `json:"check"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"`
}

// Check is a named check. It returns nothing if it does not apply, or depends on another check that fails.
type Check struct {
	Name string
	Run  func(context.Context) []Result
}

// checkLimit allows for a check that asks GitHub about each of two hundred repositories.
const checkLimit = 3 * time.Minute

// Run runs the checks in order, and calls each with every result as it arrives.
func Run(ctx context.Context, checks []Check, each func(Result)) error {
	for _, check := range checks {
		limited, stop := context.WithTimeout(ctx, checkLimit)
		results := check.Run(limited)
		if stop(); ctx.Err() != nil {
			return ctx.Err()
		}
		for _, r := range results {
			r.Check = check.Name
			each(r)
		}
	}
	return nil
}

// Broken is a check that has failed already, such as that of opening the home.
func Broken(name string, err error, remedy string) Check {
	return Check{name, func(context.Context) []Result { return failure(err, remedy) }}
}

func ok(format string, args ...any) []Result {
	return []Result{{Status: OK, Detail: fmt.Sprintf(format, args...)}}
}

func warning(detail, remedy string) []Result {
	return []Result{{Status: Warning, Detail: detail, Remedy: remedy}}
}

func failed(detail, remedy string) []Result {
	return []Result{{Status: Failed, Detail: detail, Remedy: remedy}}
}

// failure reports an error. Saturday's own errors give a remedy after a semicolon; any other gets the remedy otherwise.
func failure(err error, otherwise string) []Result {
	if cause, remedy, found := strings.Cut(err.Error(), "; "); found {
		return failed(cause, remedy)
	}
	return failed(err.Error(), otherwise)
}

// orOK returns the problems, or says that all is well if there are none.
func orOK(problems []Result, format string, args ...any) []Result {
	if len(problems) > 0 {
		return problems
	}
	return ok(format, args...)
}

// Variables is the check that warns of each mistyped variable. With none, it says nothing.
func Variables(strays []settings.Stray) Check {
	return Check{"variables", func(context.Context) (results []Result) {
		for _, stray := range strays {
			results = append(results, warning(stray.Problem(), stray.Remedy())...)
		}
		return results
	}}
}
