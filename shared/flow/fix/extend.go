package fix

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
)

// extendWait is how long a build waits at its cap before its finding waits for an answer again.
const extendWait = 14 * 24 * time.Hour

// ErrNotCapped refuses an answer to a build that does not wait at a cap.
var ErrNotCapped = errors.New("this build is not waiting at a cap")

// Extension says what Extend would grant, and the most that the build could then cost in all.
func Extension(b *record.Build) (promise string, most money.Amount) {
	most = min(2*b.Approval.Most, repoconfig.MaxRun)
	return fmt.Sprintf("Saturday goes on from where it stopped, with its caps doubled to %d files, %d lines and %d turns a phase. "+
		"Protected paths and the audits stay as they are, and there is no second extension.", 2*b.Limits.Files, 2*b.Limits.Lines, 2*b.Limits.Turns), most
}

// Extend doubles the caps of a build that reached one, and queues it again. It can be done once.
func Extend(ctx context.Context, d flow.Env, id string) (*record.Build, error) {
	return answerCap(ctx, d, id, func(tx *record.Tx, b *record.Build) error {
		queue, err := d.DB.BuildQueue(ctx, b.Repo)
		if err != nil {
			return err
		}
		queue.Builds = append(queue.Builds, b.ID)
		tx.Put(queue)
		_, b.Approval.Most = Extension(b)
		b.Approval.Extended = true
		return builds(d).Move(ctx, tx, b, record.BuildQueued, "")
	})
}

// Leave ends a build at its cap. Its finding waits for an answer again.
func Leave(ctx context.Context, d flow.Env, id string) (*record.Build, error) {
	return answerCap(ctx, d, id, func(tx *record.Tx, b *record.Build) error {
		return builds(d).Move(ctx, tx, b, record.BuildLeft, b.Why)
	})
}

func answerCap(ctx context.Context, d flow.Env, id string, answer func(*record.Tx, *record.Build) error) (*record.Build, error) {
	if err := switches.Allow(ctx, d.Switches, switches.Approval); err != nil {
		return nil, err
	}
	return builds(d).Update(ctx, id, func(tx *record.Tx, b *record.Build) error {
		if b.State != record.BuildCapped {
			return ErrNotCapped
		}
		if err := answer(tx, b); err != nil {
			return err
		}
		return wake(ctx, d, tx, record.RunBuild, b.ID)
	})
}

// expireCapped ends a capped build that the owner has not answered in time, so that its finding is not hidden for ever.
func (s Starter) expireCapped(ctx context.Context, b *record.Build) error {
	if s.Now().Sub(b.Since) < extendWait {
		return &flow.RetryAt{At: s.Now().Add(slowPoll)}
	}
	return builds(s.Env).Conclude(ctx, b, record.BuildLeft, b.Why+" It was not extended within two weeks.")
}
