package flow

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
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/stage/repomap"
	"github.com/saturday/saturday/shared/stage/research"
	"github.com/saturday/saturday/shared/stage/secondpass"
)

// Work is all that a run has done so far. It is the checkpoint while the run lasts, and its transcript afterwards.
type Work struct {
	Budget agent.Budget `json:"budget"`
	Model  string       `json:"model,omitempty"`
	Hash   string       `json:"harness,omitempty"` // of the harness
	// Voice is the overlay of the commit under study, for the briefer, which has no code.
	Voice voice.Overlay `json:"voice,omitzero"`

	Planned bool            `json:"planned,omitempty"`
	Census  *Census         `json:"census,omitempty"`
	Survey  *repomap.Survey `json:"survey,omitempty"`
	Passes  []*Pass         `json:"passes,omitempty"`
	// Skipped are the topics whose files had not changed since their last whole pass.
	Skipped  []string              `json:"skipped,omitempty"`
	Hearings []*secondpass.Hearing `json:"hearings,omitempty"`
	Digests  []*Digest             `json:"digests,omitempty"`
	// Library is all that outside sources returned.
	Library source.Library `json:"library,omitzero"`
	// Censused is set when the run took the monthly census of the harness.
	Censused bool `json:"censused,omitempty"`

	Verdicts []finding.Judged   `json:"verdicts,omitempty"`
	Closed   []string           `json:"closed,omitempty"`
	Reports  []briefing.Pass    `json:"reports,omitempty"`
	Sections []briefing.Section `json:"sections,omitempty"`
	Troubles []briefing.Trouble `json:"troubles,omitempty"`
	Notes    []string           `json:"notes,omitempty"`
	Summary  string             `json:"summary,omitempty"`
}

// Census is what drift found.
type Census struct {
	Documents int               `json:"documents"`
	Findings  []finding.Finding `json:"findings"`
}

// Pass is one topic that the run means to study. Research is nil until it begins.
type Pass struct {
	Topic    string         `json:"topic"`
	Research *research.Pass `json:"research,omitempty"`
}

// claims lists all that the run has claimed, gravest first. Ids follow from the run and the order of
// reporting, so every step sees the same ones.
func (w *Work) claims(run *record.Run) []finding.Finding {
	var claims []finding.Finding
	if w.Census != nil {
		claims = append(claims, w.Census.Findings...)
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

func (w *Work) hearing(claimID string) *secondpass.Hearing {
	if i := slices.IndexFunc(w.Hearings, func(h *secondpass.Hearing) bool { return h.Claim.ID == claimID }); i >= 0 {
		return w.Hearings[i]
	}
	return nil
}

// trouble records why the run is incomplete, once however often a step is repeated.
func (w *Work) trouble(t briefing.Trouble) {
	if !slices.Contains(w.Troubles, t) {
		w.Troubles = append(w.Troubles, t)
	}
}

// callTime is the most that is kept back from a slice for one more model call.
const callTime = 5 * time.Minute

// bench is a claim with the run's work laid out on it. It is the agent.Keeper of the run's conversations.
type bench struct {
	*claim
	*Work
	began time.Time
	saves int
	// admitted, if set, is called before each model call.
	admitted func()
}

func (c *claim) bench(ctx context.Context) (*bench, error) {
	b := &bench{claim: c, Work: &Work{}, began: time.Now()}
	if c.run.Work == "" {
		return b, nil
	}
	var err error
	b.Work, err = record.Load[Work](ctx, c.Blobs, c.run.Work)
	return b, err
}

// Admit lets a model call go ahead only while the switch is on and the slice has time for it.
func (b *bench) Admit(ctx context.Context) error {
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
func (b *bench) Save(ctx context.Context) error {
	b.saves++
	return b.commit(ctx, func(_ *record.Tx, run *record.Run) error {
		if b.saves > 1 { // a turn has been made since the first
			run.Tries = 1
		}
		return nil
	})
}

// commit stores the work together with a change to the records.
func (b *bench) commit(ctx context.Context, change func(*record.Tx, *record.Run) error) error {
	key, err := record.Add(ctx, b.Blobs, "runs/"+b.run.ID, b.Work)
	if err != nil {
		return err
	}
	previous := b.run.Work
	err = b.update(ctx, func(tx *record.Tx, run *record.Run) error {
		run.Work, run.Spent = key, b.Budget.Spent
		return change(tx, run)
	})
	if err == nil && previous != "" && previous != key {
		_ = b.Blobs.Delete(ctx, previous) // one left behind only takes space
	}
	return err
}

// giveUp goes on to the next step without this one, so that the owner hears of the failure.
func (b *bench) giveUp(ctx context.Context, next record.Step, t briefing.Trouble) error {
	b.trouble(t)
	return b.commit(ctx, func(_ *record.Tx, run *record.Run) error {
		advance(run, next)
		return nil
	})
}

// failing describes a step that has used up its tries.
func (b *bench) failing() briefing.Trouble {
	why := b.run.Error
	if why == "" {
		why = "it was stopped each time, perhaps for lack of time or memory"
	}
	return briefing.Trouble{
		Cause: string(b.run.Step) + "-failed",
		Text:  fmt.Sprintf("The %s step failed %d times and was given up: %s.", b.run.Step, maxTries, why),
	}
}
