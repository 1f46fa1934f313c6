package learn

import (
	"context"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/job"
)

// proposals describes proposals to the job protocol.
func proposals(env flow.Env) job.Kind[record.Proposal, *record.Proposal, record.ProposalState] {
	approved := []record.ProposalState{record.ProposalApproved}
	return job.Kind[record.Proposal, *record.Proposal, record.ProposalState]{
		Env: env, Route: Route(), Layer: switches.Evolve,
		Lease: 2 * time.Hour, Life: 24 * time.Hour, // the lease outlasts the cases that are run between two reports
		Starting: record.ProposalStarting, Running: record.ProposalRunning, Failed: record.ProposalFailed, Restart: record.ProposalStarting,
		Pending: approved, Funded: approved,
		Cap: func(p *record.Proposal) money.Amount { return p.Quote.Most }, Entered: entered,
	}
}

// entered stores the effect that takes a proposal on from its new state, and any email about it.
func entered(_ context.Context, env flow.Env, tx *record.Tx, p *record.Proposal, _ record.ProposalState) error {
	next := map[record.ProposalState]record.EffectKind{
		record.ProposalApproved: record.RunSearch, record.ProposalPassed: record.PublishProposal, record.ProposalOpen: record.FollowProposal,
	}
	if kind, ok := next[p.State]; ok {
		tx.Put(record.NewEffect(kind, p.Repo, p.ID, env.Now()))
	}
	if mayHaveUnrecordedPull(p) {
		tx.Put(record.NewEffect(record.FollowProposal, p.Repo, p.ID, env.Now()))
	}
	told := []record.ProposalState{record.ProposalOffered, record.ProposalOpen, record.ProposalRefused, record.ProposalFailed, record.ProposalObserved}
	if slices.Contains(told, p.State) {
		tx.Put(record.NewEffect(record.TellProposal, p.Repo, p.ID+"/"+string(p.State), env.Now()))
	}
	return nil
}

// mayHaveUnrecordedPull reports whether publishing failed late enough to have opened a pull request whose answer was lost.
func mayHaveUnrecordedPull(p *record.Proposal) bool {
	return p.State == record.ProposalFailed && p.Change.Branch != "" && p.Change.Pull == 0
}
