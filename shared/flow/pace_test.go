package flow_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/flow/schedule"
)

func TestATopicThatCostsWithoutAYesComesRoundLessOften(t *testing.T) {
	r := newRig(t, shop())
	r.researcher, r.price = reports("store.go", injection()), opus()
	id := r.scout("security").Findings[0].ID
	var told briefing.Briefing
	for i := range 2 {
		r.git.Commit(map[string]string{"new.go": fmt.Sprint("package p", i)})
		told = r.scout("security")
	}
	r.contains(strings.Join(told.Notes, " "), "security now runs every 42 days")
	if due := r.turn("security"); due.Due(r.Now().Add(4*week)) || !due.Due(r.Now().Add(6*week)) {
		t.Errorf("after three passes: %+v", due)
	}
	r.decide(id, finding.Yes, "")
	if r.scout("drift"); !r.turn("security").Due(r.Now().Add(3 * week)) {
		t.Errorf("after a Yes: %+v", r.turn("security"))
	}
}

func TestAMissedWeekIsToldOnce(t *testing.T) {
	r := newRig(t, shop())
	if err := schedule.Weekly(t.Context(), r.Env, r.order("")); err != nil {
		t.Fatal(err)
	}
	for _, emails := range []int{0, 1, 1} {
		r.wait(6 * 24 * time.Hour)
		if err := r.post().AlertMissed(t.Context(), 24*time.Hour); err != nil {
			t.Fatal(err)
		}
		if r.sweep(); len(r.resend.Sent()) != emails {
			t.Fatalf("%d emails, want %d", len(r.resend.Sent()), emails)
		}
	}
	r.contains(r.resend.Sent()[0].Subject, "weekly audit was missed")
}
