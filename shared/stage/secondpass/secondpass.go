// Package secondpass tries to refute a claim, in a fresh conversation that has none of the researcher's reasoning.
package secondpass

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/check/evidence"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/repotools"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/escape"
)

//go:embed prompts/*.md
var prompts embed.FS

// Prompts returns this stage's part of the harness.
func Prompts() []harness.File { return harness.Prompts(prompts) }

const (
	maxTurns  = 10
	maxReason = 600
)

// Review is the state of one claim's second pass. It is plain data, so that it can be checkpointed.
type Review struct {
	Claim finding.Finding `json:"claim"`
	// Similar are the ids of the earlier findings that the claim might only reword.
	Similar      []string            `json:"similar,omitempty"`
	Conversation *agent.Conversation `json:"conversation"`
	Given        finding.Ruling      `json:"given"`
	// Recheck is set for a later reading of an open finding, and Evidence is what that reading cited, if anything.
	Recheck  bool               `json:"recheck,omitempty"`
	Evidence []finding.Evidence `json:"evidence,omitempty"`
}

// Ruling is the outcome of a review. One that did not finish proves nothing.
func (r *Review) Ruling() finding.Ruling {
	if r.Conversation.End != agent.Finished {
		return finding.Ruling{Reason: "the second pass did not finish: " + r.Conversation.Detail}
	}
	return r.Given
}

// Judge reviews claims about one commit.
type Judge struct {
	Evidence evidence.Checker
	Explorer repotools.Explorer
	// Before is the commit that this run's review of changes compared with. It may be nil.
	Before  *snapshot.Snapshot
	Harness harness.Harness
	Agent   agent.Agent
}

// Question is a claim whose evidence holds, with what code could not settle about it.
type Question struct {
	Claim finding.Finding
	// Similar are the earlier findings that it might only reword.
	Similar []finding.Rejection
	// Doubts are what rules of thumb noticed, such as a figure that is in none of the cited files.
	Doubts []string
}

// Begin prepares a review, without calling the model.
func (j Judge) Begin(ctx context.Context, q Question) (*Review, error) {
	r := &Review{Claim: q.Claim}
	for _, earlier := range q.Similar {
		r.Similar = append(r.Similar, earlier.ID)
	}
	opening, err := j.opening(ctx, q)
	if err != nil {
		return nil, err
	}
	r.Conversation = agent.Open(j.Harness.Prompt("secondpass"), opening, j.tools(r), maxTurns)
	return r, nil
}

// Run continues a review until its conversation ends. An error is an interruption, as for agent.Agent.Run.
func (j Judge) Run(ctx context.Context, r *Review) error {
	return j.Agent.Run(ctx, r.Conversation, j.tools(r))
}

type ruleArguments struct {
	Reason   string `json:"reason" jsonschema:"why, in a sentence or two"`
	Verdict  string `json:"verdict" jsonschema:"confirmed, refuted or unproven"`
	Severity string `json:"severity,omitempty" jsonschema:"only to lower it: high, medium or low"`
	Reach    string `json:"reach,omitempty" jsonschema:"only to correct how many users meet it: most, some or few"`
	Title    string `json:"title,omitempty" jsonschema:"only to correct the claim's title"`
	Body     string `json:"body,omitempty" jsonschema:"only to correct the claim's body; it is replaced whole"`
	Fix      string `json:"fix,omitempty" jsonschema:"only to correct the proposed fix"`
	Doubt    string `json:"doubt,omitempty" jsonschema:"only if a point remains that reading cannot settle: what running the code would have to show"`
	SameAs   string `json:"same_as,omitempty" jsonschema:"the id of the listed earlier finding that this claim only rewords, if any"`
}

func (j Judge) tools(r *Review) []agent.Tool {
	if r.Recheck {
		return append(j.Explorer.Tools(), j.recheckTool(r))
	}
	rule := func(_ context.Context, a ruleArguments) (string, error) { return j.record(r, a) }
	return append(j.Explorer.Tools(), agent.NewTool("rule", "Give your ruling on the claim. This ends the review.", rule).Final())
}

func (j Judge) record(r *Review, a ruleArguments) (string, error) {
	verdict, severity := strings.ToLower(strings.TrimSpace(a.Verdict)), finding.ParseSeverity(a.Severity)
	switch {
	case !slices.Contains([]string{"confirmed", "refuted", "unproven"}, verdict):
		return "", fmt.Errorf("the verdict %q is none of confirmed, refuted and unproven", a.Verdict)
	case strings.TrimSpace(a.Reason) == "":
		return "", errors.New("a ruling needs its reason")
	case a.Severity != "" && severity == "":
		return "", fmt.Errorf("the severity %q is none of high, medium and low", a.Severity)
	case a.SameAs != "" && !slices.Contains(r.Similar, a.SameAs):
		return "", fmt.Errorf("%q is not the id of a listed earlier finding; leave same_as out if there is none", a.SameAs)
	}
	words := finding.Finding{
		Title: a.Title, Body: strings.TrimSpace(a.Body), Fix: strings.TrimSpace(a.Fix), Doubt: strings.TrimSpace(a.Doubt),
	}.Masked(j.Evidence.Mask).Bounded()
	r.Given = finding.Ruling{
		Heard: true, Upheld: verdict == "confirmed", Refuted: verdict == "refuted",
		Severity: severity, Reach: finding.ParseReach(a.Reach), SameAs: a.SameAs,
		Title: words.Title, Body: words.Body, Fix: words.Fix, Doubt: words.Doubt,
		Reason: escape.Cut(escape.Line(j.Evidence.Mask.Mask(a.Reason)), maxReason),
	}
	if doubt := cmp.Or(words.Doubt, r.Claim.Doubt); verdict == "unproven" && doubt != "" {
		r.Given.NeedsRun, r.Given.Doubt = true, doubt
	}
	return "Recorded.", nil
}
