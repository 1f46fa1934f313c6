package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/decision"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/stage/decide"
)

// confirmation is the page of a finding that is waiting for an answer.
type confirmation struct {
	form
	Answer  finding.Answer
	Finding *record.Finding
	Offer   decide.Offer
	Note    string
	Undone  bool
	// Fixed turns a No into "already fixed".
	Fixed bool
	// Disclose is the owner's choice to publish a sensitive finding.
	Disclose bool
}

// outcome is the page of a finding that has been answered or closed.
type outcome struct {
	form
	Finding *record.Finding
	// Used is set unless the visitor has only just answered.
	Used               bool
	CanUndo, CanReopen bool
}

// answer serves Yes, No and Other.
func answer(ctx context.Context, v *visit) (page, error) {
	f, repo, err := v.finding(ctx)
	if err != nil {
		return page{}, err
	}
	var p page
	justNoted := f.State == finding.Noted && !v.posted() && v.query("done") == "answer"
	if f.Answerable() && !justNoted && v.field("do") != "undo" {
		p, err = confirm(ctx, v, f)
	} else {
		p, err = settled(ctx, v, f)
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
	c := confirmation{form: form{Action: v.self("")}, Answer: finding.Answer(v.link.Action), Finding: f, Note: v.field("note"), Undone: v.query("done") == "undo"}
	c.Disclose, c.Fixed = v.field("disclose") == "true", c.Answer == finding.No && v.field("fixed") == "true"
	if f.State == finding.Noted && c.Answer == finding.Other && !v.posted() {
		c.Note = escape.Text(f.Decision.Note)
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
	if !v.posted() {
		c.Error = asFormError(switches.Allow(ctx, v.Env.Switches, switches.Approval))
		return show(c.Heading, "confirm.html", c), nil
	}
	latest, err := c.decide(ctx, v)
	switch {
	case err == nil:
		return seeOther(v.self("answer")), nil
	case errors.Is(err, decision.ErrDecided):
		return settled(ctx, v, latest)
	}
	if c.Error = asFormError(err); c.Error == nil {
		// Show the form again with its note, so that nothing typed is lost.
		v.log(ctx, err)
		c.Error = &formError{status: http.StatusInternalServerError, Text: "Something went wrong; the cause is in Saturday’s log. It is safe to confirm again."}
	}
	return show(c.Heading, "confirm.html", c).withStatus(c.Error.status), nil
}

func (c *confirmation) decide(ctx context.Context, v *visit) (*record.Finding, error) {
	if err := c.Guard.check(ctx, v); err != nil {
		return nil, err
	}
	// The form repeats the offer that its page showed. Refuse it if that is missing or no longer what would happen.
	shown := finding.Route(v.field("route"))
	round, _ := strconv.Atoi(v.field("round"))
	if c.Finding.State == finding.Noted && round != c.Finding.Round() {
		return c.Finding, decision.ErrDecided
	}
	if shown == "" || round < 1 || v.field("most") != c.Offer.Most.String() || (c.Offer.Merges && v.field("merges") != "true") {
		return nil, decision.ErrOfferChanged
	}
	reply := decision.Reply{Answer: c.Answer, Note: c.Note, Via: "link", Shown: shown, Terms: v.field("terms"), Round: round, Disclose: c.Disclose}
	if c.Fixed {
		reply.Answer, reply.Terms = finding.Fixed, ""
	}
	return v.Decider.Decide(ctx, c.Finding.ID, reply)
}

// settled shows what became of a finding. Only its No link can undo a No; any of its links can reopen it.
func settled(ctx context.Context, v *visit, f *record.Finding) (page, error) {
	sayingNo := finding.Answer(v.link.Action) == finding.No
	o := outcome{form: form{Action: v.self("")}, Finding: f, CanUndo: sayingNo && f.State == finding.Declined, CanReopen: f.Closed()}
	o.Used = v.posted() || v.query("done") != "answer"
	o.Heading = outcomeHeading(f, o.Used)
	shown := show(o.Heading, "outcome.html", &o)
	switch {
	case !v.posted():
		return shown, nil
	case v.field("do") != "undo":
		return shown.withStatus(http.StatusConflict), nil
	case !sayingNo && !f.Closed():
		return badForm(), nil
	}
	_, err := v.Decider.Undo(ctx, f.ID)
	if err == nil || errors.Is(err, decision.ErrNotRejected) {
		return seeOther(v.self("undo")), nil
	}
	return o.refuse(shown, err)
}

func outcomeHeading(f *record.Finding, used bool) string {
	switch {
	case f.Closure != nil && f.Closure.Answered:
		return "This finding is closed as already fixed"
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
