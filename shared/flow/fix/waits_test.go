package fix_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/check/docdrift"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/stage/build"
)

// overload makes the provider refuse the next calls.
func (r *rig) overload(calls int) {
	answer := r.script
	r.script = func(request model.Request) modeltest.Turn {
		if calls--; calls >= 0 {
			return modeltest.Turn{Status: 529, Text: "overloaded"}
		}
		return answer(request)
	}
}

func TestALaptopWaitsOutAnOutageAndSoDoesTheBuildBehind(t *testing.T) {
	const refusals = 12 // more than the restarts that a build is allowed
	r := newRig(t, files{"tax.go": "package shop\n\nconst Tax = 0\n"})
	r.here = true
	r.overload(refusals)
	first, second := r.yes(r.defect()), r.yes(r.find("No tax", "tax.go", "const Tax"))
	driver, said := fix.Driver{Effects: r.effects()}, ""
	for i := range int64(refusals) {
		must(driver.Finish(t.Context(), second, func(why string) { said = why }))
		equal(r, r.calls.Load(), i+1)
		r.clock.Add(5 * 60)
	}
	r.holds(said, "overloaded", second)
	r.ok(driver.Perform(t.Context(), record.RunBuild, first))
	r.want(first, record.BuildChecking, finding.Accepted)
}

func TestAWorkflowSleepsThroughAnOutage(t *testing.T) {
	r := newRig(t, nil)
	r.overload(3)
	r.yes(r.defect())
	j, sleeps := r.job(), 0
	j.Sleep = func(context.Context, time.Duration) error { sleeps++; return nil }
	equal(r, must(j.Run(t.Context(), r.api(), r.repo.Dispatches()[0].Inputs[job.Input])), build.Built)
	equal(r, sleeps, 3)
}

// checkout is a branch that moves only when a test says so.
type checkout struct {
	*rig
	at string
}

func (c checkout) Head(context.Context, *record.Repo) (string, error) { return c.at, nil }

func TestABuildWaitsUntilAMergedFixIsPulled(t *testing.T) {
	r := newRig(t, nil)
	unpulled := r.repo.Head("")
	first, second := r.yes(r.defect()), r.yes(r.find("Total is misnamed", "total.go", "func Total"))
	r.work()
	r.after(time.Minute)
	b := r.want(first, record.BuildChecking, finding.Accepted)
	b.Change.AlsoLocal = true
	r.put(b)
	try := func(at string) *record.Build {
		starter := fix.Starter{Env: r.Env, Code: checkout{r, at}, Drift: docdrift.Engine{}, Mask: mask(), Caps: r.settings.Caps}
		effects := flow.Effects{Env: r.Env, Handlers: r.effects().Handlers}
		effects.Handlers[record.RunBuild] = starter.Dispatch(r.client)
		r.ok(effects.Perform(t.Context(), record.MergeBuild, first))
		r.ok(effects.Perform(t.Context(), record.RunBuild, second))
		r.want(first, record.BuildMerged, finding.Shipped)
		return must(record.Get[record.Build](t.Context(), r.DB, second))
	}
	r.repo.Merge(r.repo.PullRequests()[0].Number)
	equal(r, strings.Contains(fix.NewsOf(try(unpulled)).Next, "git pull"), true)
	equal(r, try(r.repo.Head("")).State, record.BuildStarting)
}
