package agent_test

import (
	"context"
	"errors"
	"sync"
	"testing"

	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

// converse runs so many one-turn conversations, four at a time, and counts how each ended.
func converse(t *testing.T, config agent.Config, count int) (map[agent.Ending]int, error) {
	endings := map[agent.Ending]int{}
	err := agent.Parallel(t.Context(), 4, func() (agent.Job, error) {
		if count--; count < 0 {
			return nil, nil
		}
		return func(ctx context.Context) error {
			c := agent.Open("system", "go", nil, 1)
			err := agent.New(config).Run(ctx, c, nil)
			endings[c.End]++
			return err
		}, nil
	})
	return endings, err
}

func TestCallsOverlap(t *testing.T) {
	var arrived sync.WaitGroup
	arrived.Add(4)
	script := modeltest.Script(func(model.Request) modeltest.Turn {
		arrived.Done()
		arrived.Wait() // no call returns until all four are in flight
		return modeltest.Turn{Text: "Done."}
	})
	if endings, err := converse(t, agent.Config{Model: model.Choice{Model: script}, Budget: &agent.Budget{}}, 4); err != nil || endings[agent.Finished] != 4 {
		t.Errorf("%v, %v", endings, err)
	}
}

func TestConversationsShareOneCap(t *testing.T) {
	// A call reserves $0.32, so the cap has room for three at once. The others must wait for what those give back.
	for output, finished := range map[int]int{500: 20, 16_000: 3} {
		script := modeltest.Script(func(model.Request) modeltest.Turn {
			return modeltest.Turn{Text: "Done.", Usage: &model.Usage{Output: output}}
		})
		config := agent.Config{Model: model.Choice{Model: script, Price: model.Price{Output: 20 * money.Dollar}}, Budget: &agent.Budget{}, Cap: money.Dollar}
		endings, err := converse(t, config, 20)
		if err != nil || endings[agent.Finished] != finished || endings[agent.OutOfMoney] != 20-finished || config.Budget.Spent > config.Cap {
			t.Errorf("with %d tokens a reply: %v, %s spent, %v", output, endings, config.Budget.Spent, err)
		}
	}
}

func TestAnErrorStartsNoMoreJobs(t *testing.T) {
	started, failure := 0, errors.New("switched off")
	err := agent.Parallel(t.Context(), 2, func() (agent.Job, error) {
		started++
		return func(context.Context) error { return failure }, nil
	})
	if !errors.Is(err, failure) || started != 2 {
		t.Errorf("%d jobs started; %v", started, err)
	}
}
