package flow_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/backend/mail"
	"github.com/saturday/saturday/shared/backend/mail/outbox"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/scout"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

func TestWhatWentToTheOutboxIsMailedOnceThereIsAKey(t *testing.T) {
	r := newRig(t, shop())
	r.researcher = reports("store.go", injection())
	s, folder := r.steps(), t.TempDir()
	s.Mailer.Outbox = func(context.Context) bool { return true }
	s.Mailer.Sender = func(context.Context) (mail.Sender, error) { return outbox.New(folder), nil }
	s.Effects.Handlers[record.SendMail] = s.Mailer.Handler()
	r.want(must(s.Run(t.Context(), must(r.Start(t.Context(), r.order("security"))).ID)), briefing.Briefed, 0, "kept")
	r.want(must(s.Run(t.Context(), must(r.Start(t.Context(), r.order("drift"))).ID)), briefing.Quiet, 0)
	for range 6 {
		r.wait(week)
		r.scout("drift")
	}
	if sent := r.resend.Sent(); len(sent) != 1 || !strings.Contains(sent[0].Text, injection().Title) {
		t.Errorf("want one email with the finding, got %d", len(sent))
	}
}

func TestAProviderThatFailsEveryOtherRunIsToldOnceAWeek(t *testing.T) {
	r := newRig(t, shop())
	for day := range 10 {
		r.git.Commit(map[string]string{"store.go": storeGo + strings.Repeat("\n// Edited.", day+1)})
		if r.researcher = idle(); day%2 == 0 {
			r.researcher = always(modeltest.Turn{Status: 503})
		}
		r.scout("security")
		if troubled := scout.Troubled(must(r.DB.Repo(t.Context(), repoID))); troubled != (day%2 == 0) {
			t.Errorf("day %d: troubled is %t", day, troubled)
		}
		r.wait(24 * time.Hour)
	}
	if sent := len(r.resend.Sent()); sent != 2 {
		t.Errorf("%d emails in ten days, want 2", sent)
	}
}

func TestRunsDatedAheadGiveAWarningAndTopicsRun(t *testing.T) {
	const year = 52 * week
	r := newRig(t, shop())
	r.researcher = idle()
	r.wait(year)
	r.scout("security")
	r.wait(-year)
	r.contains(r.turn("security").Standing(r.Now()), "check the clock")
	r.contains(strings.Join(r.scout("").Notes, "\n"), "dated in the future")
	if due := r.turn("security"); due.Done.After(r.Now()) {
		t.Errorf("the topic is still %s", due.Standing(r.Now()))
	}
}

func TestOldTranscriptsArePrunedAndBriefingsKept(t *testing.T) {
	r := newRig(t, shop())
	r.researcher = reports("store.go", injection())
	id := r.scout("security").Run
	checkpoint := must(record.Get[record.Run](t.Context(), r.DB, id)).Checkpoint
	work := must(record.Load[scout.Checkpoint](t.Context(), r.Blobs, checkpoint))
	for _, kept := range []bool{true, false} {
		r.wait(7 * week)
		r.scout("drift")
		for _, key := range []string{checkpoint, work.Passes[0].Slices[0].Conversation.Transcript, work.Reviews[0].Conversation.Transcript} {
			if _, err := r.Blobs.Get(t.Context(), key); errors.Is(err, blob.ErrNotFound) == kept {
				t.Errorf("%s at %s: %v", key, r.Now(), err)
			}
		}
	}
	r.contains(must(r.Briefing(t.Context(), id)).Markdown(), injection().Title)
}
