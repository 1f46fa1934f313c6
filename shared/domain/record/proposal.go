package record

import (
	"context"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/improve/recurring"
	"github.com/saturday/saturday/shared/improve/score"
)

// The effects of a proposal. The subject of each is a Proposal.
const (
	RunSearch       EffectKind = "search"  // starts its job, and lasts until that has ended
	PublishProposal EffectKind = "propose" // checks its edits, and makes its branch and pull request
	FollowProposal  EffectKind = "observe" // records what a person does with it, and what follows
	TellProposal    EffectKind = "news"    // writes an email; the subject ends in a slash and the state to tell of
)

// ProposalState is how far a proposal has come.
type ProposalState string

// The states of a proposal that goes well, in order.
const (
	ProposalOffered  ProposalState = "offered"  // it waits for the owner's Yes to its cost
	ProposalApproved ProposalState = "approved" // its cap is held
	ProposalStarting ProposalState = "starting" // its cases are chosen, and one job may claim it
	ProposalRunning  ProposalState = "running"
	ProposalPassed   ProposalState = "passed"
	ProposalOpen     ProposalState = "open" // a pull request or a branch, for a person to merge
	ProposalMerged   ProposalState = "merged"
	ProposalObserved ProposalState = "observed"
)

// How else one can end.
const (
	ProposalDeclined ProposalState = "declined" // the owner would not pay for it
	ProposalLapsed   ProposalState = "lapsed"   // its pattern went before it was answered
	ProposalRefused  ProposalState = "refused"  // no edit passed the gate
	ProposalFailed   ProposalState = "failed"
	ProposalRejected ProposalState = "rejected" // a person closed or reverted it
)

// Live reports whether more is to come of the proposal.
func (s ProposalState) Live() bool {
	return slices.Contains([]ProposalState{ProposalOffered, ProposalApproved, ProposalStarting, ProposalRunning, ProposalPassed, ProposalOpen, ProposalMerged}, s)
}

// Proposal is one attempt to change a repository's harness.
type Proposal struct {
	Meta
	Task[ProposalState]
	Title string `json:"title"`
	// Pattern is the id of the pattern to fix, and Group its key. Both are empty for pruning.
	Pattern string        `json:"pattern,omitempty"`
	Group   recurring.Key `json:"group,omitzero"`
	Count   int           `json:"count,omitempty"`
	People  int           `json:"people,omitempty"`
	Quotes  []string      `json:"quotes,omitempty"`
	// Unmeasured is set for a one-line edit that the owner adopted with no search.
	Unmeasured bool `json:"unmeasured,omitempty"`

	// Quote is the cost that the owner is asked to say Yes to. Its Most is the search's cap.
	Quote Estimate `json:"quote,omitzero"`
	// Queries counts those put to the held-out cases. Assignment and Result are the keys of documents.
	Queries    int    `json:"queries,omitempty"`
	Assignment string `json:"assignment,omitempty"`
	Result     string `json:"result,omitempty"`

	// Diff is the change as it was committed.
	Diff   string `json:"diff,omitempty"`
	Change Change `json:"change,omitzero"`

	Merged      time.Time              `json:"merged,omitzero"`
	Observation *recurring.Observation `json:"observation,omitempty"`
}

func (*Proposal) partition() string { return "proposal" }

// Pruning reports whether the proposal is to remove something that is not needed.
func (p *Proposal) Pruning() bool { return p.Pattern == "" }

// SameAim reports whether two proposals are attempts at one thing: a pattern, or pruning the same files.
func (p *Proposal) SameAim(other *Proposal) bool {
	return p.Repo == other.Repo && p.Pattern == other.Pattern && (!p.Pruning() || p.Quote.OnAgent() == other.Quote.OnAgent())
}

// Estimate is the size and cost of a search.
type Estimate struct {
	Runs     int          `json:"runs"`
	Heldout  int          `json:"heldout"`
	Repeats  int          `json:"repeats"`
	Estimate money.Amount `json:"estimate"`
	Most     money.Amount `json:"most"`
	// Models are those to use, by stage.
	Models map[string]Model `json:"models"`
	// Agent is set if the search measures the owner's coding agent, and so edits only the files that it reads.
	// TopicsOnly is set if it measures Saturday's scout, and must leave those files alone.
	Agent      Model `json:"agent,omitzero"`
	TopicsOnly bool  `json:"topics_only,omitempty"`
}

// OnAgent reports whether the search measures the owner's coding agent.
func (e Estimate) OnAgent() bool { return e.Agent.Name != "" }

// Proposals lists the proposals of a repository, or of all when repo is empty, newest first.
func (db *DB) Proposals(ctx context.Context, repo string) ([]*Proposal, error) {
	all, err := List[Proposal](ctx, db, Prefix(repo))
	slices.SortStableFunc(all, func(a, b *Proposal) int { return b.Created.Compare(a.Created) })
	return all, err
}

// Case is an answer, a merged build or a past commit, kept as a test of the harness at the commit where it arose.
type Case struct {
	Meta
	ID      string          `json:"id"`
	Commit  string          `json:"commit"`
	Finding finding.Finding `json:"finding"`
	// Answer is Yes if the finding should be found, and No if it should not be raised. A build has none.
	Answer finding.Answer `json:"answer,omitempty"`
	// Patch is a build's change, tests included.
	Patch []byte `json:"patch,omitempty"`
	// Task is set for a past commit, whose change is Patch. It is a task for the owner's coding agent.
	Task bool `json:"task,omitempty"`
	// Split is set only while the case is assigned to a search.
	Split score.Split `json:"split,omitempty"`
}

func (*Case) partition() string { return "case" }
func (c *Case) key() string     { return c.ID }

// TaskScan remembers which of a repository's commits have been tried as tasks, so that their tests are not run again.
type TaskScan struct {
	Meta
	Repo string `json:"repo"`
	// Commands are those that the tests were run with, and Tried holds abbreviated ids.
	Commands string   `json:"commands"`
	Tried    []string `json:"tried"`
}

func (*TaskScan) partition() string { return "taskscan" }
func (s *TaskScan) key() string     { return Tag(s.Repo) }
