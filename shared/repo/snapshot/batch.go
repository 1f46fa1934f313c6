package snapshot

import (
	"context"
	"runtime"
	"sync"
)

// A batch is large enough to pay for a round trip to the source, and small enough that a few
// dozen in flight take little memory.
const (
	batchFiles = 256
	batchBytes = 2 << 20
	maxWorkers = 8
)

// batches cuts items into consecutive runs.
func batches[T any](items []T, size func(T) int64) [][]T {
	var all [][]T
	start, bytes := 0, int64(0)
	for i, item := range items {
		bytes += size(item)
		if bytes >= batchBytes || i+1-start == batchFiles || i+1 == len(items) {
			all = append(all, items[start:i+1])
			start, bytes = i+1, 0
		}
	}
	return all
}

// inOrder runs work on the jobs in parallel, a bounded distance ahead, and hands the results to
// use in the order of the jobs. It stops at the first error, and leaves nothing running.
func inOrder[J, R any](ctx context.Context, jobs []J, work func(context.Context, J) (R, error), use func(R) error) error {
	type outcome struct {
		result R
		err    error
	}
	var running sync.WaitGroup
	defer running.Wait() // wait, do not cancel: a source that is interrupted in mid-read has to restart

	ahead := min(2*runtime.GOMAXPROCS(0), maxWorkers)
	outcomes := make([]chan outcome, len(jobs))
	started := 0
	for i := range jobs {
		if err := ctx.Err(); err != nil {
			return err
		}
		for ; started < min(i+ahead, len(jobs)); started++ {
			job, done := jobs[started], make(chan outcome, 1)
			outcomes[started] = done
			running.Go(func() {
				result, err := work(ctx, job)
				done <- outcome{result, err}
			})
		}
		o := <-outcomes[i]
		if o.err != nil {
			return o.err
		}
		if err := use(o.result); err != nil {
			return err
		}
	}
	return nil
}
