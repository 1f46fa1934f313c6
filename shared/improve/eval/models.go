package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/model"
)

// Unit is what a suite counts cost in.
type Unit string

// The units. A model that is free is costed in tokens, so that a search still has something to lower.
const (
	Dollars Unit = "dollars"
	Tokens  Unit = "tokens"
	OwnUnit Unit = "the scorer's unit"
)

// models holds the two models of a suite: one does the work, and one judges it.
type models struct {
	worker, judge model.Choice
	unit          Unit
	most          money.Amount
}

// chooseModels picks the models for two stages, and sets the suite's unit, run cap and identity from them. fixed is the
// part of the harness that no candidate changes.
func (s *Suite) chooseModels(ctx context.Context, worker, judge settings.Stage, most money.Amount, fixed harness.Harness) (models, error) {
	var chosen [2]*model.Choice
	for i, stage := range []settings.Stage{worker, judge} {
		if s.options.Models == nil {
			break
		}
		var err error
		if chosen[i], err = s.options.Models(ctx, stage); err != nil {
			return models{}, err
		}
	}
	if chosen[0] == nil {
		return models{}, &config.Error{File: "--model", Message: fmt.Sprintf("a %s suite needs a model; name one with --model or SATURDAY_MODEL", s.Kind)}
	}
	c := models{worker: *chosen[0], judge: *cmp.Or(chosen[1], chosen[0]), unit: Dollars, most: cmp.Or(s.options.RunCap, most)}
	if free := (model.Price{}); c.worker.Price == free {
		if c.unit = Tokens; c.judge.Price == free {
			c.most = 0
		}
	}
	s.RunCap, s.Unit = c.most, c.unit
	s.identity = digest(string(s.Kind), revision(), describe(c.worker), describe(c.judge), c.most.String(), digestFiles(fixed.Files()))
	return c, nil
}

func describe(c model.Choice) string { return fmt.Sprint(c.Name, " ", c.Effort, " ", c.Price) }

// revision tells one build of Saturday from another, whose tools and checks may differ.
func revision() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return ""
}

// meter counts the tokens of one run and notes provider failures. A run makes its calls one at a time.
type meter struct {
	tokens int
	// fault is a provider failure that no retry recovered from.
	fault error
}

type metered struct {
	model.Model
	meter *meter
	// retrying is set after a call that broke half way, which the agent tries once more.
	retrying bool
}

func (m *meter) watch(choice model.Choice) model.Choice {
	choice.Model = &metered{Model: choice.Model, meter: m}
	return choice
}

func (m *metered) Reply(ctx context.Context, request model.Request) (model.Reply, error) {
	reply, err := m.Model.Reply(ctx, request)
	m.meter.tokens += reply.Usage.Prompt() + reply.Usage.Output
	failure, broke := errors.AsType[*model.Error](err)
	if m.retrying = broke && failure.Billed && !m.retrying; broke && !m.retrying {
		m.meter.fault = err
	}
	return reply, err
}

// outage returns an error if the provider failed during the run. Such a run says nothing about the harness, and is not
// scored.
func (m *meter) outage() error {
	if m.fault == nil {
		return nil
	}
	return fmt.Errorf("the model's provider failed, which says nothing of the harness: %w", m.fault)
}

func (c models) cost(m *meter, spent money.Amount) float64 {
	if c.unit == Tokens {
		return float64(m.tokens)
	}
	return spent.Float()
}

// steps turns a conversation into a trace. The system prompt is left out: whoever reads a trace has the harness.
func steps(stage string, c *agent.Conversation) []score.Step {
	if c == nil {
		return nil
	}
	var trace []score.Step
	var calls []model.Call
	for _, m := range c.History() {
		for _, result := range m.Results {
			tool := "tool"
			if i := slices.IndexFunc(calls, func(c model.Call) bool { return c.ID == result.CallID }); i >= 0 {
				tool, calls = calls[i].Name, slices.Delete(calls, i, i+1)
			}
			trace = append(trace, score.Step{Actor: tool, Text: result.Text, Failed: result.Failed})
		}
		actor, said := "saturday", []string{m.Text}
		if m.Role == model.Assistant {
			actor, calls = stage, slices.Clone(m.Calls)
		}
		for _, call := range m.Calls {
			said = append(said, call.Name+" "+call.Arguments)
		}
		if text := strings.TrimSpace(strings.Join(said, "\n")); text != "" {
			trace = append(trace, score.Step{Actor: actor, Text: text})
		}
	}
	if c.End != agent.Finished {
		trace = append(trace, score.Step{Actor: stage, Text: "It did not finish: " + c.Detail, Failed: true})
	}
	return trace
}

// oneAtATime makes a scoreFunc for a suite whose batch is 1.
func oneAtATime(run func(ctx context.Context, h harness.Harness, id string) (score.Run, error)) scoreFunc {
	return func(ctx context.Context, h harness.Harness, attempts []*attempt) ([]score.Run, error) {
		made, err := run(ctx, h, attempts[0].id)
		return []score.Run{made}, err
	}
}

func boolScore(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}

// Priced supplies placeholder models for a suite that is opened but not run. They have the prices of those that the
// settings name, and calling one fails.
func Priced(s settings.Settings) flow.Models {
	return func(_ context.Context, stage settings.Stage) (*model.Choice, error) {
		price, _ := s.Price(s.For(stage).Model)
		return &model.Choice{Model: none{}, Price: price}, nil
	}
}

type none struct{}

func (none) Reply(context.Context, model.Request) (model.Reply, error) {
	return model.Reply{}, &model.Error{Message: "no model is named"}
}
