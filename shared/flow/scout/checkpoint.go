package scout

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/backend/source"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/check/voice"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/stage/repomap"
	"github.com/saturday/saturday/shared/stage/research"
	"github.com/saturday/saturday/shared/stage/secondpass"
)

// Checkpoint is all that a run has done so far. It is the checkpoint while the run lasts, and its transcript afterwards.
type Checkpoint struct {
	Budget agent.Budget `json:"budget"`
	Model  string       `json:"model,omitempty"`
	Hash   string       `json:"harness,omitempty"` // of the harness
	// Voice is the overlay of the commit under study, for the briefer, which has no code.
	Voice voice.Overlay `json:"voice,omitzero"`

	Planned bool              `json:"planned,omitempty"`
	Drift   *flow.DriftResult `json:"census,omitempty"`
	Survey  *repomap.Survey   `json:"survey,omitempty"`
	Passes  []*Pass           `json:"passes,omitempty"`
	// Skipped are the topics whose files had not changed since their last whole pass.
	Skipped []string             `json:"skipped,omitempty"`
	Reviews []*secondpass.Review `json:"hearings,omitempty"`
	Digests []*Digest            `json:"digests,omitempty"`
	// Documents is all that outside sources returned.
	Documents source.Documents `json:"library,omitzero"`
	// HarnessLinted is set when the run took the monthly census of the harness.
	HarnessLinted bool `json:"censused,omitempty"`

	Verdicts   []finding.Judged            `json:"verdicts,omitempty"`
	Closed     []string                    `json:"closed,omitempty"`
	Reports    []briefing.Pass             `json:"reports,omitempty"`
	Sections   []briefing.Section          `json:"sections,omitempty"`
	Incomplete []briefing.IncompleteReason `json:"troubles,omitempty"`
	Notes      []string                    `json:"notes,omitempty"`
	Summary    string                      `json:"summary,omitempty"`
}

// Pass is one topic that the run means to study. Research is nil until it begins.
type Pass struct {
	Topic    string         `json:"topic"`
	Research *research.Pass `json:"research,omitempty"`
}

// claims lists all that the run has claimed, gravest first. Ids follow from the run and the order of
// reporting, so every step sees the same ones.
func (w *Checkpoint) claims(run *record.Run) []finding.Finding {
	var claims []finding.Finding
	if w.Drift != nil {
		claims = append(claims, w.Drift.Findings...)
	}
	for _, p := range w.Passes {
		if p.Research != nil {
			claims = append(claims, p.Research.Claims...)
		}
	}
	for i := range claims {
		claims[i].ID, claims[i].Repo = record.NewID(run.Repo, run.ID, fmt.Sprint(i)), run.Repo
	}
	slices.SortStableFunc(claims, finding.GravestFirst)
	return claims
}

func (w *Checkpoint) reviewOf(claimID string) *secondpass.Review {
	if i := slices.IndexFunc(w.Reviews, func(h *secondpass.Review) bool { return h.Claim.ID == claimID }); i >= 0 {
		return w.Reviews[i]
	}
	return nil
}

// incomplete records why the run is incomplete, once however often a step is repeated.
func (w *Checkpoint) incomplete(t briefing.IncompleteReason) {
	if !slices.Contains(w.Incomplete, t) {
		w.Incomplete = append(w.Incomplete, t)
	}
}

// callTime is the most that is kept back from a slice for one more model call.
const callTime = 5 * time.Minute

// runState is a claim with the run's work laid out on it. It is the agent.Keeper of the run's conversations.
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

// Admit lets a model call go ahead only while the switch is on and the slice has time for it.
func (b *runState) Admit(ctx context.Context) error {
	if err := switches.Allow(ctx, b.Switches, switches.Research); err != nil {
		return err
	}
	// The first call always goes ahead, or a slice that is slow to start would never get anywhere.
	if b.saves > 0 && !b.deadline.IsZero() && time.Until(b.deadline) < min(callTime, b.deadline.Sub(b.began)/3) {
		return errSliceOver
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
