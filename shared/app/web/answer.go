package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/decision"
	"github.com/saturday/saturday/shared/stage/decide"
)

// confirmation is the page of a finding that is waiting for an answer.
type confirmation struct {
	form
	Answer  finding.Answer
	Finding *record.Finding
	Offer   decide.Offer
	Note    string
	// Fixed turns a No into "already fixed".
	Fixed bool
	// Disclose is the owner's choice to publish a sensitive finding.
	Disclose bool
	// Instead leads to the other answers.
	Instead *buttons
}

// outcome is the page of a finding that has been answered, closed or reopened.
type outcome struct {
	form
	Finding *record.Finding
	// Used is set unless the visitor has only just acted.
	Used, CanUndo bool
	Buttons       *buttons
}

// answer serves Yes, No and Other.
func answer(ctx context.Context, v *visit) (page, error) {
	f, repo, err := v.finding(ctx)
	if err != nil {
		return page{}, err
	}
	var p page
	switch done := v.query("done"); {
	case v.field("do") == "undo":
		p, err = undo(ctx, v, f)
	case v.posted(), f.Answerable() && done != "answer" && done != "undo":
		p, err = confirm(ctx, v, f)
	default:
		p = settled(v, f, done == "" || (done == "undo" && !f.Answerable()), nil)
	}
	return p.about(repo), err
}

// finding reads the link's finding and the name of its repository, which must be the link's.
func (v *visit) finding(ctx context.Context) (f *record.Finding, repoName string, err error) {
	if f, err = record.Get[record.Finding](ctx, v.Env.DB, v.link.Subject); err != nil {
		return nil, "", err
	}
	if f.Repo != v.link.Repo {
		return nil, "", record.ErrNotFound
	}
	repo, err := v.Env.DB.Repo(ctx, f.Repo)
	if err != nil {
		return nil, "", err
	}
	return f, cmp.Or(repo.Name, repo.ID), nil
}

func confirm(ctx context.Context, v *visit, f *record.Finding) (p page, err error) {
	c := confirmation{form: form{Action: v.self("")}, Answer: finding.Answer(v.link.Action), Finding: f, Note: v.field("note"), Instead: v.buttonsFor(f, v.query("from"))}
	c.Disclose, c.Fixed = v.field("disclose") == "true", c.Answer == finding.No && v.field("fixed") == "true"
	if f.State == finding.Noted && c.Answer == finding.Other && !v.posted() {
		c.Note = f.Decision.Note
	}
	c.Heading = map[finding.Answer]string{finding.Yes: "Say Yes to this fix?", finding.No: "Say No to this finding?", finding.Other: "Answer with a note"}[c.Answer]
	if c.Offer, err = v.Decider.Offer(ctx, f, c.Answer); err != nil {
		return page{}, err
	}
	if c.Answer == finding.Yes {
		if c.Guard, err = v.guard(ctx); err != nil {
			return page{}, err
		}
	}
	shown := show(c.Heading, "confirm.html", &c)
	if shown.showsTyped = true; !v.posted() {
		c.Error = asFormError(switches.Allow(ctx, v.Env.Switches, switches.Approval))
		return shown, nil
	}
	latest, err := c.decide(ctx, v)
	switch {
	case err == nil:
		return seeOther(v.afterAnswering(f)), nil
	case errors.Is(err, decision.ErrDecided):
		return settled(v, latest, true, nil).withStatus(http.StatusConflict), nil
	case !f.Answerable():
		refusal := v.word(ctx, err)
		return settled(v, f, true, refusal).withStatus(refusal.status), nil
	}
	c.Error = v.word(ctx, err)
	return shown.withStatus(c.Error.status), nil
}

// afterAnswering is the spot in the inbox that the visitor came from, or else the page of the outcome.
func (v *visit) afterAnswering(f *record.Finding) string {
	if back := v.back(); strings.HasSuffix(back, here) {
		return afterAnswer(back, f.ID)
	}
	return v.self("answer")
}

// decide takes a form that is sent twice as one answer. The passphrase is checked both times, because the first
// response, with the device's cookie, may never have arrived.
func (c *confirmation) decide(ctx context.Context, v *visit) (*record.Finding, error) {
	if err := c.Guard.check(ctx, v); err != nil {
		return nil, err
	}
	reply := decision.Reply{Answer: c.Answer, Note: c.Note, Via: "link", Shown: finding.Route(v.field("route")), Terms: v.field("terms"), Disclose: c.Disclose}
	if reply.Round, _ = strconv.Atoi(v.field("round")); c.Fixed {
		reply.Answer, reply.Terms = finding.Fixed, ""
	}
	switch f := c.Finding; {
	case reply.Recorded(f):
		return f, nil
	case !f.Answerable(), f.State == finding.Noted && reply.Round != f.Round():
		return f, decision.ErrDecided
	// The form repeats the offer that its page showed. Refuse it if that is missing or no longer what would happen.
	case reply.Shown == "" || reply.Round < 1 || v.field("most") != c.Offer.Most.String() || (c.Offer.Merges && v.field("merges") != "true"):
		return f, decision.ErrOfferChanged
	}
	latest, err := v.Decider.Decide(ctx, c.Finding.ID, reply)
	if latest != nil && errors.Is(err, decision.ErrDecided) && reply.Recorded(latest) {
		err = nil
	}
	return latest, err
}

// canUndo lets only a finding's No link undo a No, and any of its links reopen it.
func canUndo(v *visit, f *record.Finding) bool {
	return f.Closed() || (f.State == finding.Declined && finding.Answer(v.link.Action) == finding.No)
}

// settled shows what became of a finding.
func settled(v *visit, f *record.Finding, used bool, refusal *formError) page {
	o := outcome{form: form{Heading: outcomeHeading(f, used), Action: v.self(""), Error: refusal}, Finding: f, Used: used && !f.Answerable(), CanUndo: canUndo(v, f)}
	if f.Answerable() {
		o.Buttons = v.buttonsFor(f, v.query("from"))
	}
	return show(o.Heading, "outcome.html", o)
}

func undo(ctx context.Context, v *visit, f *record.Finding) (page, error) {
	if f.State == finding.Declined && !canUndo(v, f) {
		return badForm(), nil
	}
	round, _ := strconv.Atoi(v.field("round")) // no finding is in round 0
	if err := v.Decider.UndoAll(ctx, map[string]int{f.ID: round}); err != nil {
		refusal := v.wordUndo(ctx, err)
		return settled(v, f, false, refusal).withStatus(refusal.status), nil
	}
	return seeOther(v.self("undo")), nil
}

func (v *visit) wordUndo(ctx context.Context, err error) *formError {
	if errors.Is(err, decision.ErrRoundOver) {
		return conflict("There has been a later answer since you opened that page, so nothing was undone.")
	}
	return v.word(ctx, err)
}

func outcomeHeading(f *record.Finding, used bool) string {
	switch {
	case f.State == finding.Waiting:
		return "Waiting for an answer again"
	case f.Closure != nil && f.Closure.Answered:
		return "Closed as already fixed"
	case f.State == finding.Outdated:
		return "This finding is outdated"
	case f.State == finding.Shipped:
		return "This fix has shipped"
	case used:
		return "This was already answered"
	case f.State == finding.Accepted:
		return "Your Yes is recorded"
	case f.State == finding.Declined:
		return "Your No is remembered"
	default:
		return "Your note is recorded"
	}
}
