package faults

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/finding"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/building"
	"github.com/saturday/saturday/shared/mail/mailtest"
	"github.com/saturday/saturday/shared/record"
	"github.com/saturday/saturday/shared/stage/decide"
)

// owner acts only on what an email says, and tries again after an error page.
type owner struct {
	// promised is what the page said of each answer that it then confirmed, by the finding's title.
	promised map[string]decide.Offer
	extended bool
	merged   bool
}

func newOwner() *owner { return &owner{promised: map[string]decide.Offer{}} }

func (o *owner) owes(w *world, d defect) bool {
	_, answered := o.promised[d.Title]
	return !answered && w.briefed(d)
}

// due reports whether a finding still waits for the owner.
func (o *owner) due(w *world) bool {
	return slices.ContainsFunc(defects(), func(d defect) bool { return o.owes(w, d) })
}

func (o *owner) act(w *world) {
	for _, d := range defects() {
		if o.owes(w, d) {
			o.answer(w, d)
		}
	}
	if !o.extended && w.told(building.Heading(record.BuildCapped)) {
		id := all[record.Build](w)[0].ID
		err := w.invoke("page", func(ctx context.Context, p *process) error {
			_, err := building.Extend(ctx, p.desk(), id)
			return err
		})
		o.extended = err == nil || errors.Is(err, building.ErrNotCapped)
	}
	if w.told(building.Heading(record.BuildWaiting)) && w.hub.pulls()[0].Open {
		w.hub.mergeByHand(w.hub.pulls()[0].Number)
		o.merged = true
	}
}

// answer opens the page, confirms, and then taps the opposite answer too, which must change nothing.
func (o *owner) answer(w *world, d defect) {
	f := w.finding(d)
	offer, err := spawn(w, "page", func(ctx context.Context, p *process) (decide.Offer, error) {
		return p.decider().Offer(ctx, f, d.answer)
	})
	confirm := func(reply flow.Reply) error {
		return w.invoke("page", func(ctx context.Context, p *process) error {
			_, err := p.decider().Decide(ctx, f.ID, reply)
			return err
		})
	}
	if err == nil {
		err = confirm(flow.Reply{Answer: d.answer, Note: "See the ticket.", Via: "link", Shown: offer.Route})
	}
	if err != nil && !errors.Is(err, flow.ErrDecided) {
		return
	}
	if o.promised[d.Title] = offer; d.builds > 0 {
		_ = confirm(flow.Reply{Answer: finding.No, Via: "link"})
	}
}

// finding returns the stored finding of a defect in the first repository, or nil.
func (w *world) finding(d defect) *record.Finding {
	for _, f := range must(w.db().Findings(w.t.Context(), w.fleet[0].Repo)) {
		if f.Title == d.Title {
			return f
		}
	}
	return nil
}

// briefed reports whether a defect is stored, and a briefing has named it.
func (w *world) briefed(d defect) bool {
	return slices.ContainsFunc(w.resend.Sent(), func(m mailtest.Email) bool { return isBriefing(m) && strings.Contains(m.Text, d.Title) }) && w.finding(d) != nil
}

func isBriefing(m mailtest.Email) bool { return !strings.Contains(m.Text, "You said Yes") }

// told reports whether an email's subject has had these words.
func (w *world) told(words string) bool {
	return slices.ContainsFunc(w.resend.Sent(), func(m mailtest.Email) bool { return strings.Contains(m.Subject, words) })
}
