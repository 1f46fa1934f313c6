// Package reproduce has a model write, for each confirmed claim, a test that fails and an edit that makes it pass.
// Package proof decides whether they reproduce the claim.
package reproduce

import (
	"context"
	"embed"
	"slices"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/llm/agent"
)

//go:embed prompts/*.md
var prompts embed.FS

// Prompts returns this stage's part of the harness.
func Prompts() []harness.File { return harness.Prompts(prompts) }

const maxTurns = 12

// NotReached is why a claim has no test when the run's money or time ran out first.
const NotReached = "the run reached its cap first; the next run will try"

// Attempt is the state of one claim's conversation. It is plain data, so that it can be checkpointed.
type Attempt struct {
	Claim        finding.Finding     `json:"claim"`
	Conversation *agent.Conversation `json:"conversation"`
	// Reproduction is the latest trial that reproduced the claim, and Passing the latest test that passed on the untouched commit.
	Reproduction finding.Proof `json:"reproduction,omitzero"`
	Passing      finding.Proof `json:"passing,omitzero"`
	// Shortfall is why the latest trial proved nothing.
	Shortfall string `json:"shortfall,omitempty"`
	// Unreliable holds a digest of each test that has passed on the untouched commit or was flaky. Another try cannot make it a proof.
	Unreliable []string `json:"unreliable,omitempty"`
	Ruling     ruling   `json:"ruling,omitzero"`
}

// Result is what an attempt came to.
type Result struct {
	ID    string        `json:"id"`
	Proof finding.Proof `json:"proof"`
	// Refuted is set if a test of the real code passed, and the model ruled on that evidence that the claim is wrong.
	Refuted bool `json:"refuted,omitempty"`
	// Severity is set if the reproduction showed less harm than was claimed.
	Severity finding.Severity `json:"severity,omitempty"`
}

// Apply gives a finding its proof. It may lower the severity, and never raises it.
func (r Result) Apply(f finding.Finding) finding.Finding {
	return finding.Ruling{Severity: r.Severity, Doubt: f.Doubt}.Correct(f).WithProof(r.Proof)
}

// Result needs both a ruling and a run for either answer. Failing to reproduce a claim does not refute it.
func (a *Attempt) Result() Result {
	r := Result{ID: a.Claim.ID, Proof: finding.Proof{State: finding.NotReproduced, Reason: a.Shortfall, Edits: []finding.Replacement{}}}
	switch end := a.Conversation.End; {
	case end == "" || end == agent.OutOfMoney:
		r.Proof = finding.Untried(NotReached)
	case end != agent.Finished:
		if a.Shortfall == "" {
			r.Proof = finding.Untried("the model gave no ruling: " + a.Conversation.Detail)
		}
		r.Proof.Pending = end == agent.Broke // an outage passes, but a model that refused or ran on would do so again
	case a.Reproduction.State != "" && a.Ruling.Verdict == confirmed:
		r.Proof, r.Severity = a.Reproduction, a.Ruling.Severity
		r.Proof.Expected, r.Proof.Got = a.Ruling.Expected, a.Ruling.Got
	case a.Passing.State != "" && a.Ruling.Verdict == refuted:
		r.Proof, r.Refuted = a.Passing, true
		r.Proof.Reason += ". " + a.Ruling.Reason
	case a.Reproduction.State != "":
		r.Proof.Reason = "a test fails, but its author did not stand by it. " + a.Ruling.Reason
	case a.Shortfall == "":
		r.Proof.State, r.Proof.Reason = finding.NotAttempted, "the model found no way to test it. "+a.Ruling.Reason
	case a.Ruling.Verdict == unproven:
		r.Proof.Reason += ". " + a.Ruling.Reason
	}
	return r
}

// Results lists what each attempt has come to.
func Results(attempts []*Attempt) (all []Result) {
	for _, a := range attempts {
		all = append(all, a.Result())
	}
	return all
}

// Reproducer works on claims about one commit.
type Reproducer struct {
	Tests *Tests
	// Prompt is the harness's prompt "reproduce".
	Prompt string
	// Config is the model, and the money that all the attempts may use.
	Config agent.Config
	// Usual is about what one attempt costs. It keeps several from starting that could not all finish.
	Usual money.Amount
	// Ended, if set, is called as each attempt ends.
	Ended func(context.Context, *Attempt) error
}

// Run attempts the claims in order, until the money runs out. It continues those in attempts, and adds the others to it.
// An error is an interruption, as for agent.Agent.Run.
func (r Reproducer) Run(ctx context.Context, claims []finding.Finding, attempts *[]*Attempt) error {
	runner := agent.New(r.Config)
	running, breaker := 0, agent.Breaker{}
	return agent.Parallel(ctx, r.Config.Model.Parallel, func() (agent.Job, error) {
		crowded := running > 0 && r.Config.Budget.Spent+r.Usual*money.Amount(running+1) > r.Config.Cap
		if len(claims) == 0 || breaker.Tripped() || crowded {
			return nil, nil
		}
		a, err := r.attemptFor(ctx, claims[0], attempts)
		if claims = claims[1:]; err != nil {
			return nil, err
		}
		running++
		return func(ctx context.Context) error {
			err := runner.Run(ctx, a.Conversation, r.tools(a))
			if running--; err != nil {
				return err
			}
			breaker.Note(a.Conversation.End)
			if r.Ended == nil {
				return nil
			}
			return r.Ended(ctx, a)
		}, nil
	})
}

func (r Reproducer) attemptFor(ctx context.Context, claim finding.Finding, attempts *[]*Attempt) (*Attempt, error) {
	if i := slices.IndexFunc(*attempts, func(a *Attempt) bool { return a.Claim.ID == claim.ID }); i >= 0 {
		return (*attempts)[i], nil
	}
	claim.Proof = finding.Proof{}
	opening, err := r.opening(ctx, claim)
	if err != nil {
		return nil, err
	}
	a := &Attempt{Claim: claim}
	a.Conversation = agent.Open(r.Prompt, opening, r.tools(a), maxTurns)
	*attempts = append(*attempts, a)
	return a, nil
}
