package fix_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/stage/build/buildtest"
)

func TestASecondYesWaitsForTheFirstFixOfTheSameCode(t *testing.T) {
	for name, c := range map[string]struct {
		end  func(r *rig, pull int)
		want string
	}{
		"merged":    {func(r *rig, pull int) { r.repo.Merge(pull) }, "func Sum(a, b int) int { return a + b }"},
		"closed":    {func(r *rig, pull int) { r.repo.Close(pull) }, "func Sum(a, b int) int { return a - b }"},
		"two weeks": {func(r *rig, _ int) { r.after(14*day - 30*time.Minute) }, "func Sum(a, b int) int { return a - b }"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, files{"tax.go": "package shop\n\nconst Tax = 0\n"})
			rename, tax := buildtest.Fix(buildtest.Edit{Path: "total.go", Old: "Total", New: "Sum"}), buildtest.Fix(buildtest.Edit{Path: "tax.go", Old: "0", New: "7"})
			first, second, third := r.yes(r.defect()), r.yes(r.find("Total is misnamed", "total.go", "func Total")), r.yes(r.find("No tax", "tax.go", "const Tax"))
			r.work()
			r.after(time.Minute)
			b := r.want(second, record.BuildQueued, finding.Accepted, "“Total subtracts” changes the same code")
			equal(r, b.After, first)
			equal(r, fix.NewsOf(b).Headline, "Waiting for an earlier fix")
			r.holds(must(r.decider().Offer(r.Context(), r.find("A third", "total.go", "a, b int"), finding.Yes)).Promise, "this one waits")

			r.script = tax
			r.work()
			r.want(third, record.BuildChecking, finding.Accepted)

			c.end(r, r.repo.PullRequests()[0].Number)
			r.after(time.Minute)
			r.after(time.Hour)
			r.script = func(request model.Request) modeltest.Turn {
				if strings.Contains(request.Messages[0].Text, "as it was confirmed earlier") {
					return buildtest.Rule("confirmed", "The name is the same.")
				}
				return rename(request)
			}
			r.work()
			r.holds(r.repo.Git("show", r.want(second, record.BuildChecking, finding.Accepted).Change.Branch+":total.go"), c.want)
		})
	}
}

func TestConfirmSaysThatAnExactEditIsOverTheCap(t *testing.T) {
	r := newRig(t, nil)
	offer := func(files int) (finding.Route, string) {
		f := r.find(fmt.Sprint("A rename in ", files, " with a cap of ", r.settings.Caps.Files), "total.go", "a - b")
		for i := range files {
			f.Edits = append(f.Edits, finding.Edit{Path: fmt.Sprintf("docs/%d.md", i), Line: 1, Old: "a", New: "b"})
		}
		o := must(r.decider().Offer(r.Context(), f, finding.Yes))
		return o.Route, o.Promise
	}
	route, says := offer(25)
	equal(r, route, finding.ToIssue)
	r.holds(says, "25 files and 50 lines, which is over the cap of 10 files", "raise caps.files to 25 in your settings")

	route, says = offer(11)
	equal(r, route, finding.ToBuild)
	r.holds(says, "over the cap", "asks you to extend it")

	r.settings.Caps.Files = 25
	route, says = offer(25)
	equal(r, route == finding.ToBuild && !strings.Contains(says, "over the cap"), true)
}
