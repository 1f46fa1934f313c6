package flow_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
)

func TestWhatNeverHadButtonsMovesUpOnce(t *testing.T) {
	for name, makeRoom := range map[string]func(r *rig, shown string){
		"after an answer": func(r *rig, shown string) { r.decide(shown, finding.No, "") },
		"after a week":    func(r *rig, _ string) { r.wait(week) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, shop())
			r.caps.Buttons, r.researcher = 1, reports("store.go", injection(), closeIgnored())
			first := r.scout("security").Calls()
			r.wait(time.Hour)
			r.want(r.scout("drift"), briefing.Quiet, 1)

			makeRoom(r, first[0].ID)
			r.want(r.scout("drift"), briefing.Briefed, 2)
			if text := r.resend.Sent()[1].Text; !strings.Contains(text, first[1].Title) || strings.Contains(text, first[0].Title) {
				t.Errorf("want only the finding that had no buttons:\n%s", text)
			}
			r.wait(week)
			r.want(r.scout("drift"), briefing.Quiet, 2)
		})
	}
}

func TestARunThatCannotStartRepeatsNoUrgentFinding(t *testing.T) {
	r := newRig(t, shop())
	urgent := injection()
	urgent.Severity = finding.Urgent
	r.researcher = reports("store.go", urgent)
	r.want(r.scout("security"), briefing.Briefed, 1, finding.Kept)
	for range 3 {
		r.wait(time.Hour)
		r.want(must(r.steps().Abort(t.Context(), r.order(""), "fetch", errors.New("no network"))), briefing.Incomplete, 2)
	}
}

func TestADailyDigestDoesNotHoldUpTheBacklog(t *testing.T) {
	r, news := withNews(t, "digest: true\nevery: 1d\n")
	r.caps.Buttons, r.researcher = 1, reports("store.go", injection(), closeIgnored())
	unshown := r.scout("security").Calls()[1]
	r.wait(week - aDay)
	digest := r.order("")
	digest.Digests = true
	r.researcher = digests(item("Close now reports failures.", "news:1", "Close reports failed writes"))
	r.want(r.consulting(news, digest), briefing.Briefed, 2)
	r.wait(aDay)
	r.want(r.scout("drift"), briefing.Briefed, 3)
	r.contains(r.resend.Sent()[2].Text, unshown.Title)
}

func TestANarrowScoutDoesNotHideAStoppedSchedule(t *testing.T) {
	r := newRig(t, shop())
	weekly := r.order("")
	weekly.Every = week
	must(r.steps().Run(t.Context(), must(r.Start(t.Context(), weekly)).ID))
	r.wait(2 * week)
	r.scout("drift")
	if late := must(r.DB.Repo(t.Context(), repoID)).Late(r.Now()); late < week {
		t.Errorf("the schedule is %s late, want a week", late)
	}
}
