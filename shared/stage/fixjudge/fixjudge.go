// Package fixjudge has a model read a later fix, to say what its defect was and whether an audit reported it.
//
// These are two conversations. The first sees no finding, so which fixes count does not depend on what the audit found.
package fixjudge

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/budget"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/safety/escape"
)

//go:embed prompts/*.md
var prompts embed.FS

const (
	// tries is how often the model may answer, so that it can correct a refused answer.
	tries     = 3
	maxAnswer = 600
	// maxAside is how much is shown of a finding that cites none of the fix's files.
	maxAside = 300
)

// Price brackets what one of the two conversations costs.
func Price(price model.Price) (low, high money.Amount) {
	return price.Cost(model.Usage{Input: 2_000, Output: 200}), price.Cost(model.Usage{Input: 10_000, Output: 1_500})
}

// Allowance is the most that one conversation may cost.
func Allowance(price model.Price) money.Amount {
	const largest, reply = 120 << 10, 8_000 // bytes, and tokens
	return price.Worst(largest, reply, 0)
}

// Ruling says whether the earlier commit had a fix's defect.
type Ruling string

// The rulings.
const (
	Present         Ruling = "present"
	NotABug         Ruling = "not a bug"
	IntroducedLater Ruling = "introduced later"
)

// Description is what a fix corrected.
type Description struct {
	Ruling Ruling `json:"ruling" jsonschema:"present, not a bug, or introduced later"`
	Defect string `json:"defect"`
}

// Describe asks whether the earlier commit had the fix's defect, and what that was.
func Describe(ctx context.Context, m budget.Model, fix Shown) (d Description, err error) {
	err = ask(ctx, m, "describe", fix, agent.NewTool("describe", "Hand in your ruling.", func(_ context.Context, a Description) (string, error) {
		if !slices.Contains([]Ruling{Present, NotABug, IntroducedLater}, a.Ruling) {
			return "", fmt.Errorf("the ruling must be %q, %q or %q", Present, NotABug, IntroducedLater)
		}
		d = Description{a.Ruling, escape.Cut(escape.Line(a.Defect), maxAnswer)}
		return "Received.", nil
	}))
	return d, err
}

type shownFinding struct {
	N        int                `json:"n"`
	Title    string             `json:"title"`
	Body     string             `json:"body"`
	Evidence []finding.Evidence `json:"evidence,omitempty"`
}

type matchQuestion struct {
	Defect   string         `json:"defect"`
	Fix      Shown          `json:"fix"`
	Findings []shownFinding `json:"findings"`
}

type matchAnswer struct {
	Reason string `json:"reason"`
	N      int    `json:"n" jsonschema:"the finding that reports the defect, or 0"`
}

// Match returns the finding that reports a defect, or nil, with the reason. Every finding is a candidate, since a
// defect can be seen from another file than the one in which it was fixed.
func Match(ctx context.Context, m budget.Model, fix Shown, defect string, findings []finding.Finding) (match *finding.Finding, reason string, err error) {
	if len(findings) == 0 {
		return nil, "The scout kept no finding.", nil
	}
	fix.Earlier = nil
	q := matchQuestion{Defect: defect, Fix: fix}
	for i, f := range findings {
		shown := shownFinding{i + 1, f.Title, f.Body, f.Evidence}
		if !slices.ContainsFunc(f.Paths(), func(path string) bool { return slices.Contains(fix.paths, path) }) {
			shown.Body, shown.Evidence = escape.Cut(f.Body, maxAside), nil
		}
		q.Findings = append(q.Findings, shown)
	}
	err = ask(ctx, m, "match", q, agent.NewTool("match", "Hand in your answer.", func(_ context.Context, a matchAnswer) (string, error) {
		if a.N < 0 || a.N > len(findings) {
			return "", fmt.Errorf("there is no finding %d", a.N)
		}
		if reason = escape.Cut(escape.Line(a.Reason), maxAnswer); a.N > 0 {
			match = &findings[a.N-1]
		}
		return "Received.", nil
	}))
	return match, reason, err
}

// ask shows the model some data, and has it answer through one tool. These prompts are not part of the harness, so a
// harness cannot influence how it is judged.
func ask[T any](ctx context.Context, m budget.Model, prompt string, data T, answer agent.Tool) error {
	shown, err := json.MarshalIndent(data, "", " ")
	if err != nil {
		return err
	}
	tools := []agent.Tool{answer.Final()}
	system := harness.New(harness.Prompts(prompts)...).Prompt(prompt)
	for {
		allowance, c := min(Allowance(m.Choice.Price), m.Budget.Left()), agent.Open(system, string(shown), tools, tries)
		err := m.Run(ctx, allowance, c, tools)
		// While it waited for its allowance, other questions may have spent part of that. It then asks for what is left.
		if !errors.Is(err, budget.ErrExceeded) || c.End == agent.OutOfMoney || m.Budget.Left() >= allowance {
			return err
		}
	}
}
