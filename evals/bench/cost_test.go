package bench_test

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

const (
	opus   = "anthropic/claude-opus-5-6"
	sonnet = "anthropic/claude-sonnet-5-6"
)

func modelSettings(b *testing.B, name, url string) map[string]string {
	return map[string]string{"SATURDAY_HOME": b.TempDir(), "SATURDAY_MODEL": name, "SATURDAY_MODEL_URL": url, "SATURDAY_MODEL_KEY": "test"}
}

// work puts the workload through the real command and the real SDK, under a cap too high to cut it short.
func work(b *testing.B, name string, turns int) (briefing.Briefing, []modeltest.Exchange) {
	dir := checkout(b, codeVariable)
	w, url := newWorkload(b, load(b, dir), turns)
	told := scout(b.Context(), modelSettings(b, name, url), time.Now, dir, "--topic", "correctness", "--cap", "100")
	hearings := 0
	for _, request := range w.Requests() {
		if offers(request, "rule") && len(request.Messages) == 1 {
			hearings++
		}
	}
	if pass := told.Passes[len(told.Passes)-1]; pass.Turns != turns || hearings != claims || told.Status != briefing.Briefed {
		b.Fatalf("the workload did not run as stated: %d second passes\n%s", hearings, told.Markdown())
	}
	return told, w.Exchanges()
}

func BenchmarkCache(b *testing.B) {
	_, exchanges := work(b, opus, 40)
	price, _ := model.ListPrice(opus)
	var cached, uncached money.Amount
	for _, e := range exchanges {
		if offers(e.Request, "report_finding") {
			e.Usage.Output = 0
			cached += price.Cost(e.Usage)
			uncached += price.Cost(model.Usage{Input: e.Usage.Prompt()})
		}
	}
	row("input cost of 40 turns, cached / uncached", cached.Float()/uncached.Float(), 0.2, "%s against %s", cached, uncached)
}

func BenchmarkCost(b *testing.B) {
	for _, name := range []string{opus, sonnet} {
		told, exchanges := work(b, name, 60)
		price, _ := model.ListPrice(name)
		var mapping money.Amount
		for _, e := range exchanges {
			if offers(e.Request, "describe") {
				mapping += price.Cost(e.Usage)
			}
		}
		row("dollars a scout, "+strings.TrimPrefix(name, "anthropic/"), (told.Spent - mapping).Float(), 4,
			"%d files covered; the first run also maps the repository, for %s", told.Passes[len(told.Passes)-1].Read, mapping)
	}
}

// BenchmarkQuietWeek lets every topic have its pass, then counts the calls of eight more weeks with no commit.
func BenchmarkQuietWeek(b *testing.B) {
	dir := checkout(b, codeVariable)
	file := sourceFiles(load(b, dir), 1)[0]
	var calls atomic.Int64
	server := modeltest.Serve(b, func(request model.Request) modeltest.Turn {
		switch calls.Add(1); {
		case !offers(request, "report_finding"):
			return modeltest.Turn{Text: "Nothing to add."}
		case len(request.Messages) == 1:
			return modeltest.Turn{Calls: []model.Call{read(file)}}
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
