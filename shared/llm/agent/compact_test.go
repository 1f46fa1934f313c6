package agent_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

func TestALongConversationIsFoldedAndLosesNoResult(t *testing.T) {
	var requests []model.Request
	r := runner(func(request model.Request) modeltest.Turn {
		if requests = append(requests, request); len(requests) == 30 {
			return turn(model.Call{Name: "done"})
		}
		reply := turn(echo(fmt.Sprintf("result %d. %s", len(requests), strings.Repeat("x", 4000))))
		if strings.Contains(request.Messages[len(request.Messages)-1].Text, "replaced by a fresh one") {
			reply.Text = "I suspect the cache."
		}
		return reply
	})
	c := agent.Open("system", "the task", tools(), 30)
	c.CompactAt = 15_000
	if err := agent.New(r).Run(t.Context(), c, tools()); err != nil || c.End != agent.Finished || c.Turns != 30 {
		t.Fatalf("%v, %s, %d turns", err, c.End, c.Turns)
	}
	folds := 0
	for i, request := range requests[1:] {
		last := request.Messages[len(request.Messages)-1]
		if !strings.Contains(fmt.Sprint(last), fmt.Sprintf("result %d. %s", i+1, strings.Repeat("x", 4000))) {
			t.Errorf("request %d lacks the result of the turn before", i+2)
		}
		if len(request.Messages) == 1 {
			folds++
			for _, want := range []string{"the task", "I suspect the cache.", `echo {"text":"result 1.`} {
				if strings.Count(last.Text, want) != 1 {
					t.Errorf("fold %d should hold %q once", folds, want)
				}
			}
		}
	}
	if folds != 2 {
		t.Errorf("%d folds, want 2", folds)
	}
}

func TestAFullContextIsFoldedOnce(t *testing.T) {
	full := modeltest.Turn{Stop: model.Overflow}
	for want, last := range map[agent.Ending]modeltest.Turn{agent.Finished: turn(model.Call{Name: "done"}), agent.OutOfRoom: full} {
		c := agent.Open("system", "go", tools(), 10)
		c.CompactAt = 1_000_000
		err := agent.New(runner(modeltest.Sequence(turn(echo("a")), turn(echo("b")), full, last))).Run(t.Context(), c, tools())
		if err != nil || c.End != want {
			t.Errorf("ended as %s, %v; want %s", c.End, err, want)
		}
	}
}

func TestABusyProviderIsWaitedForOnlySoOften(t *testing.T) {
	r := runner(func(model.Request) modeltest.Turn { return modeltest.Turn{Status: http.StatusTooManyRequests} })
	r.MaxBusyRetries = 2
	c, waits := agent.Open("system", "go", tools(), 10), 0
	for errors.Is(agent.New(r).Run(t.Context(), c, tools()), agent.ErrBusy) {
		waits++
	}
	if waits != 2 || c.End != agent.Broke || r.Budget.Spent != 0 {
		t.Errorf("%d waits, ended as %s, spent %s; want 2, broke, nothing", waits, c.End, r.Budget.Spent)
	}
}
