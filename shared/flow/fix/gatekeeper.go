package fix

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/stage/build"
)

const (
	// leaseLife outlasts the slowest model call.
	leaseLife = 30 * time.Minute
	// jobLife is when a job is cut off, however often it reports.
	jobLife = 6 * time.Hour
	// These keep what a job says within one record.
	maxPhases = 64
	maxAudits = 18
	maxName   = 80
	maxReason = 600
	maxPlan   = 8_000
)

// Gatekeeper answers jobs. It believes nothing that it can check, and bounds the rest.
type Gatekeeper struct {
	flow.Env
	Mask redact.Masker
}

// For returns the gate for one caller. After a Submit, perform record.PublishBuild and sweep, or leave both to a sweeper.
func (g Gatekeeper) For(caller Caller) Gate { return gate{g, caller} }

type gate struct {
	Gatekeeper
	caller Caller
}

// update changes a build of the caller's repository. One that is missing is refused like one that is another's.
func (g gate) update(ctx context.Context, pass Pass, change func(*record.Tx, *record.Build) error) (*record.Build, error) {
	if err := CheckPass(pass.Build, pass.Token); err != nil {
		return nil, err
	}
	b, err := update(ctx, g.Env, pass.Build, func(tx *record.Tx, b *record.Build) error {
		if b.Repo != g.caller.Repo {
			return ErrNotYours
		}
		return change(tx, b)
	})
	if errors.Is(err, record.ErrNotFound) {
		err = ErrNotYours
	}
	return b, err
}

func (g gate) Claim(ctx context.Context, pass Pass) (Assignment, error) {
	b, err := g.update(ctx, pass, func(tx *record.Tx, b *record.Build) error {
		switch {
		case g.holds(pass, b):
			return nil
		case b.State != record.BuildStarting:
			return ErrNotYours
		}
		b.Job.Run, b.Job.Lease = g.caller.Run, record.Lease{Holder: g.caller.Holder(pass.Token), Until: g.Now().Add(leaseLife)}
		return move(ctx, g.Env, tx, b, record.BuildRunning, "")
	})
	if err != nil {
		return Assignment{}, err
	}
	adopted, err := Adoptions(ctx, g.DB)
	if err != nil {
		return Assignment{}, err
	}
	a := Assignment{Repo: b.Repo, Base: b.Base, Finding: b.Finding, Approval: b.Approval, Limits: b.Limits, Adopted: adopted.Overlay(), Spent: b.Spent, Cap: b.Cap}
	if b.Checkpoint != "" {
		stored, err := record.Load[json.RawMessage](ctx, g.Blobs, b.Checkpoint)
		if err != nil {
			return Assignment{}, err
		}
		a.Checkpoint = *stored
	}
	return a, nil
}

func (g gate) holds(pass Pass, b *record.Build) bool {
	return b.State == record.BuildRunning && b.Job.Lease.Holder == g.caller.Holder(pass.Token) && g.Now().Sub(b.Since) < jobLife
}

func (g gate) Report(ctx context.Context, r Report) (Orders, error) {
	b, err := g.note(ctx, r, func(*record.Tx, *record.Build) error { return nil })
	if err != nil {
		return Orders{}, err
	}
	layers := []switches.Name{switches.Build}
	if b.Approval.Unasked() {
		layers = append(layers, switches.AutoShip)
	}
	if off, _ := switchedOff(ctx, g.Switches, layers...); len(off) > 0 {
		return Orders{Stop: off[0]}, nil
	}
	return Orders{}, nil
}

// note stores a report from the job that holds the build, and whatever then changes. Nothing is stored for any other.
func (g gate) note(ctx context.Context, r Report, then func(*record.Tx, *record.Build) error) (*record.Build, error) {
	if len(r.Checkpoint) > MaxCheckpoint || r.Spent < 0 || (len(r.Checkpoint) > 0 && !json.Valid(r.Checkpoint)) {
		return nil, ErrBadRequest
	}
	var previous string
	b, err := g.update(ctx, r.Pass, func(tx *record.Tx, b *record.Build) (err error) {
		if !g.holds(r.Pass, b) {
			return ErrNotYours
		}
		if previous = b.Checkpoint; len(r.Checkpoint) > 0 {
			if b.Checkpoint, err = record.Add(ctx, g.Blobs, "builds/"+b.ID, r.Checkpoint); err != nil {
				return err
			}
		}
		// A call can cost more than was reserved for it, but no job may use up the month by saying so.
		b.Spent = min(max(r.Spent, b.Settled), 2*b.Cap)
		b.Job.Lease.Until = g.Now().Add(leaseLife)
		if name, n := g.line(r.Phase), len(b.Phases); name != "" && n < maxPhases && (n == 0 || b.Phases[n-1].Name != name) {
			b.Phases = append(b.Phases, record.Phase{Name: name, At: g.Now(), Spent: b.Spent})
		}
		return then(tx, b)
	})
	if err == nil && previous != "" && previous != b.Checkpoint {
		_ = g.Blobs.Delete(ctx, previous) // one left behind only takes space
	}
	return b, err
}

func (g gate) Submit(ctx context.Context, s Submission) error {
	if len(s.Patch) > MaxPatch {
		s.Outcome, s.Why = build.Failed, "its patch is too large to review"
	}
	b, err := g.note(ctx, s.Report, func(tx *record.Tx, b *record.Build) (err error) {
		g.keep(b, s.Record)
		b.Job.Submitted = true
		to := destination(b, s.Outcome)
		if to != record.BuildSubmitted {
			return move(ctx, g.Env, tx, b, to, g.text(explain(b, s), maxWhy))
		}
		if b.Patch, err = record.Add(ctx, g.Blobs, "builds/"+b.ID, s.Patch); err != nil {
			return err
		}
		// Whether a patch is the exact edit is checked when it is published, never taken from the job.
		b.Change.Audited = b.Approval.Exact() || (!s.Record.Exact && s.Record.Agreed())
		tx.Put(record.NewEffect(record.PublishBuild, b.Repo, b.ID, g.Now()))
		return move(ctx, g.Env, tx, b, to, "")
	})
	if errors.Is(err, ErrNotYours) && b != nil && b.Job.Submitted && b.Job.Lease.Holder == g.caller.Holder(s.Token) {
		return nil // the answer to its first Submit was lost
	}
	return err
}

func destination(b *record.Build, outcome build.Outcome) record.BuildState {
	switch {
	case outcome == build.Built:
		return record.BuildSubmitted
	case outcome == build.Objected:
		return record.BuildObjected
	case outcome == build.Capped && b.Approval.Extended:
		return record.BuildLeft
	case outcome == build.Capped:
		return record.BuildCapped
	case outcome == Stopped && b.Approval.Unasked():
		return record.BuildWithdrawn
	case outcome == Stopped:
		return record.BuildQueued
	default:
		return record.BuildFailed
	}
}

func explain(b *record.Build, s Submission) string {
	why := sentence("It stopped: " + s.Why)
	if s.Outcome == build.Capped && b.Approval.Extended {
		why += " It has had its one extension."
	}
	return why
}

// keep stores the job's account of its work.
func (g gate) keep(b *record.Build, r build.Record) {
	if b.Approval.Exact() {
		r = build.Record{Lint: r.Lint} // no model had anything to say
	}
	b.Plan, b.Lint, b.Audits = g.text(r.Plan, maxPlan), g.text(lintText(r.Lint), maxReason), nil
	b.Summary, b.LintFailed = g.text(r.Summary, maxWhy), r.Lint.Ran && !r.Lint.Passed
	audits := slices.Concat(r.Earlier, r.Audits)
	slices.SortStableFunc(audits, func(a, b build.Audit) int { return a.Phase.Subject().Number() - b.Phase.Subject().Number() })
	for _, a := range audits[max(len(audits)-maxAudits, 0):] {
		b.Audits = append(b.Audits, record.Audit{Phase: g.line(string(a.Phase)), Angle: g.line(a.Angle), Agreed: a.Agreed, Reason: g.text(a.Reason, maxReason)})
	}
}

func (g gate) text(s string, runes int) string { return escape.Cut(g.Mask.Mask(s), runes) }

func (g gate) line(s string) string { return g.text(escape.Line(s), maxName) }
