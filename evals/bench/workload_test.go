package bench_test

import (
	"cmp"
	"context"
	"fmt"
	"net/http/httptest"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// The fixed workload of docs/figures/cost.md.
const (
	filesPerTurn     = 2
	smallest         = 2 << 10
	largest          = 24 << 10
	claims           = 7
	hearingTurns     = 3
	researchThinking = 500 // tokens a turn
	hearingThinking  = 800
	turnTime         = 20 * time.Second
	// Every stallEvery turns, one takes so long that the prompt cache expires.
	stallEvery = 25
	stallTime  = 6 * time.Minute
)

// workload plays a model that does a fixed amount of work, on a clock of its own.
type workload struct {
	*modeltest.Handler
	code  *snapshot.Snapshot
	files []string
	turns int

	mu    sync.Mutex
	turn  int
	clock time.Time
}

func newWorkload(b *testing.B, code *snapshot.Snapshot, turns int) (w *workload, url string) {
	w = &workload{code: code, files: sourceFiles(code, turns*filesPerTurn), turns: turns, clock: time.Now()}
	w.Handler = &modeltest.Handler{Script: w.play, Now: w.now}
	server := httptest.NewServer(w.Handler)
	b.Cleanup(server.Close)
	return w, server.URL
}

// sourceFiles spreads a choice evenly over the repository's own files of its commonest source type.
func sourceFiles(code *snapshot.Snapshot, count int) []string {
	byType := map[string][]string{}
	var commonest []string
	scope, _ := coverage.ScopeOf(code, topic.Topic{}, nil)
	for _, e := range scope {
		if kind := path.Ext(e.Path); e.Size >= smallest && e.Size <= largest && !strings.Contains(e.Path, "test") {
			if byType[kind] = append(byType[kind], e.Path); len(byType[kind]) > len(commonest) {
				commonest = byType[kind]
			}
		}
	}
	files := make([]string, count)
	for i := range files {
		files[i] = commonest[i*len(commonest)/count]
	}
	return files
}

func (w *workload) now() time.Time {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.clock
}

func (w *workload) play(request model.Request) modeltest.Turn {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.clock = w.clock.Add(turnTime)
	switch {
	case offers(request, "report_finding"):
		if w.turn++; w.turn%stallEvery == 0 {
			w.clock = w.clock.Add(stallTime)
		}
		return modeltest.Turn{Text: thinking(researchThinking), Calls: w.research(w.turn)}
	case offers(request, "describe"):
		return modeltest.Turn{Text: thinking(researchThinking), Calls: describe(request.Messages[0].Text)}
	case offers(request, "rule"):
		return modeltest.Turn{Text: thinking(hearingThinking), Calls: w.hear(len(request.Messages) / 2)}
	}
	return modeltest.Turn{Text: thinking(researchThinking)}
}

func offers(request model.Request, tool string) bool {
	return slices.ContainsFunc(request.Tools, func(t model.Tool) bool { return t.Name == tool })
}

// thinking is billed as output, and stays in the history, as a real model's is and does.
func thinking(tokens int) string { return strings.Repeat("hmm ", tokens) }

func read(file string) model.Call {
	return modeltest.Call("read", struct {
		Path string `json:"path"`
	}{file})
}

func (w *workload) research(turn int) []model.Call {
	if turn == w.turns {
		return []model.Call{{Name: "finish", Arguments: `{"complete": true}`}}
	}
	files := w.files[(turn-1)*filesPerTurn : turn*filesPerTurn]
	var calls []model.Call
	for _, file := range files {
		calls = append(calls, read(file))
	}
	if turn%3 == 0 {
		calls = append(calls, modeltest.Call("search", query{Pattern: "Delete", In: path.Dir(files[0])}))
	}
	if every := w.turns / (claims + 1); turn%every == 0 && turn/every <= claims {
		calls = append(calls, w.report(files[0], turn/every-1))
	}
	return calls
}

func (w *workload) report(file string, n int) model.Call {
	faults := [claims]string{
		"ignores an error, so a failed update looks like success", "dereferences a nil pointer and panics", "leaks a lock on an early return",
		"reads only the first page of results", "retries without a limit", "logs a password", "compares identifiers with the wrong case",
	}
	lines := strings.Split(must(w.code.Text(context.Background(), file)), "\n")
	quote := slices.MaxFunc(lines, func(a, b string) int { return cmp.Compare(len(a)%200, len(b)%200) })
	return modeltest.Call("report_finding", struct {
		Title    string             `json:"title"`
		Body     string             `json:"body"`
		Fix      string             `json:"fix"`
		Severity finding.Severity   `json:"severity"`
		Evidence []finding.Evidence `json:"evidence"`
	}{
		"The code " + faults[n], fmt.Sprintf("This is wrong: it %s.", faults[n]), "Mend it.", finding.Medium,
		[]finding.Evidence{{Path: file, Quote: quote}},
	})
}

// describe maps the areas that it is shown, in as many words as a model would use.
func describe(opening string) []model.Call {
	type area struct {
		Folder    string   `json:"folder"`
		Summary   string   `json:"summary"`
		Questions []string `json:"questions"`
	}
	var areas []area
	for _, match := range regexp.MustCompile(`<area folder="(.*)">`).FindAllStringSubmatch(opening, -1) {
		areas = append(areas, area{match[1], strings.Repeat("word ", 40), slices.Repeat([]string{strings.Repeat("word ", 12)}, 3)})
	}
	return []model.Call{modeltest.Call("describe", struct {
		Areas []area `json:"areas"`
	}{areas})}
}

func (w *workload) hear(turn int) []model.Call {
	if turn == hearingTurns-1 {
		return []model.Call{{Name: "rule", Arguments: `{"verdict": "confirmed", "reason": "Nothing guards it."}`}}
	}
	w.turn++
	return []model.Call{read(w.files[w.turn%len(w.files)])}
}
