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
	var notes []string
	r := runner(func(request model.Request) modeltest.Turn {
		if requests = append(requests, request); len(requests) == 30 {
			return turn(model.Call{Name: "done"})
		}
		reply := turn(echo(fmt.Sprintf("result %d. %s", len(requests), strings.Repeat("x", 4000))))
		if strings.Contains(request.Messages[len(request.Messages)-1].Text, "replaced by a fresh one") {
			reply.Calls = append(reply.Calls, modeltest.Call("note", words{fmt.Sprintf("%s Suspect %d.", strings.Repeat("Learnt. ", 30), len(requests))}))
			notes = append(notes, fmt.Sprintf("Suspect %d.", len(requests)))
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
			for _, want := range append([]string{"the task", `echo {"text":"result 1.`}, notes[:folds]...) {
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
	r := runner(func(model.Request) modeltest.Turn { return modeltest.Turn{Status: http.StatusServiceUnavailable} })
	r.MaxBusyRetries = 2
	c, waits := agent.Open("system", "go", tools(), 10), 0
	for errors.Is(agent.New(r).Run(t.Context(), c, tools()), agent.ErrBusy) {
		waits++
	}
	if waits != 2 || c.End != agent.Broke || r.Budget.Spent != 0 {
		t.Errorf("%d waits, ended as %s, spent %s; want 2, broke, nothing", waits, c.End, r.Budget.Spent)
	}
}

func TestAConversationStaysInsideTheStatedContext(t *testing.T) {
	const size = 16_000
	turns := 0
	r := runner(func(request model.Request) modeltest.Turn {
		if prompt := len(fmt.Sprint(request.Messages)) / 4; prompt+request.MaxTokens > size {
			t.Errorf("a prompt of %d tokens asks for %d more", prompt, request.MaxTokens)
		}
		if turns++; turns == 20 {
			return turn(model.Call{Name: "done"})
		}
		return turn(echo(strings.Repeat("x", 2000)))
	})
	r.Model.ContextSize = size
	for opening, want := range map[string]agent.Ending{"go": agent.Finished, strings.Repeat("word ", 2*size): agent.OutOfRoom} {
		c := agent.Open("system", opening, tools(), 30)
		c.CompactAt = 85_000
		if err := agent.New(r).Run(t.Context(), c, tools()); err != nil || c.End != want {
			t.Errorf("ended as %s, %v; want %s", c.End, err, want)
		}
	}
}

func TestTheHighestEffortsGetMoreRoom(t *testing.T) {
	for effort, want := range map[string]string{"high": "[16000 32000]", "max": "[64000 128000]"} {
		var rooms []int
		r := runner(func(request model.Request) modeltest.Turn {
			rooms = append(rooms, request.MaxTokens)
			return modeltest.Turn{Stop: model.CutOff}
		})
		r.Model.Effort = effort
		if run(t, r, 3); fmt.Sprint(rooms) != want {
			t.Errorf("%s: rooms = %v", effort, rooms)
		}
	}
}
