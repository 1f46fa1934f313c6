package fix

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/stage/build"
)

const (
	// These keep what a job says within one record.
	maxPhases = 64
	maxAudits = 18
	maxName   = 80
	maxReason = 600
	maxPlan   = 8_000
)

// Gatekeeper answers the jobs of builds.
type Gatekeeper = job.Gatekeeper[Assignment, Report, Submission]

// NewGatekeeper masks and bounds all that a job says. Its patch is checked later, by the Publisher.
func NewGatekeeper(env flow.Env, mask redact.Masker) Gatekeeper {
	g := gatekeeper{env, mask}
	return job.NewGatekeeper(builds(env), job.Hooks[*record.Build, Assignment, Report, Submission]{
		Assign: g.assign, Progress: g.progress, Finish: g.finish,
		Switches: func(b *record.Build) []switches.Name {
			if b.Approval.Unasked() {
				return []switches.Name{switches.AutoShip}
			}
			return nil
		},
	})
}

type gatekeeper struct {
	flow.Env
	mask redact.Masker
}

func (g gatekeeper) assign(ctx context.Context, b *record.Build) (Assignment, error) {
	adopted, err := Adoptions(ctx, g.DB)
	if err != nil {
		return Assignment{}, err
	}
	a := Assignment{Repo: b.Repo, Base: b.Base, Finding: b.Finding, Approval: b.Approval, Limits: b.Limits, Adopted: adopted.Overlay(), Spent: b.Spent, Cap: b.Cap}
	a.Changes, a.LastHeld, a.AddsNoTests = b.Changes, b.LastHeld, b.AddsNoTests
	if b.Checkpoint != "" {
		stored, err := record.Load[json.RawMessage](ctx, g.Blobs, b.Checkpoint)
		if err != nil {
			return Assignment{}, err
		}
		a.Checkpoint = *stored
	}
	return a, nil
}

func (g gatekeeper) progress(ctx context.Context, b *record.Build, r Report, _ bool) (err error) {
	b.Reserved = min(max(r.Reserved, 0), b.Spent)
	if name, n := g.line(r.Phase), len(b.Phases); name != "" && n < maxPhases && (n == 0 || b.Phases[n-1].Name != name) {
		b.Phases = append(b.Phases, record.Phase{Name: name, At: g.Now(), Spent: b.KnownCost()})
	}
	if len(r.Checkpoint) == 0 {
		return nil
	}
	if len(r.Checkpoint) > MaxCheckpoint || !json.Valid(r.Checkpoint) {
		return job.ErrBadRequest
	}
	b.Checkpoint, err = record.Add(ctx, g.Blobs, "builds/"+b.ID, r.Checkpoint)
	return err
}

func (g gatekeeper) finish(ctx context.Context, tx *record.Tx, b *record.Build, s Submission) (err error) {
	if err := g.progress(ctx, b, s.Report, false); err != nil {
		return err
	}
	if len(s.Patch) > MaxPatch {
		s.Outcome, s.Why = build.Failed, "its patch is too large to review"
	}
	g.storeRecord(b, s.Record)
	if s.Outcome != build.Built {
		return builds(g.Env).Move(ctx, tx, b, destination(b, s.Outcome), g.mask.Mask(explain(b, s)))
	}
	if b.Patch, err = record.Add(ctx, g.Blobs, "builds/"+b.ID, s.Patch); err != nil {
		return err
	}
	// Whether a patch is the exact edit is checked when it is published, never taken from the job.
	b.Change.Files = submittedFiles(s.Patch, b.Limits)
	b.Change.Audited = b.Approval.Exact() || (!s.Record.Exact && s.Record.Agreed())
	tx.Put(record.NewEffect(record.PublishBuild, b.Repo, b.ID, g.Now()))
	return builds(g.Env).Move(ctx, tx, b, record.BuildSubmitted, "")
}

// destination is the state of a build whose job ended without a patch.
func destination(b *record.Build, outcome build.Outcome) record.BuildState {
	switch {
	case outcome == AlreadyFixed && b.Changes != "":
		return record.BuildOutdated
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
	if s.Outcome == AlreadyFixed {
		return sentence(fmt.Sprintf("It is fixed as of commit %.7s, so nothing was built. %s", b.Base, s.Why))
	}
	why := sentence("It stopped: " + s.Why)
	if s.Outcome == build.Capped && b.Approval.Extended {
		why += " It has had its one extension."
	}
	return why
}

// storeRecord stores the job's account of its work.
func (g gatekeeper) storeRecord(b *record.Build, r build.Record) {
	if b.Approval.Exact() {
		r = build.Record{Lint: r.Lint, Tests: r.Tests} // no model had anything to say
	}
	b.Plan, b.Lint, b.Audits = g.text(r.Plan, maxPlan), g.text(lintText(r.Lint), maxReason), nil
	b.Summary, b.LintFailed = g.text(r.Summary, job.MaxWhy), r.Lint.Ran && !r.Lint.Passed
	b.Tests = g.tests(r.Tests)
	audits := slices.Concat(r.Earlier, r.Audits)
	slices.SortStableFunc(audits, func(a, b build.Audit) int { return a.Phase.Subject().Number() - b.Phase.Subject().Number() })
	for _, a := range audits[max(len(audits)-maxAudits, 0):] {
		b.Audits = append(b.Audits, record.Audit{Phase: g.line(string(a.Phase)), Angle: g.line(a.Angle), Agreed: a.Agreed, Reason: g.text(a.Reason, maxReason)})
	}
}

func (g gatekeeper) text(s string, runes int) string { return escape.Cut(g.mask.Mask(s), runes) }

func (g gatekeeper) line(s string) string { return g.text(escape.Line(s), maxName) }
