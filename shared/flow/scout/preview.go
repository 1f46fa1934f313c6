package scout

import (
	"cmp"
	"context"
	"slices"

	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// Preview is what a run would read, and about what that would cost.
type Preview struct {
	Repo   string `json:"repo"`
	Commit string `json:"commit"`
	// Slices are in the order of reading.
	Slices []PlannedSlice `json:"slices"`
	// Unreadable counts the files that no model would be shown.
	Unreadable int `json:"unreadable"`
	// Low and High bracket the cost of all the slices and their second pass. One run spends at most Cap.
	Low  money.Amount `json:"low"`
	High money.Amount `json:"high"`
	Cap  money.Amount `json:"cap"`
	// Runs is about how many runs the slices take under that cap.
	Runs int `json:"runs"`
}

// PlannedSlice is one slice of a Preview.
type PlannedSlice struct {
	Topic string   `json:"topic"`
	Files []string `json:"files"`
	Bytes int      `json:"bytes"`
}

// Preview plans an order's run on a commit. It calls no model, reads no outside source and stores nothing.
func (s Scout) Preview(ctx context.Context, order flow.Order, code *snapshot.Snapshot, reader model.Choice) (Preview, error) {
	repo, err := record.Find[record.Repo](ctx, s.DB, record.Tag(order.Repo))
	if err != nil {
		return Preview{}, err
	}
	repo = cmp.Or(repo, &record.Repo{ID: order.Repo})
	repo.Dir, s.Progress = order.Dir, nil
	run := &record.Run{Repo: order.Repo, Asked: order.Topic, Again: order.Again, Aim: order.Aim, Commit: code.Commit()}
	q, err := s.newResearchRun(ctx, &runState{lease: &lease{Env: s.Env, run: run}, Checkpoint: &Checkpoint{}}, repo, code)
	if err != nil {
		return Preview{}, err
	}
	defer q.close()
	wanted, err := q.wanted()
	if err != nil {
		return Preview{}, err
	}
	wanted = slices.DeleteFunc(wanted, func(t topic.Topic) bool { return t.Digest })
	for i := range wanted {
		wanted[i].Sources = nil
	}
	if err := q.choose(ctx, wanted, sliceBytes(reader, q.caps.Scout)); err != nil {
		return Preview{}, err
	}
	return q.preview(ctx, reader.Price)
}

func (q *researchRun) preview(ctx context.Context, price model.Price) (Preview, error) {
	v := Preview{Repo: q.repo.ID, Commit: q.run.Commit, Slices: []PlannedSlice{}, Cap: q.caps.Scout}
	var sessions []int // the size of each
	for _, p := range q.Passes {
		f, err := q.filesOf(ctx, q.RepoContext, q.repo, p, q.before(ctx, q.run.Aim.Base))
		if err != nil {
			return Preview{}, err
		}
		v.Unreadable += len(f.leftOut) + len(p.Unreadable)
		for _, slice := range q.plans[p] {
			v.Slices, sessions = append(v.Slices, PlannedSlice{p.Topic, slice.Paths(), slice.Bytes()}), append(sessions, slice.Bytes())
		}
		if p.Base == "" && p.Waiting > 1 {
			sessions = append(sessions, overviewBytes)
		}
	}
	var reading money.Amount
	for _, bytes := range sessions {
		v.Low += light.session(price, bytes)
		v.High += heavy.session(price, bytes) + heavy.review(price)*money.Amount(heavy.claims)
		reading += usual.session(price, bytes)
	}
	share := max(v.Cap.Percent(researchShare), 1)
	if v.Runs = int((reading + share - 1) / share); reading == 0 {
		v.Runs = (len(v.Slices) + maxFreeSessions - 1) / maxFreeSessions
	}
	return v, nil
}
