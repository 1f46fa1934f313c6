package cloud

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"github.com/saturday/saturday/evals/cloud/rig"
	"github.com/saturday/saturday/shared/backend/awsstack/params"
	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/codehost/codehosttest"
	"github.com/saturday/saturday/shared/backend/metric"
	"github.com/saturday/saturday/shared/config/stack"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
)

func passphrase() url.Values { return url.Values{"passphrase": {rig.Passphrase}} }

func theFinding(t *testing.T, w *rig.World) *record.Finding {
	t.Helper()
	findings, err := w.DB.Findings(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	return one(t, "finding", findings)
}

func confirmOpensOneIssue(t *testing.T, r *rig.Rig) {
	w, repo := watching(t, r, auditor(true))
	execution := one(t, "execution", w.Tick())
	run, email := briefed(t, w)
	if execution.Failure != nil || execution.Name != record.RunID(repo.ID, w.Slot) || run.Commit != repo.Head("") {
		t.Errorf("execution %+v, run %+v", execution, run)
	}
	spend, findings := one(t, "spend", w.Metric(string(metric.Spend))), one(t, "count", w.Metric(string(metric.Findings)))
	if run.Spent == 0 || run.Spent != w.Billed() || money.Dollars(spend) != run.Spent || findings != 1 {
		t.Errorf("the run spent %s; the metrics say %v, and %v findings", run.Spent, spend, findings)
	}
	for _, function := range []string{"researcher", "validator", "briefer"} {
		if !slices.ContainsFunc(w.Logs(), func(line string) bool {
			return strings.Contains(line, `"function":"`+function) && strings.Contains(line, `"run":"`+run.ID)
		}) {
			t.Errorf("no line of the %s names the run", function)
		}
	}

	yes, phone := w.Link(email, "Yes"), w.Browser()
	page := phone.Open(yes)
	if refused := phone.Submit(page, nil); page.Status != http.StatusOK || refused.Status != http.StatusForbidden {
		t.Fatalf("the page is %d, and Confirm with no passphrase is %d", page.Status, refused.Status)
	}
	says(t, page.Text, "no build workflow", "issue")
	none(t, "issue before Confirm", repo.Issues())
	var twice sync.WaitGroup
	for range 2 {
		twice.Go(func() { phone.Submit(page, passphrase()) })
	}
	twice.Wait()
	issue := one(t, "issue", repo.Issues())
	if after := phone.Open(yes); issue.Title != flawTitle || !strings.Contains(after.Text, issue.URL) {
		t.Errorf("the issue is %+v, and the page says:\n%s", issue, after.Text)
	}

	if dashboard := phone.Open(w.Link(email, "Dashboard")); dashboard.Status != http.StatusOK || !strings.Contains(dashboard.Text, "Acme/Shop") {
		t.Errorf("the dashboard is %d:\n%s", dashboard.Status, dashboard.Text)
	}
	w.Sweep()
	one(t, "issue after a sweep", repo.Issues())
	if sent := w.Resend.Sent(); len(sent) != 2 || !strings.Contains(sent[1].Text, issue.URL) {
		t.Errorf("the briefing should be followed by one email, with the issue: %+v", sent)
	}
}

func holeInPublic(t *testing.T, r *rig.Rig) {
	w, repo := watching(t, r, auditor(true))
	repo.Configure(func(s *codehosttest.Settings) { s.Public = true })
	w.Tick()
	_, email := briefed(t, w)
	hole := theFinding(t, w)
	hole.Topic = "security"
	if err := w.DB.Update(t.Context(), func(tx *record.Tx) error { tx.Put(hole); return nil }); err != nil {
		t.Fatal(err)
	}

	phone := w.Browser()
	everything := w.Link(email, "Dashboard") + "?repo=all"
	says(t, phone.Open(everything).Text, "needs your passphrase")
	page := phone.Open(w.Link(email, "Yes"))
	says(t, page.Text, "Publish the details")
	phone.Submit(page, passphrase())
	if issue := one(t, "issue", repo.Issues()); strings.Contains(issue.Title+issue.Body, flawTitle) || strings.Contains(issue.Body, flaw) {
		t.Errorf("the issue describes the hole: %+v", issue)
	}
	says(t, phone.Open(everything).Text, "Nothing needs your call")
}

func yesOnMovedCode(t *testing.T, r *rig.Rig) {
	w, repo := watching(t, r, auditor(true))
	w.Tick()
	_, email := briefed(t, w)
	repo.Commit(map[string]string{"store.go": "// Package shop sells things.\n" + shop()["store.go"]})

	phone := w.Browser()
	phone.Submit(phone.Open(w.Link(email, "Yes")), passphrase())
	none(t, "issue before the evidence is checked again", repo.Issues())
	w.Sweep()
	one(t, "issue", repo.Issues())
	if f := theFinding(t, w); f.State != finding.Accepted || !strings.Contains(f.Recheck, "store.go has changed") || f.Evidence[0].Line != 7 {
		t.Errorf("the finding is %+v", f)
	}
}

func quietWeek(t *testing.T, r *rig.Rig) {
	w, repo := watching(t, r, auditor(false))
	head := repo.Head("")
	w.Tick()
	w.Sweep()
	w.Sweep()
	run := one(t, "run", w.Runs())
	if run.Status != briefing.Quiet || len(researchTurns(w)) == 0 {
		t.Errorf("after %v turns the run is %+v", researchTurns(w), run)
	}
	none(t, "email", w.Resend.Sent())
	brief, _ := repo.File(codehost.BriefBranch, one(t, "brief", repo.Paths(codehost.BriefBranch)))
	if commits := repo.Git("rev-list", "--count", codehost.BriefBranch); commits != "1" || repo.Head("") != head || !strings.Contains(brief, run.Summary) {
		t.Errorf("the orphan branch has %s commits, and holds:\n%s", commits, brief)
	}
	if w.Alarming("OverdueAlarm") || w.Alarming("StuckAlarm") {
		t.Error("an alarm went off")
	}
}

func repeatedEvent(t *testing.T, r *rig.Rig) {
	w, _ := watching(t, r, auditor(true))
	var twice sync.WaitGroup
	for range 2 {
		twice.Go(func() {
			if failure := w.Fire("Researcher", w.Slot); failure != nil {
				t.Error(failure)
			}
		})
	}
	twice.Wait()
	w.Settle()
	one(t, "execution", w.Tick())
	briefed(t, w)
	if turns := researchTurns(w); !slices.Equal(turns, []int{0, 1, 2}) {
		t.Errorf("the model was asked for turns %v", turns)
	}
}

func scoutByHand(t *testing.T, r *rig.Rig) {
	w, repo := watching(t, r, auditor(true))
	withSources(t, w, repo)
	_, failure := rig.Invoke[stack.Started](w.Stack, "Researcher", stack.Event{Task: stack.Scout, Repo: "acme/other"})
	if failure == nil || failure.Name != stack.Refused || !strings.Contains(failure.Cause, "saturday setup") {
		t.Errorf("a repository that is not watched: %v", failure)
	}
	started, failure := rig.Invoke[stack.Started](w.Stack, "Researcher", stack.Event{Task: stack.Scout, Repo: "acme/shop", Topic: "security"})
	one(t, "execution", w.Settle())
	if run, _ := briefed(t, w); failure != nil || started != (stack.Started{Run: run.ID}) || run.Topic != "security" {
		t.Errorf("the answer is %+v, %v, and the run is %+v", started, failure, run)
	}
	says(t, w.Model.Requests()[0].Messages[0].Text, statusPage, "tracker:", complaint)
}

const (
	statusPage = "Orders went missing on Tuesday."
	complaint  = "My order vanished"
)

// withSources has the security topic read the repository's issues, and a page that needs a secret of the stack's.
func withSources(t *testing.T, w *rig.World, repo *codehosttest.Repo) {
	const token = "status-" + "stand-in-token"
	page := httptest.NewServer(http.HandlerFunc(func(answer http.ResponseWriter, request *http.Request) {
		if request.Header.Get("Authorization") != "Bearer "+token {
			answer.WriteHeader(http.StatusUnauthorized)
			return
		}
		fmt.Fprint(answer, "<html><body><p>"+statusPage+"</p></body></html>")
	}))
	t.Cleanup(page.Close)
	w.Secret("source-status", token)
	w.Configure(fmt.Sprintf("repos: [acme/shop]\nsources:\n  tracker: {github: [issues]}\n  status: {pages: [%q], auth: SATURDAY_SOURCE_STATUS}\n", page.URL))
	repo.OpenIssue(complaint, "It was there yesterday.")
	repo.Commit(map[string]string{".saturday/topics/security.md": "---\nsources: [tracker, status]\n---\nFind what loses orders.\n"})
}

func longSettings(t *testing.T, r *rig.Rig) {
	s := r.Deploy(t, nil)
	ctx, owner := t.Context(), params.New(s.AWS, s.Name)
	for _, count := range []int{200, 300, 1} {
		text := "repos:\r\n"
		for i := range count {
			text += fmt.Sprintf("  - acme/service-%d # équipe café\r\n", i)
		}
		if err := owner.PutSettings(ctx, text); err != nil {
			t.Fatal(err)
		}
		if owner.PutSettings(ctx, "colour: x") == nil {
			t.Error("settings with a mistake were stored")
		}
		if got, err := params.New(s.As("Broker"), s.Name).SettingsText(ctx); got != text || err != nil {
			t.Errorf("%d repositories came back as %d bytes of %d, %v", count, len(got), len(text), err)
		}
	}
	left, err := ssm.NewFromConfig(s.AWS).GetParametersByPath(ctx, &ssm.GetParametersByPathInput{Path: new(s.Name.Settings() + "/"), Recursive: new(true)})
	if err != nil {
		t.Fatal(err)
	}
	none(t, "part of older settings", left.Parameters)
}

func beforeSetup(t *testing.T, r *rig.Rig) {
	s := r.Deploy(t, nil)
	for _, function := range []string{"Researcher", "Evolver"} {
		if failure := s.Fire(function, s.Slot); failure != nil {
			t.Errorf("%s would fill the dead-letter queue: %v", function, failure)
		}
	}
	if failure := s.Fire("Sweeper", s.Slot); failure == nil || !strings.Contains(failure.Cause, "run saturday setup") {
		t.Errorf("the sweeper: %v", failure)
	}
	if page := s.Browser().Open(s.Outputs.URL + "/l/anything"); page.Status != http.StatusServiceUnavailable {
		t.Errorf("a page is %+v", page)
	}
	none(t, "execution", s.Settle())
	if !s.Alarming("OverdueAlarm") {
		t.Error("a stack that cannot work must not look healthy")
	}
}
