package agent_test

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

type words struct {
	Text string `json:"text"`
}

func tools() []agent.Tool {
	return []agent.Tool{
		agent.NewTool("echo", "Echo.", func(_ context.Context, w words) (string, error) { return w.Text, nil }),
		agent.NewTool("done", "Done.", func(context.Context, struct{}) (string, error) { return "ok", nil }).Final(),
	}
}

func echo(text string) model.Call { return modeltest.Call("echo", words{text}) }

func turn(calls ...model.Call) modeltest.Turn { return modeltest.Turn{Calls: calls} }

func runner(script modeltest.Script) agent.Config {
	price := model.Price{Input: 4 * money.Dollar, Output: 20 * money.Dollar}
	return agent.Config{Model: model.Choice{Model: script, Price: price}, Budget: &agent.Budget{}, Cap: 10 * money.Dollar}
}

func run(t *testing.T, r agent.Config, maxTurns int) *agent.Conversation {
	t.Helper()
	c := agent.Open("system", "go", tools(), maxTurns)
	if err := agent.New(r).Run(t.Context(), c, tools()); err != nil {
		t.Fatal(err)
	}
	return c
}

func TestEndings(t *testing.T) {
	done := turn(model.Call{Name: "done"})
	cut := modeltest.Turn{Stop: model.CutOff, Calls: done.Calls}
	for name, c := range map[string]struct {
		turns []modeltest.Turn
		want  agent.Ending
	}{
		"after one reminder":    {[]modeltest.Turn{{Text: "hm"}, done}, agent.Finished},
		"silent twice":          {[]modeltest.Turn{{Text: "hm"}, {Text: "hm"}}, agent.Silent},
		"cut off once":          {[]modeltest.Turn{cut, done}, agent.Finished},
		"cut off twice":         {[]modeltest.Turn{cut, cut}, agent.CutOff},
		"a broken stream, once": {[]modeltest.Turn{{Break: true}, done}, agent.Finished},
		"malformed twice":       {[]modeltest.Turn{{Stop: model.Malformed}, {Stop: model.Malformed}}, agent.Broke},
		"an unknown stop":       {[]modeltest.Turn{{Stop: model.Unknown, Calls: done.Calls}}, agent.Broke},
		"a refusal":             {[]modeltest.Turn{{Stop: model.Refused}}, agent.Refused},
		"a full context":        {[]modeltest.Turn{{Stop: model.Overflow}}, agent.OutOfRoom},
		"too many turns":        {[]modeltest.Turn{turn(echo("a")), turn(echo("b")), turn(echo("c"))}, agent.OutOfTurns},
	} {
		if got := run(t, runner(modeltest.Sequence(c.turns...)), 3); got.End != c.want {
			t.Errorf("%s: ended as %s (%s), want %s", name, got.End, got.Detail, c.want)
		}
	}
}

func TestBadCallsGoBackToTheModelAndHoldOffTheEnd(t *testing.T) {
	c := run(t, runner(modeltest.Sequence(
		turn(model.Call{Name: "shell"}, model.Call{Name: "echo", Arguments: `{"txet": 1`}, echo("fine"), model.Call{Name: "done"}),
		turn(model.Call{Name: "done"}),
	)), 10)
	var failed []bool
	for _, result := range c.Messages[2].Results {
		failed = append(failed, result.Failed)
	}
	if want := []bool{true, true, false, true}; !reflect.DeepEqual(failed, want) || c.End != agent.Finished || c.Turns != 2 {
		t.Errorf("failed %v, %s after %d turns; want %v, finished after 2", failed, c.End, c.Turns, want)
	}
}

func TestOnlyACallThatMayHaveBeenBilledKeepsItsReservation(t *testing.T) {
	refused, broken := runner(modeltest.Sequence(modeltest.Turn{Status: http.StatusUnauthorized})), runner(modeltest.Sequence(modeltest.Turn{Break: true}))
	run(t, refused, 5)
	run(t, broken, 5)
	if refused.Budget.Spent != 0 || broken.Budget.Spent < 32*money.Cent {
		t.Errorf("a 401 cost %s and a broken stream %s; want nothing, and the worst case", refused.Budget.Spent, broken.Budget.Spent)
	}
}

// Whatever the sizes, a model that uses all the room it is given and misses every cache stays under the cap.
func TestSpendNeverPassesTheCap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		prompt := 0
		r := runner(func(request model.Request) modeltest.Turn {
			for _, result := range request.Messages[len(request.Messages)-1].Results {
				prompt += len(result.Text)
			}
			reply := turn(echo(strings.Repeat("x", random.IntN(20_000))))
			reply.Usage = &model.Usage{Input: prompt, Output: request.MaxTokens}
			prompt += request.MaxTokens
			return reply
		})
		r.Cap = money.Amount(random.Int64N(int64(5 * money.Dollar)))
		if c := run(t, r, 100); c.End != agent.OutOfMoney || r.Budget.Spent > r.Cap {
			t.Fatalf("ended as %s with %s spent of %s", c.End, r.Budget.Spent, r.Cap)
		}
	}
}

// stopper saves a conversation as JSON, and lets one call through each time it is made.
type stopper struct {
	conversation *agent.Conversation
	saved        []byte
	admitted     bool
}

var errStop = errors.New("stop")

func (s *stopper) Admit(context.Context) error {
	if s.admitted {
		return errStop
	}
	s.admitted = true
	return nil
}

func (s *stopper) Save(context.Context) (err error) {
	s.saved, err = json.Marshal(s.conversation)
	return err
}

func TestHistoryOnlyGrowsAcrossInterruptions(t *testing.T) {
	var sent []string
	r := runner(func(request model.Request) modeltest.Turn {
		encoded, _ := json.Marshal(request.Messages)
		if sent = append(sent, strings.TrimSuffix(string(encoded), "]")); len(sent) == 6 {
			return turn(model.Call{Name: "done"})
		}
		return turn(echo("more"))
	})
	c := agent.Open("system", "go", tools(), 6)
	for c.End == "" {
		keeper := &stopper{conversation: c}
		r.Checkpointer = keeper
		if err := agent.New(r).Run(t.Context(), c, tools()); err != nil && !errors.Is(err, errStop) {
			t.Fatal(err)
		}
		c = new(agent.Conversation)
		if err := json.Unmarshal(keeper.saved, c); err != nil {
			t.Fatal(err)
		}
	}
	for i := 1; i < len(sent); i++ {
		if !strings.HasPrefix(sent[i], sent[i-1]) {
			t.Fatalf("request %d rewrote history:\n%s\n%s", i, sent[i-1], sent[i])
		}
	}
	if warnings := strings.Count(sent[5], "turns are left"); c.End != agent.Finished || len(sent) != 6 || warnings != 1 {
		t.Errorf("%s after %d calls and %d warnings; want finished, 6, 1", c.End, len(sent), warnings)
	}
}
