// Package attribution finds the step at which a failed run went wrong, after ECHO (arXiv 2510.04886).
// Analysts of different stances each name a step, and their votes count by confidence.
package attribution

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/budget"
	"github.com/saturday/saturday/shared/safety/escape"
)

//go:embed analyst.md
var prompt string

const (
	leastConfidence = 0.3
	// clearShare is the share of all confidence that one step needs. Below it the vote counts as split.
	clearShare = 0.6
	turns      = 4
)

func stances() []string {
	return []string{
		"You are cautious: blame a step only on evidence in its own text.",
		"You are a sceptic: doubt the obvious culprit, and ask what it was given.",
		"You follow information: find where something needed was first missed, lost or made up.",
	}
}

// Vote is one analyst's answer.
type Vote struct {
	Step       int     `json:"step" jsonschema:"the number of the step at fault"`
	Confidence float64 `json:"confidence" jsonschema:"from 0 to 1"`
	Reason     string  `json:"reason" jsonschema:"one sentence"`
}

// Blame is the step that caused a failure. Steps count from 1, and 0 means that none was found.
type Blame struct {
	Step   int    `json:"step"`
	Reason string `json:"reason,omitempty"`
	// Share is the part of the analysts' confidence that went to Step. If Split is set, the result is unreliable.
	Share float64 `json:"share,omitempty"`
	Split bool    `json:"split,omitempty"`
	Votes []Vote  `json:"votes,omitempty"`
}

func (b Blame) String() string {
	switch {
	case b.Step == 0:
		return "No step stands out."
	case b.Split:
		return fmt.Sprintf("Perhaps step %d, but the analysts are split, so read it yourself: %s", b.Step, b.Reason)
	}
	return fmt.Sprintf("Step %d: %s", b.Step, b.Reason)
}

// Marked blames the first step that reported an error. It needs no model.
func Marked(run score.Run) Blame {
	i := slices.IndexFunc(run.Trace, func(s score.Step) bool { return s.Failed })
	if i < 0 {
		return Blame{}
	}
	return Blame{Step: i + 1, Reason: "it is the first that the scorer marks as failed."}
}

// Analysts attribute failures with a model.
type Analysts struct {
	Model budget.Model
	// Allowance is what the analysts of one run may spend together.
	Allowance money.Amount
}

// Attribute asks each analyst in turn. One that fails abstains, and with no vote left the answer is Marked's.
func (a Analysts) Attribute(ctx context.Context, run score.Run) (Blame, error) {
	if len(run.Trace) < 2 {
		return Marked(run), nil
	}
	var votes []Vote
	for _, stance := range stances() {
		if vote, err := a.ask(ctx, stance, run); err == nil {
			votes = append(votes, vote)
		}
	}
	if blame := Tally(votes); blame.Step > 0 {
		return blame, ctx.Err()
	}
	return Marked(run), ctx.Err()
}

type lookArguments struct {
	Step int `json:"step"`
}

func (a Analysts) ask(ctx context.Context, stance string, run score.Run) (vote Vote, err error) {
	noSuchStep := fmt.Errorf("the steps go from 1 to %d", len(run.Trace))
	tools := []agent.Tool{
		agent.NewTool("look", "Show the trace again, in full near this step.", func(_ context.Context, at lookArguments) (string, error) {
			if at.Step < 1 || at.Step > len(run.Trace) {
				return "", noSuchStep
			}
			return View(run.Trace, at.Step), nil
		}),
		agent.NewTool("vote", "Name the step at fault.", func(_ context.Context, v Vote) (string, error) {
			switch {
			case v.Step < 1 || v.Step > len(run.Trace):
				return "", noSuchStep
			case v.Confidence < 0 || v.Confidence > 1:
				return "", errors.New("confidence goes from 0 to 1")
			}
			vote = v
			return "Counted.", nil
		}).Final(),
	}
	opening := fmt.Sprintf("The run scored %.2f of 1. %s\n\n%s", run.Quality, run.Error, View(run.Trace, Marked(run).Step))
	err = a.Model.Run(ctx, a.Allowance/money.Amount(len(stances())), agent.Open(prompt+"\n"+stance, opening, tools, turns), tools)
	return vote, err
}

// Tally drops the unsure votes, and picks the step with the most confidence behind it. The earlier wins a tie.
func Tally(votes []Vote) Blame {
	weights, total := map[int]float64{}, 0.0
	sure := slices.DeleteFunc(slices.Clone(votes), func(v Vote) bool { return v.Confidence < leastConfidence })
	for _, v := range sure {
		weights[v.Step] += v.Confidence
		total += v.Confidence
	}
	blame := Blame{Votes: votes}
	for _, v := range sure {
		if weights[v.Step] > weights[blame.Step] || (weights[v.Step] == weights[blame.Step] && v.Step < blame.Step) {
			blame.Step, blame.Reason, blame.Share = v.Step, v.Reason, weights[v.Step]/total
		}
	}
	blame.Split = blame.Step > 0 && blame.Share < clearShare
	return blame
}

// View shows the steps next to focus in full, and cuts the others more the further away they are. A focus of 0 is the
// last step.
func View(trace []score.Step, focus int) string {
	focus = cmp.Or(focus, len(trace))
	var out strings.Builder
	for i, step := range trace {
		room := 20_000 // in full, short of filling the model's window
		switch distance := max(i+1-focus, focus-i-1); {
		case distance > 6:
			room = 60
		case distance > 3:
			room = 200
		case distance > 1:
			room = 800
		}
		fmt.Fprintf(&out, "<step number=\"%d\" actor=%q failed=\"%t\">\n%s\n</step>\n", i+1, step.Actor, step.Failed, escape.Cut(step.Text, room))
	}
	return out.String()
}
