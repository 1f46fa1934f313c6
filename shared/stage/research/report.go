package research

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/check/evidence"
	"github.com/saturday/saturday/shared/check/nonfinding"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/llm/agent"
)

// Limits on what a model may report, in characters and items.
const (
	maxClaims   = 200
	maxQuote    = 2_000
	maxEvidence = 12
)

// Refusal is a report that could not be recorded.
type Refusal struct {
	Title  string `json:"title,omitempty"`
	Reason string `json:"reason"`
	Turn   int    `json:"turn"`
}

// reporter takes a model's claims, and checks them at once so that it can correct itself.
type reporter struct {
	checker  evidence.Checker
	session  *Session
	reported func() []finding.Finding
}

func (r reporter) tool() agent.Tool {
	return agent.RawTool(agent.Spec[reportArguments]("report_finding",
		"Report one finding. Its evidence is checked at once; if that fails, correct it and report again."), r.report)
}

func (r reporter) report(ctx context.Context, arguments string) (string, error) {
	s := r.session
	claim, err := r.decode(arguments)
	turn := s.Conversation.Turns
	// A report makes good a refusal of the same title, or one from an earlier turn whose title could not be read.
	s.Refused = slices.DeleteFunc(s.Refused, func(old Refusal) bool {
		return (old.Title != "" && strings.EqualFold(old.Title, claim.Title)) || (old.Title == "" && old.Turn < turn)
	})
	place := r.placeOf(claim)
	if err == nil && place == maxClaims {
		err = fmt.Errorf("one conversation takes at most %d findings", maxClaims)
	}
	if err != nil {
		s.Refused = append(s.Refused, Refusal{Title: claim.Title, Reason: err.Error(), Turn: turn})
		return "", fmt.Errorf("not recorded: %w", err)
	}
	if place == len(s.Claims) && r.reported != nil && slices.ContainsFunc(r.reported(), func(f finding.Finding) bool { return sameReport(f, claim) }) {
		return "Another reader has reported this already.", nil
	}
	checked, problem := r.check(ctx, claim, r.failed(place) && s.Failed[place] < turn)
	switch {
	case problem == nil:
		r.store(place, checked)
		delete(s.Failed, place)
		return "Recorded. The evidence holds.", nil
	case place == len(s.Claims) || r.failed(place): // a report that fails never replaces one that held
		r.store(place, claim)
		s.Failed[place] = turn
	}
	return "", problem
}

func (r reporter) store(place int, claim finding.Finding) {
	s := r.session
	if s.Failed == nil {
		s.Failed = map[int]int{}
	}
	s.Claims = slices.Replace(s.Claims, place, min(place+1, len(s.Claims)), claim)
}

func (r reporter) failed(place int) bool {
	_, failed := r.session.Failed[place]
	return failed
}

// placeOf returns the index of the earlier report that a claim corrects, or else the index after the last.
// A title alone does not make two reports one: "SQL injection" may be true of two places.
func (r reporter) placeOf(claim finding.Finding) int {
	s := r.session
	if i := slices.IndexFunc(s.Claims, func(old finding.Finding) bool { return sameReport(old, claim) }); i >= 0 {
		return i
	}
	for i, old := range s.Claims {
		if r.failed(i) && s.Failed[i] < s.Conversation.Turns && strings.EqualFold(old.Title, claim.Title) {
			return i
		}
	}
	return len(s.Claims)
}

// sameReport holds for one title and one faulty line, which comes first in the evidence.
func sameReport(a, b finding.Finding) bool {
	if !strings.EqualFold(a.Title, b.Title) || len(a.Evidence) == 0 || len(b.Evidence) == 0 {
		return false
	}
	x, y := a.Evidence[0], b.Evidence[0]
	x.Line, y.Line = 0, 0
	return x == y
}

// check questions a report that reads as an all-clear only once. If the model insists, the second pass decides.
func (r reporter) check(ctx context.Context, claim finding.Finding, insists bool) (finding.Finding, error) {
	if class, why := nonfinding.Judge(claim.Text()); class == nonfinding.Plain && !insists {
		return claim, fmt.Errorf("to a simple check, this reads as saying that nothing is wrong (%s). If that is so, let it go. "+
			"If it is a defect, report it again under the same title, even in the same words, and it will be recorded", why)
	}
	checked, err := r.checker.Check(ctx, claim.Evidence)
	if err != nil {
		return claim, fmt.Errorf("the evidence does not hold: %w. Correct it and report again under the same title, or let the finding go", err)
	}
	claim.Evidence = checked
	return claim, nil
}

// decode reads a report, and masks it before it is cut to size, since half a secret is not recognised.
func (r reporter) decode(arguments string) (finding.Finding, error) {
	f, err := decodeReport(arguments)
	f.Topic, f.Evidence = r.session.Topic, f.Evidence[:min(len(f.Evidence), maxEvidence)]
	f = f.Masked(r.checker.Mask).Bounded()
	for i, e := range f.Evidence {
		if len(e.Quote) > maxQuote { // its start is still a true quote
			f.Evidence[i].Quote = strings.ToValidUTF8(e.Quote[:maxQuote], "")
		}
		if len(e.Path)+len(e.Absent)+len(e.In)+len(e.NoFile)+len(e.Source)+len(e.Commit) > maxQuote {
			err = fmt.Errorf("a path or pattern in its evidence is over %d bytes", maxQuote)
		}
	}
	return f, err
}
