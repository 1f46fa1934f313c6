package claudecode_test

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/claudecode"
	"github.com/saturday/saturday/shared/llm/model/claudecode/claudecodetest"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

const (
	modelID   = "claude-opus-5-6"
	modelName = "claude-code/" + modelID
)

// rig is one conversation through the program, with a tool that reads and one that finishes.
type rig struct {
	*claudecodetest.Installation
	*agent.Conversation
	t      *testing.T
	config agent.Config
	tools  []agent.Tool
	reads  []string
	// refusal is what Admit answers, once a file has been read.
	refusal error
}

type pathArgument struct {
	Path string `json:"path"`
}

func read(path string) model.Call { return modeltest.Call("read", pathArgument{path}) }

func finish() model.Call { return model.Call{Name: "finish", Arguments: "{}"} }

func calls(all ...model.Call) modeltest.Turn { return modeltest.Turn{Calls: all} }

func content(path string) string {
	if strings.HasPrefix(path, "large") {
		return strings.Repeat("1\ta line of "+path+" é\n", 7_000) + "its last line"
	}
	return "  the text of " + path + "\n"
}

func newRig(t *testing.T, script modeltest.Script) *rig {
	r := &rig{Installation: claudecodetest.Install(t, script), t: t}
	program, _ := claudecode.Find(os.Getenv)
	if program.Path != r.Path {
		t.Fatalf("found %q, not the pinned program", program.Path)
	}
	price, _ := model.ListPrice(modelName)
	choice := model.Choice{Model: claudecode.New(program, modelID), Effort: "high", Price: price}
	r.config = agent.Config{Model: choice, Budget: &agent.Budget{}, Cap: 10 * money.Dollar, Checkpointer: r}
	r.tools = []agent.Tool{
		agent.NewReadingTool("read", "Reads a file.", r.read),
		agent.NewTool("finish", "Ends the work.", func(context.Context, struct{}) (string, error) { return "", nil }).Final(),
	}
	r.Conversation = agent.Open("You audit code.", "/cost", r.tools, 20)
	return r
}

func (r *rig) read(_ context.Context, a pathArgument) (agent.Output, error) {
	switch r.reads = append(r.reads, a.Path); a.Path {
	case "missing":
		return agent.Output{}, errors.New("no such file")
	case "interrupt":
		return agent.Output{}, agent.Interrupt(errors.New("the owner is asked"))
	}
	return agent.Output{Text: content(a.Path), Shown: []coverage.Read{{Path: a.Path}}}, nil
}

func (r *rig) Admit(context.Context) error {
	if len(r.reads) == 0 {
		return nil
	}
	return r.refusal
}

func (r *rig) Save(context.Context) error { return nil }

// run runs the conversation, and checks that no process or folder outlives it.
func (r *rig) run() error {
	err := agent.New(r.config).Run(r.t.Context(), r.Conversation, r.tools)
	if left, _ := filepath.Glob(filepath.Join(os.TempDir(), "saturday-claude-*")); len(left) > 0 || running() > 0 {
		r.t.Errorf("left behind: %v and %d processes", left, running())
	}
	return err
}

// running counts the copies of the program. An isolated test sees only its own processes.
func running() (n int) {
	links, _ := filepath.Glob("/proc/[0-9]*/exe")
	for _, link := range links {
		if path, _ := os.Readlink(link); filepath.Base(path) == "claude" {
			n++
		}
	}
	return n
}

func (r *rig) expect(err error, ending agent.Ending, detail string, requests int) {
	r.t.Helper()
	if sent := len(r.Captured()); err != nil || r.End != ending || !strings.Contains(r.Detail, detail) || (requests >= 0 && sent != requests) {
		r.t.Fatalf("ended %q (%s) after %d requests, with %v; want %q (%s) after %d", r.End, r.Detail, sent, err, ending, detail, requests)
	}
}

func (r *rig) lastRequest() string { return r.Captured()[len(r.Captured())-1].Body }

// deadToolServer is for Wrap. It gives the program an address at which nothing listens in the test's network.
const deadToolServer = `sed -i "s|http://[0-9.:]*|http://127.0.0.1:1|" mcp.json`

// anyNumber is for expect, where the program may have sent a request before it was stopped.
const anyNumber = -1

func TestOneProcessHoldsAWholeConversation(t *testing.T) {
	if !claudecodetest.Isolated(t) {
		return
	}
	usage := &model.Usage{Input: 1000, CacheRead: 5000, CacheWriteHour: 200, Output: 300}
	turns := []modeltest.Turn{
		calls(read("a"), read("large-1"), read("large-2")),
		calls(read("missing"), model.Call{Name: "Bash", Arguments: `{"command":"true"}`}, finish()),
		{Text: "I think that I am done."},
		calls(read("unseen"), finish()),
	}
	var last model.Request
	r := newRig(t, func(request model.Request) modeltest.Turn {
		turn := turns[len(request.Messages)/2]
		last, turn.Usage = request, usage
		return turn
	})
	r.MaxTurns = 4
	r.expect(r.run(), agent.Finished, "", 4)

	first, second := last.Messages[2].Results, last.Messages[4].Results
	if !strings.Contains(first[1].Text, content("large-1")) || !first[2].Failed {
		t.Errorf("one large result should arrive whole, and the second be held back; got %d and %d bytes", len(first[1].Text), len(first[2].Text))
	}
	if !strings.Contains(first[2].Text, "turns are left") {
		t.Errorf("the warning of the cap did not arrive: %s", first[2].Text)
	}
	if slices.ContainsFunc(second, func(r model.Result) bool { return !r.Failed }) || !strings.Contains(second[2].Text, "another call in this turn failed") {
		t.Errorf("each call of the second turn should fail: %+v", second)
	}
	if !strings.Contains(last.Messages[6].Text, "Only tool calls are read") || last.Effort != "high" || last.MaxTokens != 16_000 {
		t.Errorf("the last request has effort %q, room for %d tokens, and ends %+v", last.Effort, last.MaxTokens, last.Messages[6])
	}
	if len(r.Shown) != 2 || r.Sending[0].Path != "unseen" {
		t.Errorf("shown %v, not yet sent %v", r.Shown, r.Sending)
	}
	if want := 4 * r.config.Model.Price.Cost(*usage); r.config.Budget.Spent != want || want == 0 {
		t.Errorf("spent %v, want %v", r.config.Budget.Spent, want)
	}
}

func TestAStoppedConversationSendsNothingMoreAndResumes(t *testing.T) {
	if !claudecodetest.Isolated(t) {
		return
	}
	r := newRig(t, modeltest.Sequence(calls(read("a")), calls(read("interrupt")), calls(finish())))
	r.refusal = errors.New("switched off")
	if err := r.run(); !errors.Is(err, r.refusal) || len(r.Captured()) != 1 || len(r.Shown) > 0 {
		t.Fatalf("got %v after %d requests, with %v shown", err, len(r.Captured()), r.Shown)
	}
	r.refusal = nil
	if err := r.run(); !errors.Is(err, agent.ErrInterrupted) || len(r.Captured()) != 2 {
		t.Fatalf("got %v after %d requests", err, len(r.Captured()))
	}
	r.expect(r.run(), agent.Finished, "", 3)
	if sent := r.lastRequest(); !strings.Contains(sent, "the text of a") || !strings.Contains(sent, "the owner is asked") || len(r.reads) != 2 {
		t.Errorf("after the reads %v, the resumed request is %s", r.reads, sent)
	}
}

func TestHowAConversationEnds(t *testing.T) {
	dear := modeltest.Turn{Calls: []model.Call{read("a")}, Usage: &model.Usage{Output: 300_000}}
	for name, c := range map[string]struct {
		turn           modeltest.Turn
		wrap           string
		ending         agent.Ending
		detail         string
		requests, read int
	}{
		"turns":      {turn: calls(read("a")), ending: agent.OutOfTurns, requests: 2, read: 2},
		"dollars":    {turn: dear, ending: agent.OutOfMoney, requests: 1, read: 1},
		"401":        {turn: modeltest.Turn{Status: http.StatusUnauthorized}, ending: agent.Broke, detail: "claude auth login", requests: anyNumber},
		"signed-out": {wrap: `rm "$HOME/.claude/.credentials.json"`, ending: agent.Broke, detail: "claude auth login"},
		"plain-429":  {turn: modeltest.Turn{Status: http.StatusTooManyRequests}, ending: agent.Broke, detail: "429", requests: anyNumber},
		"cut-off":    {turn: modeltest.Turn{Calls: []model.Call{read("a"), read("b")}, Stop: model.CutOff}, ending: agent.CutOff, requests: anyNumber},
		"too-old":    {wrap: `set -- "$@" --not-a-flag`, ending: agent.Broke, detail: "unknown option"},
		"extra-tool": {turn: calls(read("a")), wrap: `set -- "$@" --tools Read`, ending: agent.Broke, detail: "will not use it: Read", requests: anyNumber},
		"dead-tool-server": {
			turn: modeltest.Turn{Text: "All is well."}, wrap: deadToolServer,
			ending: agent.Broke, detail: "could not reach Saturday's tools", requests: anyNumber,
		},
		"wrong-token": {
			turn: calls(read("a")), wrap: `sed -i "s|Bearer |Bearer x|" mcp.json`,
			ending: agent.Broke, detail: "could not reach Saturday's tools", requests: anyNumber,
		},
	} {
		t.Run(name, func(t *testing.T) {
			if !claudecodetest.Isolated(t) {
				return
			}
			r := newRig(t, func(model.Request) modeltest.Turn { return c.turn })
			r.Wrap(t, c.wrap)
			r.MaxTurns = 2
			if r.expect(r.run(), c.ending, c.detail, c.requests); len(r.reads) != c.read {
				t.Errorf("read %v, want %d files", r.reads, c.read)
			}
		})
	}
}

func TestAUsageLimitIsAWaitAndNeverOverage(t *testing.T) {
	for name, status := range map[string]int{"refused": http.StatusTooManyRequests, "overage": 0} {
		t.Run(name, func(t *testing.T) {
			if !claudecodetest.Isolated(t) {
				return
			}
			r := newRig(t, func(model.Request) modeltest.Turn {
				return modeltest.Turn{Status: status, RetryAfter: 3 * time.Hour, Calls: []model.Call{read("a")}}
			})
			most := 1
			if status == 0 {
				most = 2 // on a busy machine, the report of overage can lose a race with the next request
			}
			for range 2 { // the second time, the limit is known without a request
				err := r.run()
				until, _ := model.UsageLimit(err)
				if time.Until(until).Round(time.Hour) != 3*time.Hour || r.End != "" || len(r.Captured()) > most {
					t.Fatalf("got %v after %d requests; ended %q", cmp.Or(err, errors.New(r.Detail)), len(r.Captured()), r.End)
				}
				most = len(r.Captured())
			}
			if spent := r.config.Budget.Spent; (spent > 0) != (status == 0) {
				t.Errorf("spent %v", spent)
			}
		})
	}
}
