package scout

import (
	"context"
	"fmt"
	"slices"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/backend/source"
	"github.com/saturday/saturday/shared/check/voice"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/stage/research"
	"github.com/saturday/saturday/shared/stage/secondpass"
)

// Checkpoint is all that a run has done so far. Afterwards it is the run's transcript.
type Checkpoint struct {
	Budget agent.Budget `json:"budget"`
	Model  string       `json:"model,omitempty"`
	Hash   string       `json:"harness,omitempty"` // of the harness
	// Voice is the commit's own wording rules, for the brief step, which has no code.
	Voice voice.Overlay `json:"voice,omitzero"`

	Planned bool              `json:"planned,omitempty"`
	Drift   *flow.DriftResult `json:"census,omitempty"`
	// Carried are the claims that an earlier run's second pass did not reach. It is nil if this run left them stored.
	Carried []finding.Finding `json:"carried,omitempty"`
	// Rechecks are the earlier findings whose code has changed.
	Rechecks []*Recheck `json:"rechecks,omitempty"`
	Passes   []*Pass    `json:"passes,omitempty"`
	// Skipped are the topics that had nothing new to read.
	Skipped []string             `json:"skipped,omitempty"`
	Reviews []*secondpass.Review `json:"hearings,omitempty"`
	Testing Testing              `json:"testing,omitzero"`
	Digests []*Digest            `json:"digests,omitempty"`
	// Documents are all that outside sources returned.
	Documents source.Documents `json:"library,omitzero"`
	// HarnessLinted is set when the run made the monthly check of the harness.
	HarnessLinted bool `json:"censused,omitempty"`

	Verdicts   []finding.Judged            `json:"verdicts,omitempty"`
	Closed     []string                    `json:"closed,omitempty"`
	Reports    []briefing.Pass             `json:"reports,omitempty"`
	Coverage   briefing.Coverage           `json:"coverage,omitzero"`
	Sections   []briefing.Section          `json:"sections,omitempty"`
	Incomplete []briefing.IncompleteReason `json:"troubles,omitempty"`
	Notes      []string                    `json:"notes,omitempty"`
	// Repeats are the undelivered emails whose findings this run's email repeats.
	Repeats []string `json:"-"`
	Summary string   `json:"summary,omitempty"`
}

// Pass is a run's work on one topic.
type Pass struct {
	Topic string `json:"topic"`
	// Base is the commit that a review of changes compares with. It is empty for a pass that reads whole files.
	Base string `json:"base,omitempty"`
	// Afresh is set when what earlier runs read does not count.
	Afresh     bool `json:"afresh,omitempty"`
	SliceBytes int  `json:"slice_bytes,omitempty"`
	// Waiting is how many of the planned slices have not begun, and WaitingBytes their size.
	Waiting      int               `json:"waiting,omitempty"`
	WaitingBytes int               `json:"waiting_bytes,omitempty"`
	Unreadable   []coverage.Unread `json:"unreadable,omitempty"`

	// Slices are the sessions that have begun on slices, and Overview the one that looks across them.
	Slices   []*research.Session `json:"slices,omitempty"`
	Overview *research.Session   `json:"research,omitempty"`
}

// Sessions lists all the sessions that have begun.
func (p *Pass) Sessions() []*research.Session {
	if p.Overview == nil {
		return p.Slices
	}
	return append(slices.Clip(p.Slices), p.Overview)
}

// firstLooks lists the sessions that were the first on their slice.
func (p *Pass) firstLooks() []*research.Session {
	return slices.DeleteFunc(slices.Clone(p.Slices), func(s *research.Session) bool { return s.Angle > 0 })
}

// claims lists all of the run's claims: those that were carried over, then the rest, gravest first.
// Ids follow from the run and the order of reporting, so every step after research sees the same ones.
func (w *Checkpoint) claims(run *record.Run) []finding.Finding {
	claims := slices.Clone(w.Carried)
	if w.Drift != nil {
		claims = slices.Concat(claims, w.Drift.Findings, w.Drift.Doubts)
	}
	for _, p := range w.Passes {
		for _, s := range p.Sessions() {
			for _, claim := range s.Claims {
				// A report that failed its checks is not shown to later readers, so they may make it again.
				if !slices.ContainsFunc(claims, func(f finding.Finding) bool {
					return f.Title == claim.Title && slices.Equal(f.Evidence, claim.Evidence)
				}) {
					claims = append(claims, claim)
				}
			}
		}
	}
	for i := range claims {
		claims[i].ID, claims[i].Repo = record.NewID(run.Repo, run.ID, fmt.Sprint(i)), run.Repo
	}
	slices.SortStableFunc(claims[len(w.Carried):], finding.GravestFirst)
	return claims
}

// reported lists the model's claims that have passed their checks so far.
func (w *Checkpoint) reported() []finding.Finding { return w.gather((*research.Session).Standing) }

// stoodBy lists the model's claims that it has not let go.
func (w *Checkpoint) stoodBy() []finding.Finding { return w.gather((*research.Session).StoodBy) }

// gather lists the claims that were carried over, and some of each session's.
func (w *Checkpoint) gather(some func(*research.Session) []finding.Finding) []finding.Finding {
	claims := slices.Clone(w.Carried)
	for _, p := range w.Passes {
		for _, s := range p.Sessions() {
			claims = append(claims, some(s)...)
		}
	}
	return claims
}

// sourceText returns an outside document. For a claim that was carried over, its checked quotes stand in for the document.
func (w *Checkpoint) sourceText(id string) (string, bool) {
	text, found := w.Documents.Text(id)
	for _, claim := range w.Carried {
		for _, e := range claim.Evidence {
			if e.Source == id {
				text, found = text+"\n"+e.Quote, true
			}
		}
	}
	return text, found
}

func (w *Checkpoint) reviewOf(claimID string) *secondpass.Review {
	if i := slices.IndexFunc(w.Reviews, func(r *secondpass.Review) bool { return r.Claim.ID == claimID }); i >= 0 {
		return w.Reviews[i]
	}
	return nil
}

// incomplete records why the run is incomplete, once however often a step is repeated.
func (w *Checkpoint) incomplete(reason briefing.IncompleteReason) {
	if !slices.Contains(w.Incomplete, reason) {
		w.Incomplete = append(w.Incomplete, reason)
	}
}

// Transcript returns a conversation with its messages, which a checkpoint stores apart once the conversation has ended.
func Transcript(ctx context.Context, blobs blob.Store, c *agent.Conversation) (*agent.Conversation, error) {
	if c.Transcript == "" {
		return c, nil
	}
	return record.Load[agent.Conversation](ctx, blobs, c.Transcript)
}

// Checkpoint returns all that a run has done so far.
func (s Scout) Checkpoint(ctx context.Context, id string) (*Checkpoint, error) {
	run, err := record.Get[record.Run](ctx, s.DB, id)
	if err != nil || run.Checkpoint == "" {
		return &Checkpoint{}, err
	}
	return record.Load[Checkpoint](ctx, s.Blobs, run.Checkpoint)
}
