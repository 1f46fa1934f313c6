package fix_test

import (
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost/codehosttest"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/flow/decision"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/stage/build/buildtest"
)

func TestAPublicRepositoryIsToldOfAHoleOnlyByChoice(t *testing.T) {
	const hole, bug, note = "An attacker can make Total negative", "Total subtracts", "try it with a refund"
	for name, c := range map[string]struct {
		title                  string
		public, disclose, told bool
	}{
		"a hole in public":  {hole, true, false, false},
		"the owner chose":   {hole, true, true, true},
		"a hole in private": {hole, false, false, true},
		"an ordinary bug":   {bug, true, false, true},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, files{"old_test.go": "package shop\n"})
			warned, write := false, buildtest.Fix(mend(),
				buildtest.Edit{Path: "hole_test.go", New: "package shop\n\n// exploit\n"},
				buildtest.Edit{Path: "old_test.go", Old: "package shop\n", New: "package shop\n\n// exploit\n"})
			r.script = func(request model.Request) modeltest.Turn {
				warned = warned || strings.Contains(request.Messages[0].Text, "add no test")
				return write(request)
			}
			r.repo.Configure(func(s *codehosttest.Settings) { s.Public = c.public })
			built, noted := r.find(c.title, "total.go", "return a - b"), r.find(c.title+" again", "total.go", "return a - b")
			equal(r, must(r.decider().Offer(t.Context(), built, finding.Yes)).Withholds, c.title == hole)
			must(r.decider().Decide(t.Context(), noted.ID, decision.Reply{Answer: finding.Other, Note: note, Disclose: c.disclose}))
			must(r.decider().Decide(t.Context(), built.ID, decision.Reply{Answer: finding.Yes, Via: "link", Disclose: c.disclose}))
			r.work()
			r.after(time.Minute)
			pull, issue := r.repo.PullRequests()[0], r.repo.Issues()[0]
			for place, text := range map[string]string{
				"pull request": pull.Title + pull.Body, "commit": r.repo.Git("log", "--all", "--format=%B"), "issue": issue.Title + issue.Body,
			} {
				for _, detail := range []string{c.title, "Every bill is wrong"} {
					if strings.Contains(text, detail) != c.told {
						t.Errorf("%q in the %s is %v:\n%s", detail, place, !c.told, text)
					}
				}
			}
			equal(r, warned, !c.told)
			equal(r, strings.Contains(r.repo.Git("log", "--all", "-p"), "exploit"), c.told)
			equal(r, strings.Contains(issue.Body, note), c.told)
		})
	}
}
