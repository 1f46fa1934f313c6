// Package secondpass tries to refute a claim, in a fresh conversation that has none of the researcher's reasoning.
package secondpass

import (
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
}

// Ruling is the outcome of a hearing. One that did not finish proves nothing.
func (h *Review) Ruling() finding.Ruling {
	if h.Conversation.End != agent.Finished {
		return finding.Ruling{Reason: "the second pass did not finish: " + h.Conversation.Detail}
	}
	return h.Given
}

// Judge holds hearings on one commit.
type Judge struct {
	Evidence evidence.Checker
	Base     string // the commit that changes are measured from; may be empty
	Harness  harness.Harness
	Agent    agent.Agent
}

// Begin prepares the hearing of a claim whose evidence holds, without calling the model.
func (j Judge) Begin(ctx context.Context, claim finding.Finding, similar []finding.Rejection) (*Review, error) {
	h := &Review{Claim: claim}
	for _, earlier := range similar {
		h.Similar = append(h.Similar, earlier.ID)
	}
	opening, err := j.opening(ctx, claim, similar)
	if err != nil {
		return nil, err
	}
	h.Conversation = agent.Open(j.Harness.Prompt("secondpass"), opening, j.tools(h), maxTurns)
	return h, nil
}

// Run continues a hearing until its conversation ends. An error is an interruption, as for agent.Agent.Run.
func (j Judge) Run(ctx context.Context, h *Review) error {
	return j.Agent.Run(ctx, h.Conversation, j.tools(h))
}

func (j Judge) view() repotools.Explorer {
	view := repotools.Of(j.Evidence.Code, j.Evidence.Mask)
	view.History, view.Base = j.Evidence.History, j.Base
	return view
}

type ruleArguments struct {
	Reason   string `json:"reason" jsonschema:"why, in a sentence or two"`
	Verdict  string `json:"verdict" jsonschema:"confirmed, refuted or unproven"`
	Severity string `json:"severity,omitempty" jsonschema:"only to lower it: high, medium or low"`
	SameAs   string `json:"same_as,omitempty" jsonschema:"the id of the listed earlier finding that this claim only rewords, if any"`
}

func (j Judge) tools(h *Review) []agent.Tool {
	rule := func(_ context.Context, a ruleArguments) (string, error) {
		verdict := strings.ToLower(strings.TrimSpace(a.Verdict))
		severity := finding.Severity(strings.ToLower(strings.TrimSpace(a.Severity)))
		switch {
		case !slices.Contains([]string{"confirmed", "refuted", "unproven"}, verdict):
			return "", fmt.Errorf("the verdict %q is none of confirmed, refuted and unproven", a.Verdict)
		case strings.TrimSpace(a.Reason) == "":
			return "", errors.New("a ruling needs its reason")
		case severity != "" && severity.Rank() == 0:
			return "", fmt.Errorf("the severity %q is none of high, medium and low", a.Severity)
		case a.SameAs != "" && !slices.Contains(h.Similar, a.SameAs):
			return "", fmt.Errorf("%q is not the id of a listed earlier finding; leave same_as out if there is none", a.SameAs)
		}
		h.Given = finding.Ruling{
			Heard: true, Upheld: verdict == "confirmed", Severity: severity, SameAs: a.SameAs,
			Reason: escape.Cut(escape.Line(j.Evidence.Mask.Mask(a.Reason)), maxReason),
		}
		return "Recorded.", nil
	}
	return append(j.view().Tools(), agent.NewTool("rule", "Give your ruling on the claim. This ends the review.", rule).Final())
}
