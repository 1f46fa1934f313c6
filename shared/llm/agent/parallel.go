package agent

import (
	"cmp"
	"context"
	"sync"
)

// Conversations that run at once share a budget and a checkpoint. To keep those simple, only one conversation runs
// Saturday's own code at a time: each holds a lock, and releases it only to wait for a model or a slow tool.

type group struct {
	sync.Mutex
	changed *sync.Cond
	// waiting counts the conversations that have released the lock.
	waiting int
}

type groupKey struct{}

// Job is one conversation, with whatever must happen before and after it.
type Job func(context.Context) error

// Parallel runs the jobs that next hands out, up to limit at once. While fewer are running, next is asked again
// whenever something has changed; it returns nil if it has no job for now. Parallel returns once no job is running
// and next has none. After an error it starts no more, waits for the rest, and returns that error.
func Parallel(ctx context.Context, limit int, next func() (Job, error)) (failure error) {
	if limit <= 1 {
		return oneByOne(ctx, next)
	}
	g := &group{}
	g.changed = sync.NewCond(g)
	ctx = context.WithValue(ctx, groupKey{}, g)
	g.Lock()
	defer g.Unlock()
	running := 0
	for ; ; g.changed.Wait() {
		for failure == nil && running < limit {
			var job Job
			if job, failure = next(); job == nil {
				break
			}
			running++
			go func() {
				g.Lock()
				defer g.Unlock()
				err := job(ctx)
				running, failure = running-1, cmp.Or(failure, err)
				g.changed.Broadcast()
			}()
		}
		if running == 0 {
			return failure
		}
	}
}

func oneByOne(ctx context.Context, next func() (Job, error)) error {
	for {
		job, err := next()
		if job == nil {
			return err
		}
		if err := job(ctx); err != nil {
			return err
		}
	}
}

// Unlocked runs something slow while the other conversations go on. It must touch nothing that is checkpointed.
func Unlocked(ctx context.Context, slow func()) {
	if g, ok := ctx.Value(groupKey{}).(*group); ok {
		g.waiting++
		g.Unlock()
		defer func() {
			g.Lock()
			g.waiting--
			g.changed.Broadcast()
		}()
	}
	slow()
}

// awaitOthers waits for another conversation's call to return, which frees the money reserved for it.
// It reports false at once if there is none.
func awaitOthers(ctx context.Context) bool {
	g, ok := ctx.Value(groupKey{}).(*group)
	if !ok || g.waiting == 0 {
		return false
	}
	g.changed.Wait()
	return true
}

// Breaker tells from how conversations have ended that starting another is pointless. The zero value is ready to use.
type Breaker struct {
	breaks     int
	outOfMoney bool
}

// Note records how a conversation ended.
func (b *Breaker) Note(end Ending) {
	if b.breaks++; end != Broke {
		b.breaks = 0
	}
	b.outOfMoney = b.outOfMoney || end == OutOfMoney
}

// Tripped reports whether the money is gone, or so many broke in a row that the provider is taken to be down.
func (b *Breaker) Tripped() bool {
	const maxBreaks = 2
	return b.outOfMoney || b.breaks >= maxBreaks
}
