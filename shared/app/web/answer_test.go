package web_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/saturday/saturday/shared/app/web"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/flow/fix"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/briefing/briefingtest"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/decision"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/git/gittest"
	"github.com/saturday/saturday/shared/safety/signing"
)

const title = "Close error ignored"

func TestAMailScannerUsesNothingUp(t *testing.T) {
	r := newRig(t, laptop)
	f := r.add(title)
	yes, no := r.link(f.ID, signing.Yes), r.link(f.ID, signing.No)
	before := r.store.writes.Load()
	for _, link := range []string{yes, no, r.link(f.ID, signing.Other), r.link("", signing.Pause), r.link("", signing.Dashboard)} {
		r.device().get(link + "?route=memory&most=$0.00&to=off&do=undo").want(http.StatusOK)
		if head := r.device().send(http.MethodHead, link, nil); head.Code != http.StatusOK || head.Body.Len() > 0 {
			t.Errorf("HEAD gave %d and %d bytes", head.Code, head.Body.Len())
		}
	}
	if r.store.writes.Load() != before {
		t.Fatal("a fetch wrote to the store")
	}

	yesPage := r.device().get(yes).want(http.StatusOK, title, "store.go:3", "defer file.Close()", "builds the fix on a branch", "at most $25.00")
	noPage := r.device().get(no)
	var recorded atomic.Int64
	var clicks sync.WaitGroup
	for range 50 {
		clicks.Go(func() {
			if yesPage.press("Confirm").Code == http.StatusOK {
				recorded.Add(1)
			}
		})
	}
	clicks.Wait()
	if answers := r.latest(f).Answers; recorded.Load() != 50 || answers != 1 || r.builds.queued.Load() != 1 {
		t.Fatalf("%d confirms were taken as %d answers, and %d builds were queued", recorded.Load(), answers, r.builds.queued.Load())
	}
	noPage.press("Confirm").want(http.StatusConflict, "already answered", "Answered Yes")
	r.device().get(no).want(http.StatusOK, "already answered", "A build is queued").lacks("Confirm", "Undo")
	r.wantState(f, finding.Accepted)
}

func TestYesAfterTheFixEndsAsOutdated(t *testing.T) {
	r := newRig(t, laptop)
	checkout := gittest.New(t, nil)
	f := waiting(shop, title)
	f.Commit = checkout.Commit(map[string]string{"store.go": "package store\n\ndefer file.Close()\n"})
	r.put(f)
	var err error
	r.code.repo, err = git.Open(t.Context(), checkout.Dir)
	must(t, err)
	checkout.Remove("store.go")

	r.device().get(r.link(f.ID, signing.Yes)).press("Confirm").want(http.StatusOK, "outdated", "nothing was spent")
	r.wantState(f, finding.Outdated)
	if r.builds.queued.Load() != 0 {
		t.Error("a build was queued")
	}
}

func TestNoKeepsItsReasonAndCanBeUndone(t *testing.T) {
	r := newRig(t, laptop)
	f := r.add(title)
	done := r.device().get(r.link(f.ID, signing.No)).press("Confirm", "note", "Read only.\r\nCafé too.").want(http.StatusOK, "Your No is remembered")
	if note := r.latest(f).Decision.Note; note != "Read only.\nCafé too." {
		t.Errorf("the reason is %q", note)
	}
	r.device().send(http.MethodPost, r.link(f.ID, signing.Other), url.Values{"do": {"undo"}}).want(http.StatusBadRequest)
	done.press("Undo").want(http.StatusOK, "Waiting for an answer again", "Yes No Other")
	done.press("Undo").want(http.StatusOK, "Waiting for an answer again", "Yes No Other")
	r.wantState(f, finding.Waiting)
}

func TestARefusedFormKeepsWhatWasTyped(t *testing.T) {
	const note = "\nAsk </textarea> & the team first"
	for name, c := range map[string]struct {
		note, says string
		status     int
		prepare    func(*rig)
	}{
		"no note":  {note: "  ", says: "needs a note", status: http.StatusUnprocessableEntity},
		"too long": {note: strings.Repeat("é", decision.MaxNote+1), says: "too long", status: http.StatusUnprocessableEntity},
		"switch off": {note: note, says: "saturday resume approval", status: http.StatusConflict, prepare: func(r *rig) {
			must(r.t, r.desk.Switches.Set(r.t.Context(), switches.Approval, false))
		}},
		"store down": {note: note, says: "Something went wrong", status: http.StatusInternalServerError, prepare: func(r *rig) {
			r.store.failure = errors.New("disk full")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, laptop)
			f := r.add(title)
			form := r.device().get(r.link(f.ID, signing.Other))
			if c.prepare != nil {
				c.prepare(r)
			}
			again := form.press("Confirm", "note", c.note).want(c.status, c.says).lacks("disk full")
			if kept := textOf(again.all("textarea")[0]); kept != c.note {
				t.Errorf("the form holds %q", kept)
			}
			r.wantState(f, finding.Waiting)
		})
	}
}

func TestConfirmDoesOnlyWhatItsPagePromised(t *testing.T) {
	r := newRig(t, laptop)
	f := r.add(title)
	link := r.link(f.ID, signing.Yes)
	r.device().send(http.MethodPost, link, nil).want(http.StatusConflict)
	form := r.device().get(link)
	r.builds.most *= 2
	form = form.press("Confirm").want(http.StatusConflict, "has changed", "at most $50.00")
	r.builds.merges = true
	form = form.press("Confirm").want(http.StatusConflict, "has changed")
	r.wantState(f, finding.Waiting)
	form.press("Confirm").want(http.StatusOK, "Your Yes is recorded")
}

func TestAFormSentAgainAfterItsYesCameToNothingStartsNothing(t *testing.T) {
	r := newRig(t, laptop)
	f := r.add(title)
	form := r.device().get(r.link(f.ID, signing.Yes))
	form.press("Confirm").want(http.StatusOK, "Your Yes is recorded")
	f = r.latest(f)
	f.State, f.Decision, f.Outcome = finding.Waiting, nil, "The code could not be read."
	r.put(f)

	fresh := form.press("Confirm").want(http.StatusConflict, "answered since", "The code could not be read.")
	r.wantState(f, finding.Waiting)
	fresh.press("Confirm").want(http.StatusOK, "Your Yes is recorded")
	if n := r.builds.queued.Load(); n != 2 {
		t.Errorf("two answers queued %d builds", n)
	}
}

func TestSlowWorkIsLeftToTheSweeper(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // its clock moves only once the code hangs
		r := newRig(t, laptop)
		f := r.add(title)
		r.code.hang = true
		d := r.device()
		form := d.get(r.link(f.ID, signing.Yes))
		ctx, stop := context.WithTimeout(t.Context(), 2*time.Second)
		defer stop()
		d.alter = func(request *http.Request) *http.Request { return request.WithContext(ctx) }
		form.press("Confirm").want(http.StatusOK, "Your Yes is recorded", "checking the finding")
		must(t, ctx.Err()) // the page came before the deadline
		_, err := record.Get[record.Effect](t.Context(), r.desk.DB, record.EffectKey(record.Accept, f.ID))
		must(t, err)
	})
}

func TestABadLinkSaysWhyAndReadsNothing(t *testing.T) {
	r := newRig(t, laptop)
	f := r.add(title)
	good := r.link(f.ID, signing.No)
	stranger := signing.Linker{Base: laptop, Keys: signing.NewKeys(), Life: oneDay}
	before := r.store.reads.Load()
	for link, says := range map[string]string{
		laptop + "/":       "You need a link",
		laptop + "/l/":     "altered",
		good[:len(good)-4]: "altered",
		stranger.URL(r.now, shop, f.ID, signing.No):       "key is not in use",
		r.link(f.ID, signing.Device):                      "does nothing here",
		r.linker.URL(time.Time{}, shop, f.ID, signing.No): "has expired",
	} {
		for _, method := range []string{http.MethodGet, http.MethodPost} {
			s := r.device().send(method, link, url.Values{"route": {"memory"}, "most": {"$0.00"}})
			if s.want(s.Code, says).lacks(title, "shop"); s.Code < 400 {
				t.Errorf("%q came with status %d", says, s.Code)
			}
		}
	}
	if r.store.reads.Load() != before {
		t.Error("the store was read for a link that does not hold")
	}
	r.device().get(r.linker.URL(r.now, "example.test/other", f.ID, signing.No)).want(http.StatusNotFound, "no record").lacks(title)
	r.device().send(http.MethodDelete, good, nil).want(http.StatusMethodNotAllowed)
	r.device().get(strings.Replace(good, "/l/", "/stage/l/", 1)).press("Confirm").want(http.StatusOK, "remembered")
}

func TestAFormFromAnotherSiteIsRefused(t *testing.T) {
	r := newRig(t, laptop)
	f := r.add(title)
	for header, value := range map[string]string{"Sec-Fetch-Site": "cross-site", "Origin": "https://elsewhere.test"} {
		d := r.device()
		d.alter = func(request *http.Request) *http.Request { request.Header.Set(header, value); return request }
		d.get(r.link(f.ID, signing.No)).press("Confirm").want(http.StatusForbidden, "another site")
	}
	r.wantState(f, finding.Waiting)
}

func TestAnExpiredLinkMailsAFreshOneOnceADay(t *testing.T) {
	r := newRig(t, laptop)
	f := r.add(title)
	yes, no, pause := r.link(f.ID, signing.Yes), r.link(f.ID, signing.No), r.link("", signing.Pause)
	r.delivers = true
	ask := func(link, says string, wantSent int) {
		t.Helper()
		r.device().get(link).want(http.StatusGone, "28 Mar 2026").press("Email").want(http.StatusOK, says).lacks(title)
		if sent, _ := os.ReadDir(r.outbox); len(sent) != wantSent {
			t.Fatalf("%d emails are sent, want %d", len(sent), wantSent)
		}
	}
	open := r.device().get(no)
	r.now = r.now.Add(15 * oneDay)
	open.press("Confirm", "note", "typed too slowly").want(http.StatusGone, "typed too slowly")
	ask(yes, "on its way", 1)
	ask(no, "already sent today", 1)
	sent, _ := filepath.Glob(filepath.Join(r.outbox, "*"))
	if raw, _ := os.ReadFile(sent[0]); !strings.Contains(string(raw), "shop") || strings.Contains(string(raw), shop) {
		t.Errorf("the email does not call the repository by its name:\n%s", raw)
	}
	ask(pause, "on its way", 2)
	r.now = r.now.Add(oneDay)
	ask(yes, "on its way", 3)
	r.delivers = false
	ask(pause, "in the outbox", 4)
	r.now, r.mailDown = r.now.Add(oneDay), errors.New("the service is down")
	r.device().get(yes).press("Email").want(http.StatusBadGateway, "not been sent yet").lacks("on its way")
	must(t, r.desk.Switches.Set(t.Context(), switches.All, false))
	ask(pause, "cannot be sent yet", 4)
	r.wantState(f, finding.Waiting)
}

func TestAFaultIsLoggedWithoutItsLink(t *testing.T) {
	r := newRig(t, laptop)
	link := r.link("", signing.Pause)
	form := r.device().get(link)
	r.store.failure = errors.New("disk full")
	form.press("Pause").want(http.StatusInternalServerError, "Something went wrong").lacks("disk full")
	if log := r.log.String(); !strings.Contains(log, "disk full") || strings.Contains(log, strings.TrimPrefix(link, laptop+"/l/")) {
		t.Errorf("the log is: %s", log)
	}
}

func TestPagesShowTheWholeView(t *testing.T) {
	r := newRig(t, laptop)
	f := briefingtest.EveryField()
	f.ID, f.Repo = record.NewID(shop, title), shop
	r.put(&record.Finding{Finding: f, State: finding.Waiting})
	view := briefing.FullView(f)
	view.ID = "" // a page's links carry it
	for _, link := range []string{r.link(f.ID, signing.Yes), r.link("", signing.Dashboard)} {
		briefingtest.WantView(t, r.device().send(http.MethodGet, link, nil).Body.String(), view)
	}
}

func TestAlreadyFixedClosesAFindingThatAnyLinkReopens(t *testing.T) {
	r := newRig(t, laptop)
	f := waiting(shop, title)
	r.put(f)
	r.device().get(r.link(f.ID, signing.No)).press("Confirm", "fixed", "true").want(http.StatusOK, "Closed as already fixed")
	r.wantState(f, finding.Outdated)
	r.device().get(r.link(f.ID, signing.Other)).press("Reopen").want(http.StatusOK, "Waiting for an answer again")
	r.wantState(f, finding.Waiting)
}

func TestANoteLeavesTheOtherAnswersOpen(t *testing.T) {
	r := newRig(t, laptop)
	f := waiting(shop, title)
	r.put(f)
	stale := r.device().get(r.link(f.ID, signing.No))
	r.device().get(r.link(f.ID, signing.Other)).press("Confirm", "note", "Ask first.").want(http.StatusOK, "Your note is recorded")
	stale.press("Confirm").want(http.StatusConflict, "Ask first.")
	r.device().get(r.link(f.ID, signing.Other)).press("Confirm", "note", "I asked.").want(http.StatusOK, "I asked.")
	r.device().get(r.link(f.ID, signing.No)).press("Confirm").want(http.StatusOK, "Your No is remembered", "I asked.")
}

func TestASecondTapIsRecordedAndRemembersTheDevice(t *testing.T) {
	r := newRig(t, cloud)
	r.setPassphrase(passphrase)
	phone := r.device()
	form := phone.get(r.link(r.add(title).ID, signing.Yes))
	form.press("Confirm", "passphrase", passphrase)
	phone.cookies = nil // the browser dropped that response
	form.press("Confirm", "passphrase", passphrase).want(http.StatusOK, "Your Yes is recorded", "Open the inbox")
	if phone.get(r.link(r.add("another").ID, signing.Yes)).lacks("Passphrase"); r.builds.queued.Load() != 1 {
		t.Errorf("%d builds were queued", r.builds.queued.Load())
	}
}

func TestANoteFromASecondTabIsShownBack(t *testing.T) {
	for _, first := range []signing.Action{signing.Other, signing.No} {
		r := newRig(t, laptop)
		f := r.add(title)
		second := r.device().get(r.link(f.ID, signing.Other))
		r.device().get(r.link(f.ID, first)).press("Confirm", "note", "The first note.").want(http.StatusOK)
		second.press("Confirm", "note", "A long second thought.").want(http.StatusConflict, "The first note.", "It was not saved", "A long second thought.")
	}
}

func TestAnOldUndoPageLeavesALaterNoAlone(t *testing.T) {
	r := newRig(t, laptop)
	f := r.add(title)
	old := r.device().get(r.link(f.ID, signing.No)).press("Confirm")
	old.press("Undo").follow("No").press("Confirm", "note", "The later reason.")
	old.press("Undo").want(http.StatusConflict, "nothing was undone", "The later reason.")
	r.wantState(f, finding.Declined)
}

func TestOnlyTheOwnerIsLedFromAFindingToTheInbox(t *testing.T) {
	for base, want := range map[string]bool{laptop: true, cloud: false} {
		r := newRig(t, base)
		s := r.device().get(r.link(r.add(title).ID, signing.No)).press("Confirm")
		if footer := textOf(s.all("footer")[0]); strings.Contains(footer, "Open the inbox") != want || strings.Contains(footer, "link in your email") == want {
			t.Errorf("at %s, the page ends with %q", base, footer)
		}
	}
}

func TestConfirmSaysThatAnExactEditIsOverTheCap(t *testing.T) {
	r := newRig(t, laptop)
	f := waiting(shop, title)
	for i := range 25 {
		f.Edits = append(f.Edits, finding.Edit{Path: fmt.Sprintf("docs/%d.md", i), Line: 1, Old: "a.md", New: "b.md"})
	}
	r.put(f)
	planner := fix.Planner{Env: r.desk, Settings: settings.Settings{Caps: repoconfig.DefaultCaps()}}
	r.options.Decider.Builds = planner
	r.handler = web.New(r.options)
	r.device().get(r.link(f.ID, signing.Yes)).want(http.StatusOK, "over the cap of 10 files", "raise caps.files to 25").lacks("exactly the edit")
	r.dashboard().answer("Yes", title).want(http.StatusOK, "over the cap")
}
