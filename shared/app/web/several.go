package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/decision"
	"github.com/saturday/saturday/shared/stage/decide"
)

// severalPage confirms one answer to the findings that were selected in the inbox.
type severalPage struct {
	form
	Answer finding.Answer
	Note   string
	Fixed  bool
	// Groups are the selected findings that take an answer, by what it will do. Passed are the others.
	Groups []offerGroup
	Passed []*record.Finding
	Count  int
	Most   money.Amount
	// Left is what the month has for builds. It is shown only if Short, when that is less than Most.
	Left  money.Amount
	Short bool
	// Withholds is set if a public repository would be given no description of one of the findings.
	Withholds bool
	Cancel    string
}

type offerGroup struct {
	decide.Offer
	Findings []offered
}

type offered struct {
	*record.Finding
	Place string
	// Shown repeats in the form what the page promised: the finding's id and round, and the offer's route and terms.
	Shown string
}

// severalPanel serves the Confirm page of a selection, and the Undo that follows it.
func severalPanel(ctx context.Context, d *dashboardVisit) (page, error) {
	ids, at := d.picks()
	if d.field("do") == "undo" {
		return d.undoSeveral(ctx)
	}
	s := severalPage{
		form: form{Action: d.self("")}, Answer: finding.Answer(d.query("answer")), Note: d.field("note"), Fixed: d.field("fixed") == "true", Cancel: d.spot(at) + here,
	}
	switch {
	case !slices.Contains([]finding.Answer{finding.Yes, finding.No, finding.Other}, s.Answer):
		return badForm(), nil
	case len(ids) == 0 || len(ids) > decision.MaxSeveral:
		return messagePage(http.StatusBadRequest, "Select some findings first", fmt.Sprintf("Tick from 1 to %d findings in the inbox, then choose an answer.", decision.MaxSeveral)), nil
	}
	var err error
	if s.Answer == finding.Yes {
		if s.Guard, err = d.guard(ctx); err != nil {
			return page{}, err
		}
	}
	decider := d.Decider.ForSeveral()
	if !d.posted() {
		s.Error = asFormError(switches.Allow(ctx, d.Env.Switches, switches.Approval))
	} else if answered, err := s.decide(ctx, d, decider); err == nil {
		return seeOther(afterAnswer(d.spot(at), answered...)), nil
	} else {
		s.Error = d.wordSeveral(ctx, err)
	}
	if err := s.offer(ctx, d, decider, ids); err != nil {
		return page{}, err
	}
	p := show(s.Heading, "several.html", s)
	if p.showsTyped = s.Count > 0; d.posted() {
		p.status = s.Error.status
	}
	return p, nil
}

// picks reads the selection. Each pick is a row's position and its finding's id, and at is the first position.
// The bundles in emails link here too, so that form must keep working.
func (d *dashboardVisit) picks() (ids []string, at string) {
	for _, pick := range d.request.URL.Query()["pick"] {
		position, id, _ := strings.Cut(pick, ":")
		if at = cmp.Or(at, position); !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids, at
}

func (s *severalPage) offer(ctx context.Context, d *dashboardVisit, decider decision.Decider, ids []string) error {
	found, err := d.findings(ctx, ids)
	if err != nil {
		return err
	}
	for _, f := range found {
		if f.State != finding.Waiting {
			s.Passed = append(s.Passed, f)
			continue
		}
		offer, err := decider.Offer(ctx, f, s.Answer)
		if err != nil {
			return err
		}
		at := slices.IndexFunc(s.Groups, func(g offerGroup) bool { return g.Offer == offer })
		if at < 0 {
			at, s.Groups = len(s.Groups), append(s.Groups, offerGroup{Offer: offer})
		}
		shown := fmt.Sprintln(f.ID, f.Round(), offer.Route, offer.Terms(f.Finding))
		s.Groups[at].Findings = append(s.Groups[at].Findings, offered{f, d.label(f.Repo), strings.TrimSpace(shown)})
		s.Count, s.Most, s.Withholds = s.Count+1, s.Most+offer.Most, s.Withholds || offer.Withholds
	}
	findings := briefing.Count(s.Count, "finding", "findings")
	s.Heading = map[finding.Answer]string{finding.Yes: "Say Yes to " + findings + "?", finding.No: "Say No to " + findings + "?", finding.Other: "Answer " + findings + " with a note"}[s.Answer]
	if s.Count == 0 {
		s.Heading = "None of these waits for an answer"
	}
	if s.Most == 0 {
		return nil
	}
	month, err := d.Env.MonthBudget(ctx, record.Month(d.now), d.Caps)
	if err == nil {
		s.Left, s.Short = max(month.Left(), 0), month.Left() < s.Most
	}
	return err
}

// decide answers the findings that the form's page showed, on the terms that it showed, and returns their ids.
func (s *severalPage) decide(ctx context.Context, d *dashboardVisit, decider decision.Decider) ([]string, error) {
	if err := s.Guard.check(ctx, d.visit); err != nil {
		return nil, err
	}
	replies := map[string]decision.Reply{}
	for _, shown := range d.request.PostForm["shown"] {
		var id string
		reply := decision.Reply{Answer: s.Answer, Note: s.Note, Via: "link"}
		if _, err := fmt.Sscan(shown, &id, &reply.Round, &reply.Shown, &reply.Terms); err != nil {
			return nil, decision.ErrOfferChanged
		}
		if s.Fixed && s.Answer == finding.No {
			reply.Answer, reply.Terms = finding.Fixed, ""
		}
		replies[id] = reply
	}
	ids := slices.Sorted(maps.Keys(replies))
	if err := d.checkScope(ctx, ids); err != nil {
		return nil, err
	}
	return ids, decider.DecideAll(ctx, replies)
}

// checkScope refuses a form unless the visitor may see every finding that it names.
func (d *dashboardVisit) checkScope(ctx context.Context, ids []string) error {
	if len(ids) == 0 || len(ids) > decision.MaxSeveral {
		return decision.ErrOfferChanged
	}
	found, err := d.findings(ctx, ids)
	if err == nil && len(found) != len(ids) {
		return decision.ErrOfferChanged
	}
	return err
}

func (d *dashboardVisit) wordSeveral(ctx context.Context, err error) *formError {
	if errors.Is(err, decision.ErrDecided) || errors.Is(err, decision.ErrRoundOver) {
		return conflict("Some of these were answered since you opened the page, so nothing was recorded. Check the list, then confirm again.")
	}
	return d.word(ctx, err)
}

func (d *dashboardVisit) undoSeveral(ctx context.Context) (page, error) {
	rounds := map[string]int{}
	for _, shown := range d.request.PostForm["shown"] {
		id, round, _ := strings.Cut(shown, " ")
		rounds[id], _ = strconv.Atoi(round) // no finding is in round 0
	}
	ids := slices.Sorted(maps.Keys(rounds))
	err := d.checkScope(ctx, ids)
	if err == nil {
		err = d.Decider.UndoAll(ctx, rounds)
	}
	if err != nil {
		refusal := d.wordUndo(ctx, err)
		return messagePage(refusal.status, "Nothing was undone", refusal.Text), nil
	}
	return seeOther(afterAnswer(d.spot(d.query("at")), ids...)), nil
}
