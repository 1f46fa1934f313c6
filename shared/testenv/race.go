package testenv

import (
	"errors"
	"sync"
	"testing"
)

// Race makes n calls at once and returns the numbers of those that succeeded. The test fails if any
// other ends with an error that is not lost; with lost nil, all must succeed.
func Race(t testing.TB, n int, lost error, call func(i int) error) (winners []int) {
	t.Helper()
	errs, start := make([]error, n), make(chan struct{})
	var calls sync.WaitGroup
	for i := range n {
		calls.Go(func() {
			<-start
			errs[i] = call(i)
		})
	}
	close(start)
	calls.Wait()
	for i, err := range errs {
		if err == nil {
			winners = append(winners, i)
		} else if !errors.Is(err, lost) {
			t.Errorf("racer %d: %v", i, err)
		}
	}
	return winners
}

// Want ends the test unless err is want, which may be nil.
func Want(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}
