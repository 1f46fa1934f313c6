package storage

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/config/stack"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/scout"
	"github.com/saturday/saturday/shared/wire/cloud"
)

func TestAWaitIsRoundedUpToAWholeSecond(t *testing.T) {
	f, six := &cloud.Function{Log: slog.New(slog.DiscardHandler)}, time.Date(2027, 1, 2, 6, 0, 0, 0, time.UTC)
	for until, want := range map[time.Time]time.Time{{}: {}, six: six, six.Add(1): six.Add(time.Second)} {
		step := Step(f, "Researcher", func(context.Context, record.Step, string) (scout.Outcome, error) {
			return scout.Outcome{Until: until}, nil
		})
		if got, err := step(t.Context(), stack.Event{Task: stack.Step, Run: "r"}); err != nil || !got.Until.Equal(want) {
			t.Errorf("%v became %v, %v", until, got.Until, err)
		}
	}
}
