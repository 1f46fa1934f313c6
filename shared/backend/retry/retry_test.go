package retry_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/retry"
)

var errBusy = errors.New("busy")

// run gives the outcomes in turn, then repeats the last. It records the waits instead of sleeping.
func run(ctx context.Context, policy retry.Policy, outcomes ...error) (waits []time.Duration, err error) {
	policy.Sleep = func(_ context.Context, wait time.Duration) error {
		waits = append(waits, wait)
		return nil
	}
	err = policy.Do(ctx, func() error { return outcomes[min(len(waits), len(outcomes)-1)] })
	return waits, err
}

func TestWaitsAndLimits(t *testing.T) {
	const m = time.Minute
	policy := retry.Policy{Tries: 5, TriesIfTold: 7, FirstWait: m, LongestWait: 5 * m}
	for name, c := range map[string]struct {
		outcomes []error
		waits    []time.Duration
		want     error
	}{
		"success":           {outcomes: []error{retry.Again(errBusy), nil}, waits: []time.Duration{m}},
		"final failure":     {outcomes: []error{errBusy}, want: errBusy},
		"tries run out":     {[]error{retry.Again(errBusy)}, []time.Duration{m, 2 * m, 4 * m, 5 * m}, errBusy},
		"told how long":     {[]error{retry.After(3*m, errBusy)}, slices.Repeat([]time.Duration{3 * m}, 6), errBusy},
		"told far too long": {outcomes: []error{retry.After(6*m, errBusy)}, want: errBusy},
	} {
		if waits, err := run(t.Context(), policy, c.outcomes...); !errors.Is(err, c.want) || !slices.Equal(waits, c.waits) {
			t.Errorf("%s: got %v after waits %v", name, err, waits)
		}
	}
}

func TestJitterOnlyShortensAWait(t *testing.T) {
	waits, _ := run(t.Context(), retry.Policy{Tries: 200, FirstWait: time.Second, LongestWait: time.Second, Jitter: 0.25}, retry.Again(errBusy))
	if least, most := slices.Min(waits), slices.Max(waits); least < 750*time.Millisecond || most > time.Second || least == most {
		t.Errorf("the waits run from %s to %s", least, most)
	}
}

func TestTheContextEndsTheRetries(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	policy := retry.Policy{Tries: 2, FirstWait: time.Hour, LongestWait: time.Hour, FailEarly: true}
	if waits, err := run(ctx, policy, retry.Again(errBusy)); !errors.Is(err, errBusy) || waits != nil {
		t.Errorf("got %v after waits %v", err, waits)
	}
	cancel()
	policy.FailEarly = false
	if err := policy.Do(ctx, func() error { return retry.Again(errBusy) }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
