package eval

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"slices"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/llm/agent"
)

//go:embed prompts/*.md
var prompts embed.FS

const (
	debateCap  = 2 * money.Dollar
	judgeTurns = 3
)

// debateCase is a task with no reference answer, and a function that has a harness perform it.
type debateCase struct {
	task string
	// write returns what the user would get. An error is the harness's fault, and may come with a text.
	write func(ctx context.Context, run agent.Agent, h harness.Harness) (string, error)
}

type debateScorer struct {
	models
	rubric    string
	prompts   harness.Harness
	incumbent harness.Harness
	cases     map[string]debateCase
}

// debateRun holds the model calls that one reservation of the budget pays for.
type debateRun struct {
	*debateScorer
	debateCase
	meter  meter
	budget agent.Budget
}

func (d *debateScorer) newRun(id string) *debateRun {
	return &debateRun{debateScorer: d, debateCase: d.cases[id]}
}

// response is what one harness wrote for a case.
type response struct {
	text  string
	fault error
}

func (s *debateRun) respond(ctx context.Context, h harness.Harness) response {
	text, err := s.write(ctx, agent.New(agent.Config{Model: s.meter.watch(s.worker), Budget: &s.budget, Cap: s.most}), h)
	return response{text, err}
}

func (s response) step(actor string) score.Step {
	if s.fault != nil {
		return score.Step{Actor: actor, Text: fmt.Sprintf("%s\n(%v)", s.text, s.fault), Failed: true}
	}
	return score.Step{Actor: actor, Text: s.text}
}

// run scores a candidate by its share of two debates with the incumbent. The incumbent is level with itself.
func (d *debateScorer) run(ctx context.Context, h harness.Harness, id string) (score.Run, error) {
	s := d.newRun(id)
	own := s.respond(ctx, h)
	run := score.Run{Quality: 0.5, Cost: d.cost(&s.meter, s.budget.Spent)}
	run.Trace = []score.Step{{Actor: "task", Text: s.task}, own.step("candidate")}
	if !slices.Equal(h.Files(), d.incumbent.Files()) {
		rival := s.respond(ctx, d.incumbent)
		share, trace, err := s.debateBothWays(ctx, [2]response{own, rival}, [2]string{"candidate", "incumbent"})
		run.Quality, run.Trace = share, slices.Concat(run.Trace, []score.Step{rival.step("incumbent")}, trace)
		if err != nil {
			run.Error = err.Error()
		}
	}
	run.Spent = s.budget.Spent
	return run, cmp.Or(ctx.Err(), s.meter.outage())
}

// debateBothWays debates in both orders, which cancels a judge's bias towards one position. It returns the first
// response's share of the wins.
func (s *debateRun) debateBothWays(ctx context.Context, responses [2]response, names [2]string) (float64, []score.Step, error) {
	if responses[0].text == responses[1].text {
		return 0.5, []score.Step{{Actor: "judge", Text: "Both wrote the same text."}}, nil
	}
	forth, trace, err := s.debate(ctx, responses[0].text, responses[1].text, names)
	if err != nil {
		return 0, trace, err
	}
	back, more, err := s.debate(ctx, responses[1].text, responses[0].text, [2]string{names[1], names[0]})
	if err != nil {
		return 0, append(trace, more...), err
	}
	return (forth + 1 - back) / 2, append(trace, more...), nil
}

// debate lets each side argue once, and returns the first answer's share. The models never learn whose answer is whose.
func (s *debateRun) debate(ctx context.Context, first, second string, names [2]string) (float64, []score.Step, error) {
	runner := agent.New(agent.Config{Model: s.meter.watch(s.judge), Budget: &s.budget, Cap: s.most})
	transcript := fmt.Sprintf("<rubric>\n%s\n</rubric>\n\n<task>\n%s\n</task>\n\n<first>\n%s\n</first>\n\n<second>\n%s\n</second>\n", s.rubric, s.task, first, second)
	var trace []score.Step
	for i, side := range []string{"first", "second"} {
		argument, err := agent.Ask(ctx, runner, s.prompts.Prompt("advocate"), transcript+"\nArgue for the "+side+" answer.")
		if err != nil {
			return 0, trace, fmt.Errorf("the debate broke off: %w", err)
		}
		transcript += fmt.Sprintf("\n<argument for=%q>\n%s\n</argument>\n", side, argument)
		trace = append(trace, score.Step{Actor: fmt.Sprintf("for the %s answer (%s)", side, names[i]), Text: argument})
	}
	given, err := s.decide(ctx, runner, transcript)
	if err != nil {
		return 0, trace, fmt.Errorf("the judge gave no decision: %w", err)
	}
	winner := map[string]string{"first": names[0] + " wins", "second": names[1] + " wins", "tie": "a tie"}[given.Winner]
	trace = append(trace, score.Step{Actor: "judge", Text: winner + ": " + given.Reason})
	return map[string]float64{"first": 1, "tie": 0.5}[given.Winner], trace, nil
}

type decision struct {
	Reason string `json:"reason" jsonschema:"what decided it, in two or three sentences"`
	Winner string `json:"winner" jsonschema:"first, second or tie"`
}

func (s *debateRun) decide(ctx context.Context, runner agent.Agent, transcript string) (decision, error) {
	var given decision
	tools := []agent.Tool{agent.NewTool("decide", "End the debate.", func(_ context.Context, d decision) (string, error) {
		if !slices.Contains([]string{"first", "second", "tie"}, d.Winner) {
			return "", errors.New("winner must be first, second or tie")
		}
		given = d
		return "Decided.", nil
	}).Final()}
	c := agent.Open(s.prompts.Prompt("judge"), transcript, tools, judgeTurns)
	if err := runner.Run(ctx, c, tools); err != nil || c.End == agent.Finished {
		return given, err
	}
	return given, errors.New(c.Detail)
}
