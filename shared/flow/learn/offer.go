package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/correction"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/improve/gate"
	"github.com/saturday/saturday/shared/stage/evolve"
)

const (
	day = 24 * time.Hour
	// barredFor is how long a rejected change is not proposed again. Pruning is offered once a quarter.
	barredFor = 90 * day
	quarter   = 91 * day
)

// Planner offers searches. It spends nothing.
type Planner struct {
	flow.Env
	Code     flow.Code
	Settings settings.Settings
}

// Offer offers a search for each pattern that can be measured, and pruning when it is due. It withdraws offers that no
// longer apply. If there are too few cases for pruning, it returns a sentence that says so.
func (p Planner) Offer(ctx context.Context, repo string) (noPruning string, err error) {
	found, err := Patterns{Env: p.Env, Settings: p.Settings.Evolving()}.ForRepo(ctx, repo)
	if err != nil {
		return "", err
	}
	var wanted []*record.Proposal
	for _, one := range found.Patterns {
		if !one.Advisory && one.State != record.PatternDismissed && one.Needs == 0 && one.due(p.Now()) {
			offer := one.proposal()
			offer.Quote = p.quote(one.subject, found.casesFor(one.subject), one.rule, evolve.MostEdits, 1)
			wanted = append(wanted, offer)
		}
	}
	var failures []error
	for _, s := range found.subjects() {
		offer, lacks, err := p.pruningOffer(ctx, repo, s, found)
		if noPruning, failures = cmp.Or(noPruning, lacks), append(failures, err); offer != nil {
			wanted = append(wanted, offer)
		}
	}
	return noPruning, errors.Join(append(failures, p.store(ctx, found.proposals, wanted))...)
}

// due reports whether to offer a search. After an attempt, that takes a new correction or 90 days.
func (p Pattern) due(now time.Time) bool {
	last := p.Proposal
	if last == nil || slices.Contains([]record.ProposalState{record.ProposalOffered, record.ProposalLapsed, record.ProposalFailed}, last.State) {
		return true
	}
	repeated := slices.ContainsFunc(p.corrections, func(c correction.Correction) bool { return c.At.After(last.Since) })
	return !last.State.Live() && (repeated || now.Sub(last.Since) > barredFor)
}

func (p Pattern) proposal() *record.Proposal {
	return &record.Proposal{Task: record.Task[record.ProposalState]{Repo: p.Repo}, Title: p.Title, Pattern: p.ID, Group: p.Key, Count: p.Count, People: p.People, Quotes: p.Quotes}
}

func pruningRule(s settings.Evolution) evolve.Rule {
	return evolve.Rule{Pruning: true, Margin: cmp.Or(float64(s.Margin), gate.Delta)}
}

func (p Planner) pruningOffer(ctx context.Context, repo string, s subject, found RepoPatterns) (offer *record.Proposal, lacks string, err error) {
	offer = &record.Proposal{Task: record.Task[record.ProposalState]{Repo: repo}, Title: "Pruning: guidance that may not be worth its cost", Quote: record.Estimate{Agent: s.agent}}
	if s.topicsOnly {
		offer.Title = "Pruning: parts of topics that may not be worth their cost"
	}
	if i := slices.IndexFunc(found.proposals, offer.SameAim); i >= 0 {
		last := found.proposals[i]
		again := slices.Contains([]record.ProposalState{record.ProposalOffered, record.ProposalLapsed, record.ProposalFailed}, last.State)
		ended := cmp.Or(last.Merged, last.Since) // not when it was offered, since an offer can wait for months
		if !again && (last.State.Live() || p.Now().Sub(ended) < quarter) {
			return nil, "", nil
		}
	}
	rule := pruningRule(p.Settings.Evolution)
	if _, lacks := found.casesFor(s).shortfall(rule); lacks != "" {
		return nil, lacks, nil
	}
	code, release, err := p.OpenHead(ctx, p.Code, repo)
	if err != nil {
		return nil, "", err
	}
	defer release()
	screen, err := s.screen(ctx, code)
	if err != nil {
		return nil, "", err
	}
	screen.Rejected, err = rejections(ctx, p.Env, found.proposals)
	removals := s.removals(screen)
	if len(removals) == 0 || err != nil {
		return nil, "", err
	}
	offer.Quote = p.quote(s, found.casesFor(s), rule, len(removals), min(len(removals), s.pruningQueries()))
	return offer, "", nil
}

func (p Planner) store(ctx context.Context, known, wanted []*record.Proposal) error {
	var failures []error
	for _, old := range known {
		if old.State == record.ProposalOffered && !slices.ContainsFunc(wanted, old.SameAim) {
			failures = append(failures, proposals(p.Env).Conclude(ctx, old, record.ProposalLapsed, "Its pattern was dismissed, or there is no longer anything to search for."))
		}
	}
	for _, offer := range wanted {
		if p.Settings.For(settings.Evolve).Model != "" {
			failures = append(failures, put(ctx, p.Env, offer, func(tx *record.Tx, stored *record.Proposal) error {
				if stored.State == record.ProposalOffered {
					stored.Title, stored.Count, stored.People, stored.Quotes, stored.Quote = offer.Title, offer.Count, offer.People, offer.Quotes, offer.Quote
					tx.Put(stored)
				} else if !stored.Stored() {
					return proposals(p.Env).Move(ctx, tx, stored, record.ProposalOffered, "")
				}
				return nil
			}))
		}
	}
	return errors.Join(failures...)
}

// put applies change to the live proposal for the draft's pattern, or else to a new copy of the draft. A new id is
// derived from the number of earlier proposals, so two workers cannot each add one.
func put(ctx context.Context, d flow.Env, draft *record.Proposal, change func(*record.Tx, *record.Proposal) error) error {
	return d.DB.Update(ctx, func(tx *record.Tx) error {
		earlier, err := d.DB.Proposals(ctx, draft.Repo)
		if err != nil {
			return err
		}
		earlier = slices.DeleteFunc(earlier, func(p *record.Proposal) bool { return p.Pattern != draft.Pattern })
		if i := slices.IndexFunc(earlier, func(p *record.Proposal) bool { return p.State.Live() && p.SameAim(draft) }); i >= 0 {
			return change(tx, earlier[i])
		}
		fresh := *draft
		fresh.ID, fresh.Created = record.NewID(draft.Repo, "proposal", draft.Pattern, fmt.Sprint(len(earlier))), d.Now()
		if len(earlier) > 0 && !fresh.Created.After(earlier[0].Created) {
			fresh.Created = earlier[0].Created.Add(time.Nanosecond) // the latest must list first, whatever the clocks say
		}
		return change(tx, &fresh)
	})
}

// rejections lists the changes that people turned down in the last year.
func rejections(ctx context.Context, d flow.Env, proposals []*record.Proposal) (all []evolve.Rejection, err error) {
	for _, p := range proposals {
		if age := d.Now().Sub(p.Since); p.State == record.ProposalRejected && age < 4*quarter {
			result, err := record.Load[evolve.Result](ctx, d.Blobs, p.Result)
			if err != nil {
				return nil, err
			}
			all = append(all, evolve.Rejection{Edits: result.Edits, Reason: p.Why, Barred: age <= barredFor})
		}
	}
	return all, nil
}
