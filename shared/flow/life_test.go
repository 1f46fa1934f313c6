package flow_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/testrun"
)

const (
	unsafeQuery = `    db.execute("SELECT * FROM users WHERE name = '" + name + "'")` + "\n"
	safeQuery   = `    db.execute("SELECT * FROM users WHERE name = ?", [name])` + "\n"
	findUser    = "def find_user(db, name):\n"
	guard       = "    require_plain(name)\n"
)

func quote(file, line string) finding.Evidence {
	return finding.Evidence{Path: file, Line: 2, Quote: strings.TrimSpace(line)}
}

func nameInjection(evidence ...finding.Evidence) claim {
	return claim{
		Title: "SQL injection through the user name", Body: "The name is joined into the query unescaped, so a visitor can run any SQL.",
		Fix: "Use a parameter.", Severity: finding.High, Evidence: evidence,
	}
}

func urgent(c claim) claim {
	c.Severity = finding.Urgent
	return c
}

func idle() modeltest.Script { return always(calls(finish(true))) }

func isRecheck(request model.Request) bool {
	return strings.HasPrefix(request.Messages[0].Text, "# The finding, as it was confirmed earlier")
}

// rechecks lists the openings of the last run's later readings.
func (r *rig) rechecks() (openings []string) {
	for _, request := range r.requests {
		if isRecheck(request) && turnOf(request) == 0 {
			openings = append(openings, request.Messages[0].Text)
		}
	}
	return openings
}

// found scouts one claim, and returns its id. Later runs report nothing new.
func (r *rig) found(c claim) string {
	r.Helper()
	r.researcher, r.judge = always(calls(modeltest.Call("report_finding", c), finish(true))), nil
	order := r.order("security")
	order.Again = true
	r.wait(time.Second)
	told := must(r.steps().Run(r.Context(), must(r.Start(r.Context(), order)).ID))
	if r.researcher = idle(); len(told.Findings) == 0 || told.Findings[0].Verdict != finding.Kept {
		r.Fatalf("the claim was not kept:\n%s", told.Markdown())
	}
	return told.Findings[0].ID
}

func fixedNow() modeltest.Script {
	return rules(ruling{Verdict: "refuted", Reason: "The name is checked first."})
}

func TestAChangeThatLeavesTheDefectLeavesTheFindingOpen(t *testing.T) {
	const input = `<input name="name">`
	code := findUser + unsafeQuery
	for name, c := range map[string]struct {
		before, after map[string]string
		evidence      []finding.Evidence
		want          string // the file that its first piece quotes afterwards
	}{
		"one of two places is fixed": {
			map[string]string{"a.py": code, "b.py": code}, map[string]string{"a.py": findUser + safeQuery},
			[]finding.Evidence{quote("a.py", unsafeQuery), quote("b.py", unsafeQuery)}, "b.py",
		},
		"a supporting line gains an attribute": {
			map[string]string{"a.py": code, "form.html": input}, map[string]string{"form.html": `<input class="wide" name="name">`},
			[]finding.Evidence{quote("a.py", unsafeQuery), quote("form.html", input)}, "a.py",
		},
		"a TODO matches what was absent": {
			map[string]string{"a.py": code}, map[string]string{"a.py": "# TODO: authorize\n" + code},
			[]finding.Evidence{{Absent: "authorize", In: "a.py"}, quote("a.py", unsafeQuery)}, "a.py",
		},
		"it is moved and its variable renamed": {
			map[string]string{"a.py": code}, map[string]string{"a.py": "pass\n", "b.py": strings.ReplaceAll(code, "+ name", "+ login")},
			[]finding.Evidence{quote("a.py", unsafeQuery)}, "b.py",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, c.before)
			id := r.found(nameInjection(c.evidence...))
			head := r.git.Commit(c.after)

			r.researcher = nil
			if told := r.scout(""); len(told.InDoubt) != 1 || r.finding(id).Recheck == "" {
				t.Errorf("with no model it should need another look:\n%s", told.Markdown())
			}
			r.wantState(id, finding.Waiting)

			r.researcher = idle()
			told := r.scout("")
			f := r.finding(id)
			if f.State != finding.Waiting || f.Recheck != "" || f.Commit != head || f.Evidence[0].Path != c.want || !f.Evidence[0].QuotesCode() || len(r.rechecks()) != 1 {
				t.Errorf("after %d readings: %+v\n%s", len(r.rechecks()), f, told.Markdown())
			}
			r.git.Commit(map[string]string{"other.py": "pass\n"})
			if r.scout(""); len(r.rechecks()) != 0 {
				t.Error("an untouched finding was read again")
			}
		})
	}
}

func TestAGuardAboveTheQuoteClosesTheFindingAndItCanBeReopened(t *testing.T) {
	r := newRig(t, map[string]string{"a.py": findUser + unsafeQuery})
	id := r.found(urgent(nameInjection(quote("a.py", unsafeQuery))))
	fix := r.git.Commit(map[string]string{"a.py": findUser + guard + unsafeQuery})
	r.git.Commit(map[string]string{"b.py": storeGo})
	r.judge = fixedNow()
	r.wait(week)
	r.want(r.scout(""), briefing.Quiet, 1)
	r.wantState(id, finding.Outdated)
	r.contains(r.rechecks()[0], "+2\t"+guard)
	r.contains(r.finding(id).Outcome, "fixed by commit "+fix[:7])
	for _, request := range r.requests {
		if !isRecheck(request) && strings.Contains(shown(request), "SQL injection through") {
			t.Errorf("the researcher was told not to repeat a fixed finding:\n%s", shown(request))
		}
	}

	r.git.Commit(shop())
	r.found(closeIgnored())
	r.contains(r.resend.Sent()[1].Text, id)

	must(r.decider().Undo(t.Context(), id))
	r.judge = fixedNow()
	r.scout("")
	r.wantState(id, finding.Waiting)
}

func TestAReadingThatFailsOrCannotTellClosesNothing(t *testing.T) {
	r := newRig(t, map[string]string{"a.py": findUser + unsafeQuery})
	id := r.found(nameInjection(quote("a.py", unsafeQuery)))
	r.git.Commit(map[string]string{"a.py": findUser + "    lookup(name)\n"})
	r.judge = always(modeltest.Turn{Status: 500})
	r.want(r.scout(""), briefing.Incomplete, 2)
	r.wantState(id, finding.Waiting)

	r.judge = rules(ruling{Verdict: "unproven", Reason: "lookup is not in this repository."})
	r.want(r.scout(""), briefing.Quiet, 2)
	r.contains(r.finding(id).Recheck, "lookup is not in this repository")
	if r.scout(""); len(r.rechecks()) != 0 || r.finding(id).State != finding.Waiting {
		t.Errorf("it is %s, and the same code was read %d more times", r.finding(id).State, len(r.rechecks()))
	}
}

// suiteOf passes its one test once a.py has the guard.
type suiteOf struct{ testrun.Suite }

func (suiteOf) RunFile(ctx context.Context, code *snapshot.Snapshot, _ string) (testrun.Result, error) {
	if strings.Contains(must(code.Text(ctx, "a.py")), guard) {
		return testrun.Result{Status: testrun.Passed, Passing: []string{"test_name"}}, nil
	}
	return testrun.Result{Status: testrun.Failed, Failing: []string{"test_name"}}, nil
}

func TestAReproducedFindingIsSettledByItsTestWithNoModel(t *testing.T) {
	r := newRig(t, map[string]string{"a.py": findUser + unsafeQuery})
	id := r.found(nameInjection(quote("a.py", unsafeQuery)))
	f := r.finding(id)
	f.Proof = finding.Proof{State: finding.Reproduced, Path: "test_a.py", Test: "def test_name(): ...", Failing: []string{"test_name"}}
	if err := r.DB.Update(t.Context(), func(tx *record.Tx) error { tx.Put(f); return nil }); err != nil {
		t.Fatal(err)
	}
	r.researcher = nil
	s := r.steps()
	s.Tests = func(context.Context, string, *snapshot.Snapshot) (testrun.Suite, error) { return suiteOf{}, nil }
	for _, step := range []struct {
		code string
		want finding.State
	}{{findUser + strings.ReplaceAll(unsafeQuery, "db.", "self.db2."), finding.Waiting}, {findUser + guard + strings.ReplaceAll(unsafeQuery, "db.", "self.db2."), finding.Outdated}} {
		r.git.Commit(map[string]string{"a.py": step.code})
		must(s.Run(t.Context(), must(r.Start(t.Context(), r.order(""))).ID))
		if f := r.finding(id); f.State != step.want || f.Recheck != "" {
			t.Fatalf("it is %s (%q), want %s", f.State, f.Recheck, step.want)
		}
	}
}

func TestAlreadyFixedHidesNoRegression(t *testing.T) {
	for answer, note := range map[finding.Answer]string{finding.Fixed: "", finding.No: "Already fixed, thanks."} {
		t.Run(string(answer), func(t *testing.T) {
			r := newRig(t, map[string]string{"a.py": findUser + unsafeQuery})
			c := nameInjection(quote("a.py", unsafeQuery))
			id := r.found(c)
			r.git.Commit(map[string]string{"a.py": findUser + guard + unsafeQuery})
			r.decide(id, answer, note)
			r.want(r.scout(""), briefing.Quiet, 1)
			r.git.Commit(map[string]string{"a.py": "# Users.\n" + findUser + unsafeQuery})
			if again := r.found(c); again == id || len(r.resend.Sent()) != 2 {
				t.Errorf("the regression is %s, with %d emails in all", again, len(r.resend.Sent()))
			}
		})
	}
}

func TestANoHidesAClaimUnheardOnlyInTheSameCode(t *testing.T) {
	const seed, views = "scripts/seed.py", "web/views.py"
	const check = "    assert DEBUG\n"
	code := findUser + check + unsafeQuery
	at := func(file string, line int) claim {
		return nameInjection(finding.Evidence{Path: file, Line: line, Quote: strings.TrimSpace(unsafeQuery)})
	}
	for name, c := range map[string]struct {
		after map[string]string
		claim claim
		want  finding.Verdict
	}{
		"moved down":            {map[string]string{seed: "import db\n\n" + code}, at(seed, 5), finding.Rejected},
		"function renamed":      {map[string]string{seed: strings.Replace(code, "find_user", "user", 1)}, at(seed, 3), finding.Rejected},
		"moved to another file": {map[string]string{seed: "pass\n", "scripts/users.py": code}, at("scripts/users.py", 3), finding.Rejected},
		"copied":                {map[string]string{views: code}, at(views, 3), finding.Kept},
		"copied in its file":    {map[string]string{seed: code + strings.Replace(code, "find_user", "search", 1)}, at(seed, 6), finding.Kept},
		"moved and copied":      {map[string]string{seed: "pass\n", "a.py": code, views: code}, at(views, 3), finding.Kept},
		"its guard is removed":  {map[string]string{seed: findUser + unsafeQuery}, at(seed, 2), finding.Kept},
		"now urgent":            {map[string]string{seed: "import db\n" + code}, urgent(at(seed, 4)), finding.Kept},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, map[string]string{seed: code})
			r.decide(r.found(at(seed, 3)), finding.No, "dev only")
			r.git.Commit(c.after)
			r.researcher = always(calls(modeltest.Call("report_finding", c.claim), finish(true)))
			told := r.scout("security")
			if told.Findings[0].Verdict != c.want {
				t.Fatalf("it is %s, want %s", told.Findings[0].Verdict, c.want)
			}
			if c.want == finding.Kept {
				r.contains(shown(r.requests[len(r.requests)-1]), "The owner said no: dev only")
			}
		})
	}
}

func TestACopyOfAnOpenFindingIsAnotherFinding(t *testing.T) {
	r := newRig(t, map[string]string{"a.py": findUser + unsafeQuery})
	first := r.found(nameInjection(quote("a.py", unsafeQuery)))
	r.git.Commit(map[string]string{"b.py": findUser + unsafeQuery})
	if r.found(nameInjection(quote("b.py", unsafeQuery))) == first {
		t.Error("the copy was taken for the original")
	}
}

func TestARefusedReportIsNotListedAsAlreadyReported(t *testing.T) {
	r := newRig(t, generated("app", 80, 4_000))
	refused := nameInjection(quote("nowhere.py", unsafeQuery))
	r.researcher = func(request model.Request) modeltest.Turn {
		if turnOf(request) == 0 {
			return calls(modeltest.Call("report_finding", refused))
		}
		return calls(finish(true))
	}
	r.scout("security")
	openings := 0
	for _, request := range r.requests {
		if _, known, _ := strings.Cut(request.Messages[0].Text, "Already reported"); strings.Contains(known, refused.Title) {
			t.Fatalf("a later reviewer was told not to repeat it:\n%s", known)
		}
		if turnOf(request) == 0 {
			openings++
		}
	}
	if openings < 2 {
		t.Fatalf("%d conversations cannot show what a later one is told", openings)
	}
}

func TestARenameIsFreeAndADeletionIsNotFollowedIntoAnOldCopy(t *testing.T) {
	code := findUser + unsafeQuery
	r := newRig(t, map[string]string{"a.py": code})
	id := r.found(nameInjection(quote("a.py", unsafeQuery)))
	r.git.Remove("a.py")
	r.git.Commit(map[string]string{"b.py": code})
	if r.scout(""); len(r.rechecks()) != 0 || r.finding(id).Evidence[0].Path != "b.py" || r.finding(id).Recheck != "" {
		t.Fatalf("after a rename and %d readings: %+v", len(r.rechecks()), r.finding(id))
	}

	r.git.Commit(map[string]string{"b.py": "# Users.\n" + code, "c.py": findUser + guard + unsafeQuery})
	r.scout("")
	r.git.Remove("b.py")
	r.judge = fixedNow()
	r.scout("")
	r.wantState(id, finding.Outdated)
}

func TestWithNoMoneyAChangedFindingStaysOpen(t *testing.T) {
	r := newRig(t, map[string]string{"a.py": findUser + unsafeQuery})
	id := r.found(nameInjection(quote("a.py", unsafeQuery)))
	r.git.Commit(map[string]string{"a.py": findUser + safeQuery})
	r.judge, r.price, r.caps.Month, r.requests = fixedNow(), opus(), 0, nil
	if told := r.scout(""); told.Status != briefing.Incomplete || len(told.InDoubt) != 1 || len(r.requests) != 0 {
		t.Errorf("after %d calls:\n%s", len(r.requests), told.Markdown())
	}
	r.wantState(id, finding.Waiting)
}

func TestAFindingWithNoQuoteIsReadAgainOncePerChange(t *testing.T) {
	r := newRig(t, map[string]string{"a.py": findUser + unsafeQuery})
	id := r.found(nameInjection(finding.Evidence{Absent: "escape", In: "*.py"}))
	r.git.Commit(map[string]string{"a.py": "# TODO: escape\n" + findUser + unsafeQuery})
	for _, want := range []int{1, 0} {
		if r.scout(""); len(r.rechecks()) != want || r.finding(id).State != finding.Waiting || r.finding(id).Recheck != "" {
			t.Fatalf("%d readings, want %d: %+v", len(r.rechecks()), want, r.finding(id))
		}
	}
}
