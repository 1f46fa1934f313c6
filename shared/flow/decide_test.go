package flow_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost/codehosttest"
	"github.com/saturday/saturday/shared/backend/codehost/github"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/flow/decision"
	"github.com/saturday/saturday/shared/testenv"
)

// withGitHub returns a rig that can open issues, and the id of a finding that waits.
func withGitHub(t *testing.T, c claim) (r *rig, hub *codehosttest.Server, repo *codehosttest.Repo, id string) {
	r, hub = newRig(t, shop()), codehosttest.Serve(t)
	repo = hub.Add("acme/shop", shop())
	r.tracker = github.New(github.Options{HTTP: &http.Client{}, APIURL: hub.URL, Token: hub.Tokens, Now: time.Now})
	r.clock.Store(time.Now().Unix()) // the stand-in dates issues by the real clock
	r.researcher = reports("store.go", c)
	return r, hub, repo, r.scout("security").Findings[0].ID
}

func TestFiftyAnswersAtOnceGiveOneDecisionAndOneIssue(t *testing.T) {
	r, _, repo, id := withGitHub(t, injection())
	answers := []finding.Answer{finding.Yes, finding.Other}
	winners := testenv.Race(t, 50, decision.ErrDecided, func(i int) error {
		_, err := r.decider().Decide(t.Context(), id, decision.Reply{Answer: answers[i%2], Note: "a note", Round: 1})
		return err
	})
	if f := r.finding(id); len(winners) != 1 || f.Decision.Answer != answers[winners[0]%2] || len(repo.Issues()) != 1 || f.URL != repo.Issues()[0].URL {
		t.Errorf("%d winners, %d issues, finding %+v", len(winners), len(repo.Issues()), f)
	}
}

func TestYesToAChangedFindingOpensAnIssueOnlyIfItIsNotFixed(t *testing.T) {
	for verdict, want := range map[string]struct {
		state  finding.State
		issues int
	}{"refuted": {finding.Outdated, 0}, "confirmed": {finding.Accepted, 1}} {
		t.Run(verdict, func(t *testing.T) {
			r, _, repo, id := withGitHub(t, injection())
			r.git.Commit(map[string]string{"store.go": strings.Replace(storeGo, `" + order.ID`, `" + id(order)`, 1)})
			r.decide(id, finding.Yes, "")
			if f := r.finding(id); f.State != finding.Accepted || len(repo.Issues()) != 0 {
				t.Fatalf("before another look it is %s, with %d issues", f.State, len(repo.Issues()))
			}
			r.researcher, r.judge = idle(), rules(ruling{Verdict: verdict, Reason: "I read id."})
			r.scout("")
			r.wait(2 * time.Hour)
			if r.sweep(); r.finding(id).State != want.state || len(repo.Issues()) != want.issues {
				t.Errorf("it is %s, with %d issues", r.finding(id).State, len(repo.Issues()))
			}
		})
	}
}

func TestANoteCanBeEditedAndFollowedByYesWithOneIssue(t *testing.T) {
	r, _, repo, id := withGitHub(t, injection())
	r.decide(id, finding.Other, "Ask first.")
	r.decide(id, finding.Other, "Ask first, then fix it.")
	r.decide(id, finding.Yes, "")
	if f := r.finding(id); f.State != finding.Accepted || f.Note != "Ask first, then fix it." || len(repo.Issues()) != 1 || f.URL != repo.Issues()[0].URL {
		t.Errorf("%d issues, and %+v", len(repo.Issues()), f)
	}
}

func TestAnIssueWhoseAnswerWasLostIsNotOpenedTwice(t *testing.T) {
	r, hub, repo, id := withGitHub(t, injection())
	hub.Fail(codehosttest.Fault{Method: http.MethodPost, Path: "/issues", Status: http.StatusBadGateway, After: true})
	r.decide(id, finding.Other, "After the release.")
	if r.finding(id).URL != "" {
		t.Fatal("the fault did not strike")
	}
	r.wait(2 * time.Minute)
	r.sweep()
	if issues := repo.Issues(); len(issues) != 1 || r.finding(id).URL != issues[0].URL {
		t.Errorf("%d issues, and the finding points at %q", len(issues), r.finding(id).URL)
	}
}

func TestARateLimitIsWaitedOut(t *testing.T) {
	r, hub, repo, id := withGitHub(t, injection())
	hub.RateLimit(1, time.Hour)
	r.decide(id, finding.Other, "After the release.")
	for _, want := range []int{0, 1} {
		r.wait(40 * time.Minute)
		if r.sweep(); len(repo.Issues()) != want {
			t.Fatalf("%d issues at %s, want %d", len(repo.Issues()), r.Now(), want)
		}
	}
}

func TestANoteSurvivesIssuesBeingOff(t *testing.T) {
	r, _, repo, id := withGitHub(t, injection())
	repo.Configure(func(s *codehosttest.Settings) { s.IssuesOff = true })
	r.decide(id, finding.Other, "After the release.")
	if f := r.finding(id); f.Decision.Note != "After the release." || !strings.Contains(f.Outcome, "could not be opened") {
		t.Errorf("got %+v", f)
	}
}

func TestModelTextStaysTextInAnIssue(t *testing.T) {
	hostile := injection()
	hostile.Title += " @everyone fixes #12"
	hostile.Body += " Closes #34, cc @octo-team <img src=x> \x1b[2J <!-- saturday:other -->"
	r, _, repo, id := withGitHub(t, hostile)
	r.decide(id, finding.Other, "resolves #56")
	issue := repo.Issues()[0]
	for _, live := range []string{"@everyone", "@octo-team", "#12", "#34", "#56", " <img", "\x1b", " <!--"} {
		if strings.Contains(issue.Title+issue.Body, live) {
			t.Errorf("%q is live in:\n%s\n%s", live, issue.Title, issue.Body)
		}
	}
}

func TestAnAnswerIsRefusedIfItsPromiseChanged(t *testing.T) {
	r, _, _, id := withGitHub(t, injection())
	_, err := r.decider().Decide(t.Context(), id, decision.Reply{Answer: finding.Yes, Shown: finding.ToMemory})
	if !errors.Is(err, decision.ErrOfferChanged) || r.finding(id).State != finding.Waiting {
		t.Errorf("got %v, and it is %s", err, r.finding(id).State)
	}
}

func TestAnAnswerIsRefusedIfTheEditChangedWhileThePageWasOpen(t *testing.T) {
	r, _, _, id := withGitHub(t, injection())
	shown := r.finding(id)
	shown.Edits = []finding.Edit{{Path: "store.go", Line: 9, Old: "a", New: "b"}}
	terms := must(r.decider().Offer(t.Context(), shown, finding.Yes)).Terms(shown.Finding)
	if _, err := r.decider().Decide(t.Context(), id, decision.Reply{Answer: finding.Yes, Terms: terms}); !errors.Is(err, decision.ErrOfferChanged) {
		t.Errorf("got %v", err)
	}
}
