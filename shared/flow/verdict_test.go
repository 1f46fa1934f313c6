package flow_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

func TestAReportThatReadsAsAnAllClearIsHeardUnlessItsResearcherLetsItGo(t *testing.T) {
	misread := closeIgnored()
	misread.Title, misread.Body = "Auth works as expected", "Auth works as expected."
	report := calls(modeltest.Call("report_finding", misread))
	for name, c := range map[string]struct {
		turns   []modeltest.Turn
		verdict string
		want    finding.Verdict
	}{
		"it insists":                 {[]modeltest.Turn{report, report, calls(finish(true))}, "confirmed", finding.Kept},
		"it insists, and is refuted": {[]modeltest.Turn{report, report, calls(finish(true))}, "refuted", finding.Unproven},
		"it has no turn to answer":   {[]modeltest.Turn{report, {Status: 400, Text: "no more"}}, "confirmed", finding.Kept},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, shop())
			r.researcher = func(request model.Request) modeltest.Turn { return c.turns[turnOf(request)] }
			r.judge = rules(ruling{Verdict: c.verdict, Reason: "I read it."})
			if told := r.scout("security"); len(told.Findings) != 1 || told.Findings[0].Verdict != c.want {
				t.Fatalf("want one claim that is %s:\n%s", c.want, told.Markdown())
			}
			r.contains(shown(r.requests[len(r.requests)-1]), "may only say that all is well")
		})
	}
}

func TestAnAllClearSendsNothing(t *testing.T) {
	r := newRig(t, shop())
	allClear := closeIgnored()
	allClear.Title, allClear.Body = "Auth works as expected", "Auth works as expected."
	r.researcher = reports("store.go", allClear)
	r.want(r.scout("security"), briefing.Quiet, 0, finding.NonFinding)
	if runs := must(r.DB.Runs(t.Context(), repoID)); len(runs) != 1 || len(r.requests) != 3 {
		t.Errorf("%d runs and %d calls; want 1 run, and no second pass paid for", len(runs), len(r.requests))
	}

	control := closeIgnored()
	control.Title, control.Body = "Status page", "The page shows 'all clear' while the database is down"
	r.researcher = reports("store.go", control)
	r.want(r.scout("correctness"), briefing.Briefed, 1, finding.Kept)
}

func TestOnlyTrueEvidenceGetsButtons(t *testing.T) {
	r := newRig(t, shop())
	invented := func(title string, e finding.Evidence) claim {
		c := closeIgnored().citing(e)
		c.Title = title
		return c
	}
	r.researcher = reports("store.go",
		injection().citing(finding.Evidence{Path: "store.go", Line: 2, Quote: `WHERE id = " + order.ID`}),
		invented("Missing file leaks", finding.Evidence{Path: "cache.go", Line: 1, Quote: "defer file.Close()"}),
		invented("Line 900 panics", finding.Evidence{Path: "store.go", Line: 900, Quote: "panic(err)"}),
		invented("Altered quote fails", finding.Evidence{Path: "store.go", Line: 8, Quote: "defer file.Sync()"}))
	told := r.scout("security")
	r.want(told, briefing.Briefed, 1, finding.Kept, finding.Unproven, finding.Unproven, finding.Unproven)
	if line := told.Findings[0].Evidence[0].Line; line != 9 {
		t.Errorf("the wrong line number became %d, want 9", line)
	}
	r.contains(shown(r.requests[2]), "the evidence does not hold")
	r.contains(string(must(r.Blobs.Get(t.Context(), flow.MarkdownKey(told.Run)))), "Altered quote fails")
	if email := r.resend.Sent()[0].HTML; strings.Contains(email, "Altered quote") {
		t.Error("an unproven claim is in the email")
	}
}

func TestAPartialReadProvesNothingAbsent(t *testing.T) {
	r := newRig(t, map[string]string{"long.go": "package shop\n" + strings.Repeat("// padding\n", 1200) + "func Validate() {}\n"})
	missing := closeIgnored().citing(finding.Evidence{Absent: `func Validate`, In: "**/*.go"})
	missing.Title, missing.Body = "Validate is missing", "Nothing defines Validate, so orders are never checked."
	r.researcher = reports("long.go", missing)
	r.want(r.scout("correctness"), briefing.Quiet, 0, finding.Unproven)
	r.contains(shown(r.requests[1]), "lines 801-1202 are not shown")
}

func TestTheSecondPassCanOnlyTakeAway(t *testing.T) {
	for name, c := range map[string]struct {
		ruling   ruling
		verdict  finding.Verdict
		severity finding.Severity
	}{
		"lowers":       {ruling{Verdict: "confirmed", Reason: "Only staff reach it.", Severity: finding.Low}, finding.Kept, finding.Low},
		"cannot raise": {ruling{Verdict: "confirmed", Reason: "Anyone reaches it.", Severity: finding.Urgent}, finding.Kept, finding.High},
		"refutes":      {ruling{Verdict: "refuted", Reason: "The id is a number."}, finding.Unproven, finding.High},
		"is unsure":    {ruling{Verdict: "unproven", Reason: "No caller is here."}, finding.Unproven, finding.High},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, shop())
			r.researcher = func(request model.Request) modeltest.Turn {
				turn := reports("store.go", injection())(request)
				turn.Text = "my private reasoning"
				return turn
			}
			r.judge = rules(c.ruling)
			got := r.scout("security").Findings[0]
			if got.Verdict != c.verdict || got.Severity != c.severity || !strings.Contains(got.Reason, c.ruling.Reason) {
				t.Errorf("got %s, %s (%s); want %s, %s", got.Verdict, got.Severity, got.Reason, c.verdict, c.severity)
			}
			if hearing := r.requests[len(r.requests)-1]; len(hearing.Messages) != 1 || strings.Contains(shown(hearing), "private reasoning") {
				t.Error("the second pass did not start afresh")
			}
		})
	}
}

func TestSecretsReachNeitherModelNorBriefing(t *testing.T) {
	token := "ghp_" + "x7Kq9mPz2RvL4nWb8TcY1dHs6JfA3gUe5oZi"
	line := fmt.Sprintf("const token = %q", token)
	r := newRig(t, map[string]string{
		"auth.go": "package shop\n\n" + line + "\n", ".env": "PASSWORD=hunter2-hunter2\n",
		"AGENTS.md": "Use the token " + token + " in tests.\n",
		"README.md": "Sign in with " + token + " as [the guide](docs/gone.md) says.\n",
	})
	leak := closeIgnored().citing(finding.Evidence{Path: "auth.go", Line: 3, Quote: line})
	leak.Title, leak.Body = "A token is committed", "The token "+token+" is hard-coded, so anyone who clones the repository can use it."
	r.researcher = func(request model.Request) modeltest.Turn {
		if turnOf(request) > 0 {
			return reports("auth.go", leak)(request)
		}
		return calls(open("read", "auth.go"), open("read", ".env"), open("read", "./.ENV"), modeltest.Call("search", struct {
			Pattern string `json:"pattern"`
		}{"ghp_|PASSWORD"}))
	}
	told := r.scout("security")
	r.want(told, briefing.Briefed, 1, finding.Kept, finding.Kept)
	seen := told.Markdown() + r.resend.Sent()[0].Text
	for _, request := range r.requests {
		seen += shown(request)
	}
	if strings.Contains(seen, token) || strings.Contains(seen, "hunter2") {
		t.Errorf("a secret got out:\n%s", seen)
	}
}

func TestTheRepeatOfARefutedClaimGetsItsOwnReview(t *testing.T) {
	r := newRig(t, shop())
	twin := injection()
	twin.Title += " too"
	r.researcher, r.judge = reports("store.go", injection(), twin), rules(ruling{Verdict: "refuted", Reason: "The id is a number."})
	r.want(r.scout("security"), briefing.Quiet, 0, finding.Unproven, finding.Unproven)
}

func TestAClaimWhoseReviewNeverEndsIsCarriedOnce(t *testing.T) {
	r := newRig(t, shop())
	r.researcher, r.judge = reports("store.go", injection()), always(calls(open("read", "store.go")))
	r.want(r.scout("security"), briefing.Incomplete, 1, finding.Unproven)
	r.researcher = idle()
	r.want(r.scout("security"), briefing.Quiet, 1, finding.Unproven)
	r.want(r.scout("security"), briefing.Quiet, 1)
}
