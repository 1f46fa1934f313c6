package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/correction"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/decision"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/improve/recurring"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/stage/evolve"
)

const (
	maxQuotes = 5
	maxQuote  = 300
)

// StateAlmost is the state of a group that is not yet a pattern. It is never stored.
const StateAlmost record.PatternState = "almost"

// Errors for an answer to a pattern.
var (
	ErrNoPattern    = errors.New("there is no such pattern; list them with saturday patterns")
	ErrReasonNeeded = errors.New("this needs a reason")
)

// Patterns finds patterns in the stored corrections, and records the owner's answers to them. It opens no code and calls
// no model.
type Patterns struct {
	flow.Env
	Settings settings.Evolution
	// Live also counts the answers given or undone since corrections were last collected. Their text is not masked yet,
	// so it is only for showing patterns to the owner.
	Live bool
}

// Pattern is a pattern as the owner sees it.
type Pattern struct {
	ID    string `json:"id"`
	Repo  string `json:"repo"`
	Title string `json:"title"`
	recurring.Key
	// Areas are the top-level folders of its corrections.
	Areas  []string `json:"areas"`
	Count  int      `json:"count"`
	People int      `json:"people"`
	// Advisory is set when no edit to the harness can fix the pattern. Note says what can, or what happens next.
	Advisory bool                `json:"advisory"`
	Note     string              `json:"note"`
	State    record.PatternState `json:"state"`
	Reason   string              `json:"reason,omitempty"`
	// Quotes have no authors, and are sorted so that their order does not reveal any.
	Quotes []string `json:"quotes"`
	// Needs is about how many more answers or commits it takes to measure an edit. Until then, Edit offers an unmeasured one.
	Needs int        `json:"needs,omitempty"`
	Edit  *edit.Edit `json:"edit,omitempty"`
	// Proposal is the pattern's latest proposal, if any.
	Proposal *record.Proposal `json:"proposal,omitempty"`

	corrections []correction.Correction
	subject     subject
	rule        evolve.Rule
}

// RepoPatterns is one repository's patterns, with the records that they were found in.
type RepoPatterns struct {
	Patterns []Pattern
	// Almost are the groups that are one correction short of being patterns. Their state is StateAlmost.
	Almost                  []Pattern
	Corrections, Unlabelled int
	// People is how many it takes to make a pattern here.
	People int

	// These are of any age.
	corrections  []correction.Correction
	proposals    []*record.Proposal
	cases, tasks caseSet
	// agent is the owner's coding agent, if it can run on this repository.
	agent record.Model
}

// ForRepo lists a repository's patterns, largest first.
func (l Patterns) ForRepo(ctx context.Context, repo string) (RepoPatterns, error) {
	all, err := l.corrections(ctx, repo)
	if err != nil {
		return RepoPatterns{}, err
	}
	survey := recurring.Find(all, l.Now(), l.Settings.People)
	result := RepoPatterns{Corrections: survey.Corrections, Unlabelled: survey.Unlabelled, People: survey.People, corrections: all}
	if result.proposals, err = l.DB.Proposals(ctx, repo); err != nil {
		return RepoPatterns{}, err
	}
	if err := l.loadCases(ctx, repo, &result); err != nil {
		return RepoPatterns{}, err
	}
	rejected, err := rejections(ctx, l.Env, result.proposals)
	if err != nil {
		return RepoPatterns{}, err
	}
	marks, err := record.List[record.PatternMark](ctx, l.DB, record.Prefix(repo))
	if err != nil {
		return RepoPatterns{}, err
	}
	for _, found := range survey.Patterns {
		p := asPattern(repo, found)
		if mark := markOf(p, marks); mark != nil {
			p.State, p.Reason = mark.State, mark.Reason
		}
		result.Patterns = append(result.Patterns, result.advise(p, rejected))
	}
	for _, found := range survey.Almost {
		p := asPattern(repo, found)
		if p.State, p.Note = StateAlmost, "One more correction like these makes a pattern."; p.People < survey.People {
			p.Note = "One more correction like these, from another person, makes a pattern."
		}
		if mark := markOf(p, marks); mark == nil || mark.State != record.PatternDismissed {
			result.Almost = append(result.Almost, p)
		}
	}
	return result, nil
}

func (l Patterns) loadCases(ctx context.Context, id string, into *RepoPatterns) (err error) {
	if into.cases, err = loadCaseSet(ctx, l.DB, id, false); err != nil {
		return err
	}
	repo, err := record.Find[record.Repo](ctx, l.DB, record.Tag(id))
	if repo == nil || repo.Dir == "" { // a stack has no checkout, and so no agent
		return err
	}
	into.agent = record.Model{Name: l.Settings.Agent.Name, Effort: l.Settings.Agent.Effort}
	into.tasks, err = loadCaseSet(ctx, l.DB, id, true)
	return err
}

func asPattern(repo string, found recurring.Pattern) Pattern {
	return Pattern{
		ID: record.NewID(repo, "pattern", found.String()), Repo: repo, Title: found.Title(), Key: found.Key, Areas: found.Areas(),
		Count: len(found.Corrections), People: found.People, Advisory: found.Advice() != "", Note: found.Advice(),
		State: record.PatternNew, Quotes: quotes(found.Corrections), corrections: found.Corrections,
	}
}

// owns reports whether a proposal was made for the pattern. A pattern's id changes when it spreads beyond one folder
// or shrinks to one, and it keeps its proposals.
func (p Pattern) owns(proposal *record.Proposal) bool {
	return proposal.Pattern == p.ID || (proposal.Group.Habit != p.Habit && slices.ContainsFunc(p.corrections, proposal.Group.Holds))
}

func (l Patterns) corrections(ctx context.Context, repo string) ([]correction.Correction, error) {
	all, err := l.DB.Corrections(ctx, repo)
	if err != nil || !l.Live {
		return all, err
	}
	findings, err := l.DB.Findings(ctx, repo)
	given, undone := inAnswers(findings)
	all = slices.DeleteFunc(all, undone)
	for _, c := range given {
		if !slices.ContainsFunc(all, func(stored correction.Correction) bool { return stored.ID == c.ID }) {
			all = append(all, c)
		}
	}
	return all, err
}

// advise adds what is being done about a pattern, or why nothing can be.
func (s RepoPatterns) advise(p Pattern, rejected []evolve.Rejection) Pattern {
	if i := slices.IndexFunc(s.proposals, p.owns); i >= 0 {
		p.Proposal = s.proposals[i]
	}
	p.subject = s.subjectFor(p)
	cases := s.casesFor(p.subject)
	p.rule = evolve.Rule{Own: cases.own(p.Key, s.corrections)}
	if p.Advisory || p.State == record.PatternDismissed || (p.Proposal != nil && p.Proposal.State.Live() && p.Proposal.State != record.ProposalOffered) {
		return p
	}
	if p.Needs, p.Note = cases.shortfall(p.rule); p.Needs == 0 {
		return p
	}
	line := evolve.OneLine(p.corrections)
	if _, refusal := (evolve.Screen{Places: harness.PlacesIn(nil), Rejected: rejected}).Check(line); refusal == nil {
		p.Edit = &line
		p.Note += "\nYou may adopt this line for AGENTS.md or CLAUDE.md, which is not measured:\n" + line.Text
	}
	return p
}

func quotes(latestFirst []correction.Correction) (kept []string) {
	for _, c := range latestFirst {
		if quote := escape.Cut(escape.Line(c.Text), maxQuote); len(kept) < maxQuotes && !slices.Contains(kept, quote) {
			kept = append(kept, quote)
		}
	}
	slices.Sort(kept)
	return kept
}

// Pattern finds a pattern by its id.
func (l Patterns) Pattern(ctx context.Context, id string) (Pattern, error) {
	tag, _, _ := strings.Cut(id, "-")
	repo, err := record.Find[record.Repo](ctx, l.DB, cmp.Or(tag, "none"))
	if repo == nil {
		return Pattern{}, cmp.Or(err, ErrNoPattern)
	}
	result, err := l.ForRepo(ctx, repo.ID)
	if i := slices.IndexFunc(result.Patterns, func(p Pattern) bool { return p.ID == id }); i >= 0 {
		return result.Patterns[i], err
	}
	return Pattern{}, cmp.Or(err, ErrNoPattern)
}

// Mark acknowledges or dismisses a pattern. Dismissing needs a reason, and acknowledging undoes it.
func (l Patterns) Mark(ctx context.Context, id string, state record.PatternState, reason string) error {
	reason, err := checkReason(reason, state == record.PatternDismissed)
	if err = cmp.Or(err, switches.Allow(ctx, l.Switches, switches.Approval)); err != nil {
		return err
	}
	pattern, err := l.Pattern(ctx, id)
	if err != nil {
		return fmt.Errorf("%s: %w", id, err)
	}
	return l.DB.Update(ctx, func(tx *record.Tx) error {
		mark, err := record.Find[record.PatternMark](ctx, l.DB, id)
		mark = cmp.Or(mark, &record.PatternMark{ID: id})
		mark.State, mark.Reason, mark.At, mark.Corrections = state, reason, l.Now(), pattern.correctionIDs()
		tx.Put(mark)
		return err
	})
}

func checkReason(reason string, needed bool) (string, error) {
	switch reason = strings.TrimSpace(reason); {
	case reason == "" && needed:
		return "", ErrReasonNeeded
	case utf8.RuneCountInString(reason) > decision.MaxNote:
		return "", decision.ErrNoteTooLong
	}
	return reason, nil
}
