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
	fileCount       = 118
	filesPerSearch  = 6
	overviewTurns   = 3
	smallest        = 2 << 10
	largest         = 24 << 10
	claims          = 7
	hearingTurns    = 3
	fileThinking    = 250 // tokens
	turnThinking    = 500
	hearingThinking = 800
	turnTime        = 20 * time.Second
	// Every stallEvery turns, one takes so long that the prompt cache expires.
	stallEvery = 25
	stallTime  = 6 * time.Minute
)

// workload plays a model that does a fixed amount of work, on a clock of its own.
type workload struct {
	*modeltest.Handler
	code  *snapshot.Snapshot
	files []string

	mu                    sync.Mutex
	calls, seen, reported int
	clock                 time.Time
}

func newWorkload(b *testing.B, code *snapshot.Snapshot) (w *workload, url string) {
	w = &workload{code: code, files: sourceFiles(code, fileCount+2)[:fileCount], clock: time.Now()}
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
		if w.calls++; w.calls%stallEvery == 0 {
			w.clock = w.clock.Add(stallTime)
		}
		return w.research(request)
	case offers(request, "rule"):
		return modeltest.Turn{Text: thinking(hearingThinking), Calls: w.hear(len(request.Messages) / 2)}
	}
	return modeltest.Turn{Text: thinking(turnThinking)}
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

var (
	shownFile = regexp.MustCompile(`(?m)^<file path="(.*)" lines=`)
	finish    = model.Call{Name: "finish", Arguments: `{"complete": true}`}
)

// research thinks about each file of a slice, searches and reports, and finishes in the next turn.
// Across the slices it reads two files a turn.
func (w *workload) research(request model.Request) modeltest.Turn {
	shown, turn := shownFile.FindAllStringSubmatch(request.Messages[0].Text, -1), len(request.Messages)/2
	var calls []model.Call
	switch {
	case len(shown) == 0 && turn < overviewTurns-1:
		return modeltest.Turn{Text: thinking(turnThinking), Calls: []model.Call{read(w.files[2*turn]), read(w.files[2*turn+1])}}
	case len(shown) == 0 || turn > 0:
		return modeltest.Turn{Calls: []model.Call{finish}}
	}
	for _, match := range shown {
		if w.seen++; w.seen%filesPerSearch == 0 {
			calls = append(calls, modeltest.Call("search", query{Pattern: "Delete", In: path.Dir(match[1])}))
		}
		if w.seen%(fileCount/claims) == 0 && w.reported < claims {
			calls, w.reported = append(calls, w.report(match[1], w.reported)), w.reported+1
		}
	}
	if len(calls) == 0 {
		calls = append(calls, finish)
	}
	return modeltest.Turn{Text: thinking(fileThinking * len(shown)), Calls: calls}
}

// arguments aims a scout at the workload's files, under a cap too high to cut it short.
func (w *workload) arguments(dir string) []string {
	args := []string{dir, "--topic", "correctness", "--cap", "100"}
	for _, file := range w.files {
		args = append(args, "--path", file)
	}
	return args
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

func (w *workload) hear(turn int) []model.Call {
	if turn == hearingTurns-1 {
		return []model.Call{{Name: "rule", Arguments: `{"verdict": "confirmed", "reason": "Nothing guards it."}`}}
	}
	w.seen++
	return []model.Call{read(w.files[w.seen%len(w.files)])}
}
