package faults

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/backend/mail/mailtest"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/decision"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/stage/decide"
)

// owner acts only on what an email says. After an error page they send the same form again, as a reload does.
type owner struct {
	// open holds the forms that have not gone through yet, by the finding's title.
	open map[string]form
	// promised is the last form that did, so its round is how many did.
	promised map[string]form
	extended bool
	merged   bool
	reloaded bool
}

// form is what a confirmation page showed.
type form struct {
	decide.Offer
	round int
}

func (f form) confirm(w *world, d defect, answer finding.Answer) error {
	reply := decision.Reply{Answer: answer, Note: "See the ticket.", Via: "link", Shown: f.Route, Round: f.round}
	return w.invoke("page", func(ctx context.Context, p *process) error {
		_, err := p.decider().Decide(ctx, w.finding(d).ID, reply)
		return err
	})
}

func newOwner() *owner {
	return &owner{open: map[string]form{}, promised: map[string]form{}}
}

// owes includes pressing "Try again" in each email that hands a Yes back.
func (o *owner) owes(w *world, d defect) bool {
	return o.promised[d.Title].round <= w.handedBack(d) && w.briefed(d)
}

// reloads reports whether a failed build sends the owner back to an old tab, whose form must change nothing.
func (o *owner) reloads(w *world) bool {
	return !o.reloaded && o.promised[defects()[0].Title].round > 0 && w.told(fix.Heading(record.BuildFailed))
}

// due reports whether the owner has anything left to do.
func (o *owner) due(w *world) bool {
	return o.reloads(w) || slices.ContainsFunc(defects(), func(d defect) bool { return o.owes(w, d) })
}

func (o *owner) act(w *world) {
	for _, d := range defects() {
		if o.owes(w, d) {
			o.answer(w, d)
		}
	}
	if fix := defects()[0]; o.reloads(w) {
		_ = o.promised[fix.Title].confirm(w, fix, fix.answer)
		o.reloaded = true
	}
	if !o.extended && w.told(fix.Heading(record.BuildCapped)) {
		id := all[record.Build](w)[0].ID
		err := w.invoke("page", func(ctx context.Context, p *process) error {
			_, err := fix.Extend(ctx, p.desk(), id)
			return err
		})
		o.extended = err == nil || errors.Is(err, fix.ErrNotCapped)
	}
	if w.told(fix.Heading(record.BuildWaiting)) && w.hub.pulls()[0].Open {
		w.hub.mergeByHand(w.hub.pulls()[0].Number)
		o.merged = true
	}
}

// answer opens the page, confirms, and then taps the opposite answer too, which must change nothing.
func (o *owner) answer(w *world, d defect) {
	f := w.finding(d)
	if _, isOpen := o.open[d.Title]; !isOpen {
		offer, err := spawn(w, "page", func(ctx context.Context, p *process) (decide.Offer, error) {
			return p.decider().Offer(ctx, f, d.answer)
		})
		if err != nil {
			return
		}
		o.open[d.Title] = form{offer, f.Round()}
	}
	shown := o.open[d.Title]
	switch err := shown.confirm(w, d, d.answer); {
	case errors.Is(err, decision.ErrOfferChanged):
		delete(o.open, d.Title)
	case err == nil, errors.Is(err, decision.ErrDecided), errors.Is(err, decision.ErrRoundOver):
		delete(o.open, d.Title)
		if o.promised[d.Title] = shown; d.builds > 0 && w.finding(d).State != finding.Waiting {
			_ = form{}.confirm(w, d, finding.No) // with no round, so that only the first answer stands in its way
		}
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

func isHandBack(m mailtest.Email) bool {
	return strings.HasPrefix(m.Subject, "Saturday could not start")
}

// handedBack counts the emails that say that nothing was started for a Yes.
func (w *world) handedBack(d defect) int {
	return count(w.resend.Sent(), func(m mailtest.Email) bool { return isHandBack(m) && strings.Contains(m.Subject, d.Title) })
}

// told reports whether an email's subject has had these words.
func (w *world) told(words string) bool {
	return slices.ContainsFunc(w.resend.Sent(), func(m mailtest.Email) bool { return strings.Contains(m.Subject, words) })
}
