package doctor_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/app/doctor"
	"github.com/saturday/saturday/shared/backend/codehost"
)

func TestDispatch(t *testing.T) {
	for name, c := range map[string]struct {
		refusal          error
		ended            string
		arrives, sandbox bool
		want             doctor.Status
		says             string
	}{
		"all is well":       {ended: "success", arrives: true, sandbox: true, want: doctor.OK, says: "downloaded Saturday and signed in to the stack"},
		"no sandbox":        {arrives: true, want: doctor.Warning, says: "bubblewrap"},
		"refused":           {refusal: errors.New("no workflow; push it"), want: doctor.Failed, says: "push it"},
		"green, but silent": {ended: "success", want: doctor.Failed, says: "runs/7"},
		"no runner":         {want: doctor.Warning, says: "runs/7"},
	} {
		polls := 0
		results := doctor.Dispatch{
			Start: func(context.Context) (int64, error) { return 7, c.refusal },
			Run: func(context.Context, int64) (codehost.Run, error) {
				return codehost.Run{Done: polls > 1 && c.ended != "", Conclusion: c.ended, URL: "runs/7"}, nil
			},
			Arrived: func(context.Context) (bool, bool, error) { return polls > 1 && c.arrives, c.sandbox, nil },
			Sleep: func(context.Context, time.Duration) error {
				if polls++; polls > 3 {
					return context.DeadlineExceeded
				}
				return nil
			},
		}.Check().Run(t.Context())
		if len(results) != 1 || results[0].Status != c.want || !strings.Contains(results[0].Detail+results[0].Remedy, c.says) {
			t.Errorf("%s: %+v", name, results)
		}
	}
}
