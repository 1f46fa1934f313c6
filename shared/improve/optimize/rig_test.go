package optimize_test

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/backend/store"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/improve/optimize"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/llm/budget"
)

const (
	// marker is in the id, text and trace of every held-out and test case.
	marker = "zqsealed"
	lock   = "<!-- locked -->\nNever guess.\n<!-- /locked -->\n"
	prompt = "# Fruit\nKnow apples.\n" + lock + "# Greens\nKnow leeks.\n# Manners\nBe polite to everyone who asks about anything.\n"
	// sealedWords are eight in a row from the held-out and test cases alone.
	sealedWords = "behind the curtain nobody may read these words"
)

// quiz passes a case if the prompt names its subject. A third are about plums, which the incumbent does not know.
type quiz struct {
	funds *budget.Shared
	each  money.Amount
	// quality replaces the usual marking, and before is called ahead of each Score.
	quality func(text string, c score.Case) float64
	before  func(split score.Split) error

	mu     sync.Mutex
	scored map[score.Split][]string // the prompts that were run to the end
}

func (q *quiz) Incumbent() []harness.File { return []harness.File{{Path: "prompt.md", Text: prompt}} }

func (q *quiz) Cases() (cases []score.Case) {
	for i := range 120 {
		c := score.Case{ID: fmt.Sprint("open-", i), Split: score.Tune, Text: []string{"apples", "leeks", "plums"}[i%3]}
		if i >= 30 {
			c.ID, c.Split, c.Text = fmt.Sprint(marker, i), score.Heldout, c.Text+" "+marker+" "+sealedWords
		}
		if i >= 105 {
			c.Split = score.Test
		}
		cases = append(cases, c)
	}
	return cases
}

func (q *quiz) Score(ctx context.Context, files []harness.File, cases []score.Case, _ int) (runs []score.Run, err error) {
	if q.before != nil {
		if err := q.before(cases[0].Split); err != nil {
			return nil, err
		}
	}
	text := files[0].Text
	for _, c := range cases {
		if err := q.funds.Spend(ctx, q.each, func() (money.Amount, error) { return q.each, ctx.Err() }); err != nil {
			return nil, err
		}
		run := score.Run{Case: c.ID, Cost: float64(len(text)), Spent: q.each, Trace: []score.Step{
			{Actor: "read", Text: "<b>asked</b> about " + c.Text}, {Actor: "answer", Text: "raw answer to " + c.ID},
		}}
		if q.quality != nil {
			run.Quality = q.quality(text, c)
		} else if strings.Contains(text, strings.Fields(c.Text)[0]) {
			run.Quality = 1
		}
		runs = append(runs, run)
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.scored[cases[0].Split] = append(q.scored[cases[0].Split], text)
	return runs, nil
}

// rewrites proposes, in each slot, the parent with one passage replaced.
type rewrites [][2]string

func (rewrites) Name() string { return "rewrites" }

func (r rewrites) Propose(_ context.Context, b optimize.Brief) (optimize.Proposal, error) {
	if b.Slot > len(r) {
		return optimize.Proposal{}, optimize.ErrNoIdea
	}
	files, err := edit.Apply(b.Parent.Files, edit.Edit{Kind: edit.Replace, Path: "prompt.md", Old: r[b.Slot-1][0], Text: r[b.Slot-1][1]})
	return optimize.Proposal{Files: files, Note: "<script>idea</script>"}, err
}

type rig struct {
	optimize.Search
	quiz *quiz
}

func newRig(proposer optimize.Proposer) *rig {
	q := &quiz{scored: map[score.Split][]string{}}
	r := &rig{quiz: q, Search: optimize.Search{
		Options: optimize.Options{Goal: optimize.Quality, Rounds: 1, K: 3, Repeats: 1, TuneCases: 100},
		Suite:   "quiz", Scorer: q, Proposer: proposer, DB: record.Open(store.Memory()), Blobs: blob.Memory(),
		Allow: func(context.Context) error { return nil }, Log: func(string) {},
	}}
	r.restart(0)
	return r
}

// restart gives the rig what a new process would have: the same stores, and a full budget.
func (r *rig) restart(limit money.Amount) {
	r.Budget = budget.NewShared(limit)
	r.quiz.funds = r.Budget
}
