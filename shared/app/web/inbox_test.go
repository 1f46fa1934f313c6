package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/net/html"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/safety/signing"
)

// addMany stores n waiting findings, called "NAME 0" and so on, oldest first.
func (r *rig) addMany(name string, n int, change func(int, *record.Finding)) (all []*record.Finding) {
	for i := range n {
		f := waiting(shop, fmt.Sprint(name, " ", i))
		if f.Found = r.now.Add(time.Duration(i) * time.Second); change != nil {
			change(i, f)
		}
		all = append(all, f)
	}
	for some := range slices.Chunk(all, 50) {
		must(r.t, r.desk.DB.Update(r.t.Context(), func(tx *record.Tx) error {
			for _, f := range some {
				tx.Put(f)
			}
			return nil
		}))
	}
	return all
}

func varied(i int, f *record.Finding) {
	f.Severity, f.Topic = []finding.Severity{finding.Low, finding.Medium, finding.High}[i%3], []string{"tests", "security"}[i%2]
	if i%5 == 0 {
		f.Proof.State = finding.Reproduced
	}
}

// rows lists the titles of the inbox's findings.
func (s screen) rows() (titles []string) {
	for _, h := range s.all("h3") {
		if attribute(h, "id") != "" {
			titles = append(titles, textOf(h))
		}
	}
	return titles
}

// answer ticks the rows with these titles, keeps those that are ticked, and presses one of the three buttons.
func (s screen) answer(label string, titles ...string) screen {
	s.device.t.Helper()
	button := s.named("button", label)
	query := fieldsOf(button)
	boxes := slices.DeleteFunc(s.all("input"), func(input *html.Node) bool { return attribute(input, "form") != attribute(button.Parent, "id") })
	for i, box := range boxes {
		if slices.Contains(titles, s.rows()[i]) || slices.ContainsFunc(box.Attr, func(a html.Attribute) bool { return a.Key == "checked" }) {
			query.Add("pick", attribute(box, "value"))
		}
	}
	return s.device.get(s.resolve(attribute(button.Parent, "action")) + "?" + query.Encode())
}

func TestTheInboxFiltersAndRanks(t *testing.T) {
	r := twoRepositories(t, laptop)
	r.addMany("f", 30, varied)
	home := r.dashboard().want(http.StatusOK, "31 findings need", "high 11 medium 10 low 10", "1–20 of 31")
	if places := len(home.all("nav")); places != 3 || !slices.Equal(home.rows()[:2], []string{"f 5", "f 20"}) {
		t.Errorf("the page has %d menus, and does not start with what is grave and reproduced: %q", places, home.rows())
	}
	low := home.follow("low").follow("tests").want(http.StatusOK, "security 5 tests 5", "not reproduced 4 reproduced 1")
	if got := low.follow("not reproduced").rows(); !slices.Equal(got, []string{"f 6", "f 12", "f 18", "f 24"}) {
		t.Errorf("the filters leave %q", got)
	}
	home.follow("all repositories").want(http.StatusOK, "32 findings need").follow("payroll").want(http.StatusOK, payrollTitle).lacks("f 5")
	r.device().get(home.at.String()+"?topic=gone").want(http.StatusOK, "No waiting finding matches").follow("Show all").want(http.StatusOK, "1–20 of 31")

	seen := append(home.rows(), home.follow("Next").rows()...)
	if slices.Sort(seen); len(slices.Compact(seen)) != 31 {
		t.Errorf("the two pages hold %q", seen)
	}
}

func TestTheInboxReadsOnlyTheFindingsThatItShows(t *testing.T) {
	r := newRig(t, laptop)
	reads := func() int64 {
		before := r.store.reads.Load()
		r.dashboard()
		return r.store.reads.Load() - before
	}
	r.addMany("few", 20, varied)
	few := reads()
	if r.addMany("many", 400, varied); reads() != few {
		t.Errorf("20 findings take %d reads, and 420 take %d", few, reads())
	}
}

func BenchmarkInbox(b *testing.B) {
	for _, n := range []int{300, 3000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			r := newRig(b, laptop)
			r.addMany("finding", n, varied)
			request := httptest.NewRequest(http.MethodGet, r.link("", signing.Dashboard), nil)
			for b.Loop() {
				page := httptest.NewRecorder()
				if r.handler.ServeHTTP(page, request); !strings.Contains(page.Body.String(), fmt.Sprint("1–20 of ", n)) {
					b.Fatal(page.Body)
				}
			}
		})
	}
}

func TestSeveralAreAnsweredOnceAndTheOwnerReturnsToTheSpot(t *testing.T) {
	r := newRig(t, laptop)
	all := r.addMany("f", 45, func(_ int, f *record.Finding) { f.Severity = finding.Low })
	r.add(title)
	second := r.dashboard().follow("low").follow("Next")
	second.answer("No").want(http.StatusBadRequest, "Select some findings")
	writes := r.store.writes.Load()
	form := second.answer("No", "f 23", "f 25").want(http.StatusOK, "Say No to 2 findings?", "It costs nothing", "f 23", "f 25")
	if r.store.writes.Load() != writes {
		t.Error("selecting wrote to the store")
	}
	form.press("Confirm", "note", strings.Repeat("x", 4001)).want(http.StatusUnprocessableEntity, "too long", "xxxx")
	back := form.press("Confirm", "note", "Generated.").want(http.StatusOK, "21–40 of 43", "Your No is remembered For each of 2 findings")
	if text := back.text(); back.at.Fragment != "here" || strings.Index(text, "f 22") >= strings.Index(text, "Your No") || strings.Index(text, "Your No") >= strings.Index(text, "f 24") {
		t.Errorf("the notice is not where the findings were, at %s: %s", back.at, text)
	}
	form.press("Confirm", "note", "Generated.").want(http.StatusOK, "For each of 2 findings")
	if f := r.latest(all[25]); f.Decision.Note != "Generated." || f.Answers != 1 {
		t.Errorf("the finding is %+v", f)
	}

	back.press("Undo").want(http.StatusOK, "Waiting for an answer again For 2", "21–40 of 45")
	form.press("Confirm", "note", "Generated.").want(http.StatusConflict, "nothing was recorded", "Generated.").press("Confirm", "fixed", "true").want(http.StatusOK, "Closed as already fixed")
	back.press("Undo").want(http.StatusConflict, "a later answer")
	r.wantState(all[23], finding.Outdated)
}

func TestYesToSeveralShowsTheTotalAndIsAllOrNothing(t *testing.T) {
	r := newRig(t, cloud)
	r.setPassphrase(passphrase)
	all := r.addMany("f", 20, nil)
	form := r.device().get(r.linker.URL(r.now, "", signing.AllRepos, signing.Dashboard)).follow("Select all 20").answer("Yes").
		want(http.StatusOK, "At most $25.00 each", "In all, it can cost at most $500.00", "This month has $150.00 left")
	form.press("Confirm", "passphrase", "a wrong guess").want(http.StatusForbidden, "not the passphrase")
	r.builds.most = 2 * money.Dollar
	form = form.press("Confirm", "passphrase", passphrase).want(http.StatusConflict, "has changed", "at most $40.00").lacks("This month")
	r.device().get(r.link(all[7].ID, signing.No)).press("Confirm").want(http.StatusOK)
	form = form.press("Confirm").want(http.StatusConflict, "Say Yes to 19", "nothing was recorded", "Left out, because it no longer waits f 7")
	r.wantState(all[0], finding.Waiting)

	var taps sync.WaitGroup
	for range 4 {
		taps.Go(func() {
			if s := form.press("Confirm"); s.Code != http.StatusOK {
				t.Errorf("a repeated Confirm gave %d: %s", s.Code, s.text())
			}
		})
	}
	taps.Wait()
	must(t, flow.Sweep(t.Context(), r.effects))
	if r.wantState(all[7], finding.Declined); r.builds.queued.Load() != 19 {
		t.Errorf("%d builds were queued", r.builds.queued.Load())
	}
}

func TestASelectionStaysWithinItsLinksScope(t *testing.T) {
	r := twoRepositories(t, cloud)
	other := waiting(payroll, payrollTitle)
	link := r.link("", signing.Dashboard)
	address := link + "?page=answer&answer=no&pick=0:" + other.ID + "&pick=1:"
	r.device().get(address).lacks(payrollTitle)
	r.device().get(link + "?answered=" + other.ID).lacks(payrollTitle)

	owner := r.device().get(r.linker.URL(r.now, "", signing.AllRepos, signing.Dashboard))
	form := owner.answer("No", payrollTitle)
	r.device().send(http.MethodPost, address, fieldsOf(form.named("button", "Confirm"))).lacks(payrollTitle)
	r.wantState(other, finding.Waiting)
	form.press("Confirm").want(http.StatusOK, "remembered")
	r.device().send(http.MethodPost, link+"?page=answer", url.Values{"do": {"undo"}, "shown": {other.ID + " 2"}}).lacks(payrollTitle)
	r.wantState(other, finding.Declined)
}

func TestTheInboxTellsOfRunsThatFailedStoppedOrWereMissed(t *testing.T) {
	r := newRig(t, laptop)
	change := func(change func(*record.Repo)) {
		repo, err := r.desk.DB.Repo(t.Context(), shop)
		must(t, err)
		change(repo)
		r.put(repo)
	}
	change(func(repo *record.Repo) { repo.Every, repo.Finished, repo.Dir = 7*oneDay, r.now, "/src/shop" })
	r.brief(shop, briefing.Briefing{Status: briefing.Quiet})
	r.dashboard().want(http.StatusOK, "Nothing needs your call", "ended on 14 Mar 2026, 07:00")

	r.now = r.now.Add(9 * oneDay)
	r.dashboard().want(http.StatusOK, "An audit was missed", "due on 21 Mar").lacks("Nothing needs")

	killed := &record.Run{ID: record.RunID(shop, r.now), Repo: shop, Step: record.Research, Started: r.now, Touched: r.now, Lease: record.Lease{Holder: "gone", Until: r.now.Add(30 * time.Minute)}}
	r.put(killed)
	change(func(repo *record.Repo) { repo.Active = killed.ID })
	r.dashboard().lacks("stopped", "missed").follow("See past runs").want(http.StatusOK, "under way")
	r.now = r.now.Add(time.Hour)
	home := r.dashboard().want(http.StatusOK, "An audit stopped part way", "saturday scout")
	home.follow("See what happened").want(http.StatusOK, "no progress since")
	home.follow("See past runs").want(http.StatusOK, "23 Mar 2026, 07:00 UTC stopped").lacks("under way")

	change(func(repo *record.Repo) {
		repo.Active, repo.Finished, repo.Told = "", r.now, map[string]time.Time{"model": r.now}
	})
	r.brief(shop, briefing.Briefing{Status: briefing.Incomplete, IncompleteReasons: []briefing.IncompleteReason{{Cause: "model", Text: "The key was refused."}}})
	r.dashboard().want(http.StatusOK, "did not finish The key was refused.")
}

func TestBuildsThatNeedTheOwnerComeBeforeFindings(t *testing.T) {
	r := newRig(t, laptop)
	r.add("A waiting finding")
	r.build("ready one", record.BuildReady, nil)
	r.capped()
	r.build("queued one", record.BuildQueued, nil)
	r.dashboard().lacks("build switch")
	must(t, r.desk.Switches.Set(t.Context(), switches.Build, false))
	home := r.dashboard().want(http.StatusOK, "3 things need you The build switch is off 1 build waits for it. Turn it back on "+
		"The build reached a cap Close error ignored Extend it or leave it A branch is ready ready one See the change 1 finding needs")
	home.follow("1 build is").follow("queued one").want(http.StatusOK, "Queued, but it cannot start", "The build switch is off").
		follow("Turn it back on").press("Turn build on").follow("Back").lacks("cannot start")
}
