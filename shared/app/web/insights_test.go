package web_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/correction"
	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/learn"
	"github.com/saturday/saturday/shared/safety/signing"
)

func TestTopicsShowSpendAndYieldAndAFailedBuildIsStillAYes(t *testing.T) {
	r := newRig(t, laptop)
	repo, err := r.desk.DB.Repo(t.Context(), shop)
	must(t, err)
	repo.Topics = []coverage.TopicDue{{Topic: "drift"}, {Topic: "tests"}, {Topic: "correctness"}, {Topic: "security", Yielded: r.now}}
	r.put(repo, &record.Run{ID: record.RunID(shop, r.now), Repo: shop, Step: record.Ended, Topic: "correctness", Spent: 4 * money.Dollar},
		&record.Run{ID: record.RunID(shop, time.Time{}), Repo: shop, Step: record.Ended, Topic: "changes", Spent: money.Dollar})
	for i := range 10 {
		r.build(fmt.Sprint("yes ", i), record.BuildFailed, func(f *record.Finding, b *record.Build) {
			if b.Spent, b.Settled = money.Dollar, money.Dollar; i < 5 {
				f.State, f.Decision, f.Answers = finding.Waiting, nil, 1
			}
		})
	}
	r.addMany("no", 8, func(_ int, f *record.Finding) {
		f.State, f.Decision = finding.Declined, &record.Decision{Answer: finding.No}
	})
	const due, needs = " Not yet audited every run", " It needs a model; none is set."
	r.dashboard().follow("Insights").want(http.StatusOK, "correctness"+due+needs+" Audits $4.00 Builds $10.00 Found 18 Yes 10 of 18 Fixed 0 "+
		"drift"+due+" tests"+due+needs+" security"+due+needs+" changes Audits $1.00").
		follow("Spend").want(http.StatusOK, "10 of 18 · 56%")
}

func threeNos(r *rig) (patterns screen, nos []screen) {
	for i, f := range r.addMany("f", 3, nil) {
		nos = append(nos, r.device().get(r.link(f.ID, signing.No)).press("Confirm", "note", fmt.Sprint("That file is generated, ", i)))
	}
	return r.dashboard().follow("Insights").follow("Patterns").want(http.StatusOK, "1 pattern in 3 corrections", "generated, 2"), nos
}

func (r *rig) collect() {
	collector := learn.Collector{Env: r.desk, Mask: unmasked{}}
	must(r.t, collector.Collect(r.t.Context(), shop))
}

func TestPatternsFollowAnswersAtOnce(t *testing.T) {
	r := newRig(t, laptop)
	patterns, nos := threeNos(r)
	r.collect()
	r.device().get(patterns.at.String()).want(http.StatusOK, "1 pattern in 3 corrections").lacks("One correction short")
	nos[2].press("Undo")
	r.device().get(patterns.at.String()).want(http.StatusOK, "0 patterns in 2 corrections", "One correction short of a pattern", "generated, 1").lacks("generated, 2")
}

func TestADismissalKeepsItsReasonAndOutlastsRelabelling(t *testing.T) {
	r := newRig(t, laptop)
	patterns, _ := threeNos(r)
	dismiss := func(reason string) screen {
		form := patterns.named("button", "Acknowledge")
		fields := fieldsOf(form)
		fields.Set("do", "dismissed")
		fields.Set("note", reason)
		return r.device().send(http.MethodPost, patterns.at.String(), fields)
	}
	must(t, r.desk.Switches.Set(t.Context(), "approval", false))
	if kept := textOf(dismiss("We know.").want(http.StatusConflict).all("textarea")[0]); kept != "We know." {
		t.Errorf("the form holds %q", kept)
	}
	must(t, r.desk.Switches.Set(t.Context(), "approval", true))
	before := dismiss("We know.").want(http.StatusOK, "dismissed")

	r.collect()
	stored, err := record.List[record.Correction](t.Context(), r.desk.DB, "")
	must(t, err)
	for _, c := range stored {
		c.Asked, c.Label = true, correction.Label{Wrong: correction.OverEngineering, Prevention: correction.Instruction}
		r.put(c)
	}
	after := r.device().get(patterns.at.String()).want(http.StatusOK, "dismissed", "You said: We know.").lacks(textOf(before.all("h2")[0]))
	after.press("Bring it back").want(http.StatusOK, "acknowledged")
}

func TestRepositoriesAndRunsAreToldApartAndDropsAreExplained(t *testing.T) {
	r := newRig(t, laptop)
	r.put(&record.Repo{ID: "example.test/a/app", Name: "app"}, &record.Repo{ID: "example.test/b/app", Name: "app"}, waiting("example.test/a/app", title))
	r.device().get(r.link("", signing.Dashboard)+"?repo=all").want(http.StatusOK, "correctness · example.test/a/app")

	r.brief(shop, briefing.Briefing{Status: briefing.Quiet})
	r.now = r.now.Add(90 * time.Minute)
	r.brief(shop, briefing.Briefing{Findings: []finding.Judged{{Finding: waiting(shop, title).Finding, Verdict: finding.Rejected, Reason: "the owner said no to abc-def: read only"}}})
	r.dashboard().follow("See past runs").want(http.StatusOK, "14 Mar 2026, 08:30", "14 Mar 2026, 07:00").
		follow("14 Mar 2026, 08:30").want(http.StatusOK, "You have already said No to this. read only").lacks("the owner", "abc-def")
}

func TestEvidenceIsReadableAndASourceCanBeOpened(t *testing.T) {
	const advisory = "https://www.example.test/advisory?id=1"
	r := newRig(t, laptop)
	f := waiting(shop, title)
	f.Edits = []finding.Edit{{Path: "README.md", Line: 1, Old: "http://www.example.test", New: "https://www.example.test"}}
	f.Evidence = []finding.Evidence{
		{Absent: `(?i)\b(authorize|check\.user)\b`, In: "web/**"}, {Absent: `lock\w+\(`, In: "*.go"}, {Source: "news:" + advisory, Quote: "A hole."}, {Source: "news:javascript:alert(1)", Quote: "No."},
	}
	r.put(f)
	s := r.device().get(r.link(f.ID, signing.Yes)).want(http.StatusOK, "A search of web/** found no “authorize” or “check.user”",
		`A search of *.go found nothing that matches this patternlock\w+\(`, "+ https://www.example.test")
	if attribute(s.named("a", advisory), "href") != advisory || slices.ContainsFunc(s.all("a"), func(a *html.Node) bool { return strings.Contains(textOf(a), "javascript") }) {
		t.Errorf("the links are wrong in %s", s.Body)
	}
}
