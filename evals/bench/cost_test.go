package bench_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/stage/readplan"
)

const (
	opus   = "anthropic/claude-opus-5-6"
	sonnet = "anthropic/claude-sonnet-5-6"
)

func modelSettings(b *testing.B, name, url string) map[string]string {
	return map[string]string{"SATURDAY_HOME": b.TempDir(), "SATURDAY_MODEL": name, "SATURDAY_MODEL_URL": url, "SATURDAY_MODEL_KEY": "test"}
}

// BenchmarkCache has one conversation read two more files in each of 40 turns.
func BenchmarkCache(b *testing.B) {
	const turns = 40
	dir := checkout(b, codeVariable)
	files, turn := sourceFiles(load(b, dir), 2*turns), 0
	server := modeltest.Serve(b, func(model.Request) modeltest.Turn {
		if turn++; turn >= turns {
			return modeltest.Turn{Calls: []model.Call{finish}}
		}
		return modeltest.Turn{Text: thinking(turnThinking), Calls: []model.Call{read(files[2*turn]), read(files[2*turn+1])}}
	})
	scout(b.Context(), modelSettings(b, opus, server.URL), time.Now, dir, "--topic", "correctness", "--cap", "100", "--path", files[0])
	price, _ := model.ListPrice(opus)
	var cached, uncached money.Amount
	for _, e := range server.Exchanges() {
		e.Usage.Output = 0
		cached += price.Cost(e.Usage)
		uncached += price.Cost(model.Usage{Input: e.Usage.Prompt()})
	}
	row("input cost of 40 turns, cached / uncached", cached.Float()/uncached.Float(), 0.2, "%s against %s", cached, uncached)
}

// work puts the workload through the real command, with a model that takes so long a call.
func work(b *testing.B, name string, parallel int, call time.Duration) briefing.Briefing {
	dir := checkout(b, codeVariable)
	w, url := newWorkload(b, load(b, dir))
	w.Script = func(request model.Request) modeltest.Turn {
		time.Sleep(call)
		return w.play(request)
	}
	env := modelSettings(b, name, url)
	env["SATURDAY_PARALLEL"] = strconv.Itoa(parallel)
	told := scout(b.Context(), env, time.Now, w.arguments(dir)...)
	if told.Coverage.Read != fileCount || len(told.Calls()) < claims || told.Status != briefing.Briefed {
		b.Fatalf("the workload did not run as stated:\n%s", told.Markdown())
	}
	return told
}

func BenchmarkCost(b *testing.B) {
	for _, name := range []string{opus, sonnet} {
		told := work(b, name, 4, 0)
		row("dollars a scout, "+strings.TrimPrefix(name, "anthropic/"), told.Spent.Float(), 3, "every line of %d files", told.Coverage.Read)
	}
}

func BenchmarkParallel(b *testing.B) {
	took := func(parallel int) time.Duration {
		began := time.Now()
		work(b, opus, parallel, time.Second)
		return time.Since(began)
	}
	timeRow("a scout with parallel 4 / parallel 1", took(4), took(1), 0.4)
}

// BenchmarkPlan compares planning a repository's slices with only loading its files.
func BenchmarkPlan(b *testing.B) {
	dir, files := checkout(b, codeVariable), 0
	timeOf := func(do func(*snapshot.Snapshot) error) func(int) time.Duration {
		return func(int) time.Duration {
			began := time.Now()
			if err := do(load(b, dir)); err != nil {
				b.Fatal(err)
			}
			return time.Since(began)
		}
	}
	ours, loading := sideBySide(3, timeOf(func(code *snapshot.Snapshot) error {
		// Vendored code is planned too, so that both sides read the same files.
		files = len(code.Entries())
		_, err := readplan.Make(b.Context(), readplan.Request{Code: code, Files: code.Entries(), SliceBytes: 48 << 10})
		return err
	}), timeOf(func(code *snapshot.Snapshot) error {
		return code.Each(b.Context(), code.Entries(), func(snapshot.Entry, string) error { return nil })
	}))
	timeRow(fmt.Sprintf("planning %d files / loading them", files), ours, loading, 2)
}

// BenchmarkQuietWeek lets every topic have its pass, then counts the calls of eight more weeks with no commit.
func BenchmarkQuietWeek(b *testing.B) {
	dir := checkout(b, codeVariable)
	files := sourceFiles(load(b, dir), fileCount)
	dir = subset(b, dir, func(_ int, path string) bool { return slices.Contains(files, path) })
	var calls atomic.Int64
	server := modeltest.Serve(b, func(request model.Request) modeltest.Turn {
		switch calls.Add(1); {
		case !offers(request, "report_finding"):
			return modeltest.Turn{Text: "Nothing to add."}
		case len(request.Messages) == 1:
			return modeltest.Turn{Calls: []model.Call{read(files[0])}}
		}
		return modeltest.Turn{Calls: []model.Call{{Name: "finish", Arguments: `{"complete": true}`}}}
	})
	env, clock := modelSettings(b, opus, server.URL), time.Now()
	weeks := func(n int) int64 {
		for range n {
			clock = clock.Add(7 * 24 * time.Hour)
			scout(b.Context(), env, func() time.Time { return clock }, dir)
		}
		return calls.Swap(0)
	}
	first := weeks(5)
	row("model calls in 8 weeks with no change", float64(weeks(8)), 0, "after %d in the 5 weeks that gave each topic its pass", first)
}
