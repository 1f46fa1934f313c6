package scout

import (
	"context"
	"fmt"
	"time"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/llm/agent"
)

// callTime is the most that is kept back from a deadline for one more model call.
const callTime = 5 * time.Minute

// runState holds a run's lease and checkpoint. It is the agent.Checkpointer of the run's conversations.
type runState struct {
	*lease
	*Checkpoint
	began time.Time
	saves int
	// admitted, if set, is called before each model call.
	admitted func()
}

func (c *lease) loadState(ctx context.Context) (*runState, error) {
	b := &runState{lease: c, Checkpoint: &Checkpoint{}, began: time.Now()}
	if c.run.Checkpoint == "" {
		return b, nil
	}
	var err error
	b.Checkpoint, err = record.Load[Checkpoint](ctx, c.Blobs, c.run.Checkpoint)
	return b, err
}

// Admit lets a model call go ahead only while the switch is on and the worker has time for it.
func (b *runState) Admit(ctx context.Context) error {
	if err := switches.Allow(ctx, b.Switches, switches.Research); err != nil {
		return err
	}
	// The first call always goes ahead, or a worker that is slow to start would never get anywhere.
	if b.saves > 0 && !b.deadline.IsZero() && time.Until(b.deadline) < min(callTime, b.deadline.Sub(b.began)/3) {
		return errDeadlineNear
	}
	if b.admitted != nil {
		b.admitted()
	}
	return nil
}

// Save checkpoints the work.
func (b *runState) Save(ctx context.Context) error {
	b.saves++
	return b.commit(ctx, func(_ *record.Tx, run *record.Run) error {
		if b.saves > 1 { // a turn has been made since the first
			run.Tries = 1
		}
		return nil
	})
}

// commit stores the work together with a change to the records.
func (b *runState) commit(ctx context.Context, change func(*record.Tx, *record.Run) error) error {
	key, err := record.Add(ctx, b.Blobs, "runs/"+b.run.ID, b.Checkpoint)
	if err != nil {
		return err
	}
	previous := b.run.Checkpoint
	err = b.update(ctx, func(tx *record.Tx, run *record.Run) error {
		run.Checkpoint, run.Spent = key, b.Budget.Spent
		return change(tx, run)
	})
	if err == nil && previous != "" && previous != key {
		_ = b.Blobs.Delete(ctx, previous) // one left behind only takes space
	}
	return err
}

// giveUp goes on to the next step without this one, so that the owner hears of the failure.
func (b *runState) giveUp(ctx context.Context, t briefing.IncompleteReason) error {
	b.incomplete(t)
	return b.commit(ctx, func(_ *record.Tx, run *record.Run) error {
		advance(run)
		return nil
	})
}

// failing describes a step that has used up its tries.
func (b *runState) failing() briefing.IncompleteReason {
	why := b.run.Error
	if why == "" {
		why = "it was stopped each time, perhaps for lack of time or memory"
	}
	return briefing.IncompleteReason{
		Cause: string(b.run.Step) + "-failed",
		Text:  fmt.Sprintf("The %s step failed %d times and was given up: %s.", b.run.Step, maxTries, why),
	}
}

// skipStep goes on to the next step, and leaves the checkpoint as it is.
func (b *runState) skipStep(ctx context.Context) error {
	return b.update(ctx, func(_ *record.Tx, run *record.Run) error {
		advance(run)
		return nil
	})
}

// storeApart moves an ended conversation's messages out of the checkpoint, which is written again at every turn.
func (b *runState) storeApart(ctx context.Context, c *agent.Conversation) error {
	if c.Transcript != "" {
		return nil
	}
	key, err := record.Add(ctx, b.Blobs, "runs/"+b.run.ID, c)
	if err == nil {
		c.Transcript, c.System, c.Tools, c.Messages, c.Past = key, "", nil, nil, nil
	}
	return err
}
