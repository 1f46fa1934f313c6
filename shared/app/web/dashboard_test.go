package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/safety/escape"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/briefing/briefingtest"
	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/safety/signing"
)

func (r *rig) dashboard() screen {
	return r.device().get(r.link("", signing.Dashboard)).want(http.StatusOK)
}

func (r *rig) brief(repo string, told briefing.Briefing) {
	told.Repo = repo
	key, err := record.Add(r.t.Context(), r.desk.Blobs, "briefings", told)
	must(r.t, err)
	r.put(&record.Run{ID: record.RunID(repo, r.now), Repo: repo, Step: record.Ended, Finished: r.now, Started: r.now, Status: told.Status, Topic: told.Topic, Summary: told.Summary, Briefing: key})
}

func TestAnsweringAndUndoingFromTheDashboard(t *testing.T) {
	r := newRig(t, laptop)
	f := r.add(title)
	r.dashboard().want(http.StatusOK, "1 finding needs your call").
		follow("No").press("Confirm", "note", "It is read only.").
		want(http.StatusOK, "Nothing needs your call", "Your No is remembered "+title).
		follow("Activity").follow("Rejections").want(http.StatusOK, title, "It is read only.").
		press("Undo").follow("Back").want(http.StatusOK, "not said No to anything").
		follow("Inbox").follow("No").follow("Yes").press("Confirm").want(http.StatusOK, "Your Yes is recorded", "A build is queued.").
		follow("Activity").follow("Decided").want(http.StatusOK, title, "A build is queued.")
	r.device().get(r.link(f.ID, signing.Yes) + "?from=forged").lacks("dashboard")
	r.device().send(http.MethodPost, r.link("", signing.Dashboard), nil).want(http.StatusMethodNotAllowed)
}

func TestTheDashboardShowsItsRecords(t *testing.T) {
	r := newRig(t, laptop)
	repo, err := r.desk.DB.Repo(t.Context(), shop)
	must(t, err)
	repo.Told = map[string]time.Time{"second-pass": r.now}
	repo.Topics = []coverage.TopicDue{
		{Topic: "tests", WithoutYes: 3, Every: 7 * oneDay, Done: r.now.Add(-2 * oneDay)},
		{Topic: "security", Every: 7 * oneDay, Done: r.now.Add(-10 * oneDay)},
	}
	stuck := record.NewEffect(record.SendMail, shop, "mail", r.now)
	stuck.Error = "the domain is not verified"
	r.put(repo, stuck, &record.Ledger{Month: "2026-03", Spent: 42 * money.Dollar}, &record.Ledger{Month: "2025-12", Spent: 7 * money.Dollar})
	for i, answer := range []finding.Answer{finding.Yes, finding.Yes, finding.No} {
		f := waiting(shop, fmt.Sprint("finding ", i))
		f.State, f.Decision = finding.Outdated, &record.Decision{Answer: answer}
		r.put(f)
	}
	r.brief(shop, briefingtest.Sample())

	home := r.dashboard().want(http.StatusOK, "1 task has failed", "latest audit did not finish")
	home.follow("See why").want(http.StatusOK, "Sending an email", "the domain is not verified")
	home.follow("Insights").want(http.StatusOK, "security 3 days overdue every 7 days · last on 4 Mar 2026", "tests Due in 12 days every 14 days", "3 paid passes led to no Yes")
	home.follow("Insights").follow("Spend").want(http.StatusOK, "$42.00 of $150.00 spent in March", "December: $7.00", "correctness 2 of 3 · 67%")
	home.follow("See past runs").follow("14 Mar").want(http.StatusOK, briefingtest.Dropped, "could not confirm it", "The caller holds a lock.")

	home.follow("Controls").follow("Turn on merge").press("Turn merge on").want(http.StatusOK, "The merge switch is on")
	must(t, switches.Allow(t.Context(), r.desk.Switches, switches.Merge))
	home.follow("Controls").follow("Turn off all").press("Pause").follow("Back").want(http.StatusOK, "on, but paused")
	r.dashboard().want(http.StatusOK, "Saturday is paused")
}

func TestAFleetStaysUsable(t *testing.T) {
	r := newRig(t, laptop)
	r.add(title)
	for i := range 199 {
		id := fmt.Sprintf("example.test/service-%03d", i)
		r.put(&record.Repo{ID: id, Name: path.Base(id)}, waiting(id, "Trouble in "+path.Base(id)))
	}
	repos := r.dashboard().want(http.StatusOK, "1 finding needs").lacks("Trouble").follow("Repositories").want(http.StatusOK, "1–20 of 200")
	second := repos.follow("all of them").want(http.StatusOK, "200 findings need").follow("Next").want(http.StatusOK, "21–40 of 200")
	if cards := len(second.rows()); cards != 20 {
		t.Errorf("the page has %d findings", cards)
	}
	r.device().get(r.link("", signing.Dashboard)+"?repo=all&n=9999").want(http.StatusOK, "181–200 of 200")
	r.device().get(repos.at.String()+"&q=SERVICE-123").lacks("service-124").
		follow("service-123").want(http.StatusOK, "Trouble in service-123").lacks(title)
}

// TestEveryPage follows every link from the dashboard, with hostile text wherever a model or a repository could put it.
func TestEveryPage(t *testing.T) {
	const hostile = "<script>alert(1)</script><img src=x>\"'><a href=//x.test>{{.}}\x1b[2J\u202e `<iframe>` ```\n</code><form>\n```"
	r := newRig(t, laptop)
	told := briefingtest.Filled(hostile, 1)
	told.Topic = hostile
	r.brief(hostile, told)
	stuck := record.NewEffect(hostile, hostile, "subject", r.now)
	stuck.Error = hostile
	r.put(stuck, &record.Repo{ID: hostile, Name: hostile, Topics: []coverage.TopicDue{{Topic: hostile}}})
	for _, state := range []finding.State{finding.Waiting, finding.Declined, finding.Noted} {
		f := &record.Finding{Finding: told.Findings[0].Finding, State: state, Outcome: hostile, URL: "javascript:alert(1)"}
		f.ID, f.Repo, f.Decision = record.NewID(hostile, string(state)), hostile, &record.Decision{Answer: finding.No, Note: hostile}
		if state == finding.Noted { // it is put in a field to be edited, as it was typed
			f.Decision.Note = escape.Text(hostile)
		}
		r.put(f)
	}
	b := &record.Build{Finding: told.Findings[0].Finding, Plan: hostile, Summary: hostile, Lint: hostile, Audits: []record.Audit{{Angle: hostile, Reason: hostile}}}
	b.ID, b.Repo, b.State, b.Why = record.NewID(hostile, "build"), hostile, record.BuildReady, hostile
	diff, err := record.Add(t.Context(), r.desk.Blobs, "builds/b/diff", []finding.FileDiff{{Path: hostile, Hunks: hostile}})
	must(t, err)
	b.Change = record.Change{Paths: []string{hostile}, Branch: hostile, Target: hostile, Conflicts: true, URL: "javascript:alert(1)", Diff: diff}
	r.put(b)
	r.linker.Life = oneDay
	start := r.linker.URL(r.now, "", "", signing.Dashboard)
	r.linker.Life = 14 * oneDay

	writes, hostilePages := r.store.writes.Load(), 0
	seen := map[string]bool{}
	for queue := []string{start}; len(queue) > 0; queue = queue[1:] {
		s := r.device().get(queue[0]).want(http.StatusOK).lacks("\x1b", "\u202e")
		if checkInert(t, s); len(s.all("footer")) != 1 {
			t.Fatalf("the page ends with no way forward: %s", s.text())
		}
		if strings.Contains(s.text(), `<script>alert(1)</script>`) {
			hostilePages++
		}
		for _, a := range s.all("a") {
			address, err := url.Parse(s.resolve(attribute(a, "href")))
			must(t, err)
			link, err := r.linker.Keys.Open(path.Base(address.Path), r.now)
			if err != nil || address.Host != s.at.Host || link.Expires.After(r.now.Add(oneDay)) {
				t.Fatalf("%s leads elsewhere, or outlives the dashboard's link: %v, %v", address, link, err)
			}
			query := address.Query()
			query.Del("from")
			if key := address.Path + query.Encode(); !seen[key] {
				seen[key], queue = true, append(queue, address.String())
			}
		}
	}
	if hostilePages < 12 || r.store.writes.Load() != writes {
		t.Errorf("%d pages showed the text; the store took %d writes", hostilePages, r.store.writes.Load()-writes)
	}
}

func checkInert(t *testing.T, s screen) {
	t.Helper()
	if n := len(s.all("script")) + len(s.all("img")) + len(s.all("iframe")); n > 0 || len(s.all("h1")) != 1 {
		t.Fatalf("text became markup, or the page has no single heading: %s", s.Body)
	}
	for _, form := range s.all("form") {
		if action := attribute(form, "action"); action == "" || strings.Contains(action, "/") {
			t.Fatalf("a form goes to %q", action)
		}
	}
	for name, want := range map[string]string{
		"Content-Security-Policy": "default-src 'none'", "Cache-Control": "no-store", "Referrer-Policy": "same-origin", "X-Content-Type-Options": "nosniff",
	} {
		if !strings.Contains(s.Header().Get(name), want) {
			t.Fatalf("%s is %q", name, s.Header().Get(name))
		}
	}
}
