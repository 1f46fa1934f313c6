package flow_test

import (
	"context"
	"io/fs"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
)

type movedAway struct{ flow.Code }

func (movedAway) Head(context.Context, *record.Repo) (string, error) { return "", fs.ErrNotExist }

func TestAYesWhoseCheckoutIsGoneEndsInOneEmail(t *testing.T) {
	r := newRig(t, shop())
	r.researcher = reports("store.go", injection())
	id := r.scout("security").Findings[0].ID
	r.code = movedAway{r.code}
	r.decide(id, finding.Yes, "")
	effects := r.effects()
	effects.Handlers[record.TellOutcome] = r.post().Outcomes()
	for minutes := 5; minutes <= 120; minutes += 5 {
		r.wait(5 * time.Minute)
		_ = flow.Sweep(t.Context(), effects) // it fails until it gives up
		if state := r.finding(id).State; minutes < 60 && state != finding.Accepted {
			t.Fatalf("it is %s after only %d minutes", state, minutes)
		}
	}
	sent := r.resend.Sent()
	if f := r.finding(id); f.State != finding.Waiting || len(sent) != 2 {
		t.Fatalf("it is %s, after %d emails; want the briefing and one outcome", f.State, len(sent))
	}
	r.contains(sent[1].Text, "Try again")
}

func TestAQuickSweepLeavesOutSlowWork(t *testing.T) {
	all := flow.Effects{Handlers: map[record.EffectKind]flow.EffectHandler{record.SendMail: {}, record.RunBuild: {Slow: true}}}
	quick := all.Quick().Handlers
	if _, mails := quick[record.SendMail]; !mails || len(quick) != 1 || len(all.Handlers) != 2 {
		t.Errorf("the quick sweep has %v, and the whole one %v", quick, all.Handlers)
	}
}
