package secondpass

import (
	"context"
	"fmt"
	"strings"

	"github.com/saturday/saturday/shared/check/evidence"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/repotools"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/escape"
)

// Changes shows how some files differ between the commit at which a finding last held, which may be nil, and today's.
func Changes(ctx context.Context, today evidence.Checker, before *snapshot.Snapshot, files []string) string {
	const mostFiles = 5
	if before == nil {
		return "The earlier commit can no longer be read, so no diff can be shown.\n"
	}
	var out strings.Builder
	for _, file := range files[:min(len(files), mostFiles)] {
		if diff, err := repotools.Diff(ctx, before, today.Code, today.Mask, file); err == nil {
			fmt.Fprintf(&out, "%s\n", escape.Cut(diff, diffRunes))
		}
	}
	if len(files) > mostFiles || out.Len() == 0 {
		out.WriteString("Not every change is shown here. Read the code with the tools.\n")
	}
	return out.String()
}

// BeginRecheck prepares a review of an earlier finding whose code has changed, without calling the model.
// The changes are as Changes words them.
func (j Judge) BeginRecheck(ctx context.Context, f finding.Finding, changes string) (*Review, error) {
	held, lost, err := j.Evidence.Surviving(ctx, f.Evidence)
	if err != nil {
		return nil, err
	}
	var out strings.Builder
	fmt.Fprintf(&out, "# The finding, as it was confirmed earlier\n\n%s\n# What has changed since\n\n%s", briefing.FullView(f).Prompt(), changes)
	if len(lost) > 0 {
		out.WriteString("\n# Evidence that no longer holds\n\n")
	}
	for _, failure := range lost {
		fmt.Fprintf(&out, "- %s: %s\n", escape.Line(f.Evidence[failure.Index].Where()), escape.Line(failure.Reason))
	}
	for _, e := range held {
		if !e.QuotesCode() {
			continue
		}
		if around, err := j.surroundings(ctx, e); err == nil { // a file that cannot be shown is left to the tools
			fmt.Fprintf(&out, "\n# %s today\n%s", e.Where(), around)
		}
	}
	fmt.Fprintf(&out, "\nYou have %d turns.", maxTurns)
	r := &Review{Claim: f, Recheck: true}
	r.Conversation = agent.Open(j.Harness.Prompt("recheck"), out.String(), j.tools(r), maxTurns)
	return r, nil
}

// Restate returns a finding that a recheck confirmed, as it stands in today's code.
// Commit and before are as for evidence.Checker.Follow.
func (j Judge) Restate(ctx context.Context, r *Review, commit string, before *snapshot.Snapshot) (finding.Finding, error) {
	f := r.Given.Correct(r.Claim)
	if len(r.Evidence) > 0 {
		return j.Evidence.Recite(f, r.Evidence), nil
	}
	return j.Evidence.Follow(ctx, f, commit, before)
}

type recheckArguments struct {
	Reason   string             `json:"reason" jsonschema:"why, in a sentence or two"`
	Verdict  string             `json:"verdict" jsonschema:"confirmed if the defect is in this commit, refuted if it is not, or unproven"`
	Evidence []finding.Evidence `json:"evidence,omitempty" jsonschema:"only if a quote no longer holds: the path, line and quote of each place that has the defect today"`
	Title    string             `json:"title,omitempty" jsonschema:"only if it is partly fixed: a title for what remains"`
	Body     string             `json:"body,omitempty" jsonschema:"only if it is partly fixed: what remains; the body is replaced whole"`
	Fix      string             `json:"fix,omitempty" jsonschema:"only to correct the proposed fix"`
}

func (j Judge) recheckTool(r *Review) agent.Tool {
	const mostPieces = 8
	rule := func(ctx context.Context, a recheckArguments) (answer string, err error) {
		if r.Evidence = nil; len(a.Evidence) > 0 {
			if r.Evidence, err = j.Evidence.Check(ctx, a.Evidence[:min(len(a.Evidence), mostPieces)]); err != nil {
				return "", fmt.Errorf("correct the evidence, or leave it out: %w", err)
			}
		}
		return j.record(r, ruleArguments{Reason: a.Reason, Verdict: a.Verdict, Title: a.Title, Body: a.Body, Fix: a.Fix, Doubt: r.Claim.Doubt})
	}
	return agent.NewTool("rule", "Say whether the defect is in this commit. This ends the review.", rule).Final()
}
