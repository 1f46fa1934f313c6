package prove

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/saturday/saturday/shared/check/proof"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/stage/reproduce"
)

// maxResult is the size in bytes of one result as JSON. It is several times what the stage can make, and fits in a record.
const maxResult = 120_000

// Assignment is what a job is given.
type Assignment struct {
	Repo   string            `json:"repo"`
	Commit string            `json:"commit"`
	Claims []finding.Finding `json:"claims"`
	Writer record.Model      `json:"writer"`
	Prompt string            `json:"prompt"`
	Cap    money.Amount      `json:"cap"`
	// Usual is about what one attempt costs.
	Usual money.Amount `json:"usual"`
}

// NeedsModel implements jobapi.Assignment.
func (Assignment) NeedsModel() bool { return true }

// Report is both a job's progress and its result.
type Report struct {
	// Results are all so far. A report in progress has none if no attempt has ended since the last.
	Results []reproduce.Result `json:"results,omitempty"`
	// Failure says why the job could not go on, in lower case and with no full stop.
	Failure string `json:"failure,omitempty"`
}

// API is what a job can ask.
type API = job.API[Assignment, Report, Report]

// Gatekeeper answers the jobs.
type Gatekeeper = job.Gatekeeper[Assignment, Report, Report]

type keeper struct {
	flow.Env
	mask redact.Masker
}

// NewGatekeeper makes the gatekeeper of reproductions.
func NewGatekeeper(env flow.Env, mask redact.Masker) Gatekeeper {
	k := keeper{env, mask}
	return job.NewGatekeeper(kind(env), job.Hooks[*record.Reproduction, Assignment, Report, Report]{
		Assign: k.assign,
		Progress: func(ctx context.Context, r *record.Reproduction, report Report, _ bool) error {
			return k.store(ctx, r, report)
		},
		Finish: func(ctx context.Context, tx *record.Tx, r *record.Reproduction, report Report) error {
			if err := k.store(ctx, r, report); err != nil {
				return err
			}
			return kind(env).Move(ctx, tx, r, record.ReproductionDone, "")
		},
	})
}

func (k keeper) assign(ctx context.Context, r *record.Reproduction) (Assignment, error) {
	a, err := record.Load[Assignment](ctx, k.Blobs, r.Assignment)
	if err != nil {
		return Assignment{}, err
	}
	return *a, nil
}

// store keeps one well-formed result for each claim that was assigned, masked again. It drops any other.
func (k keeper) store(ctx context.Context, r *record.Reproduction, sent Report) error {
	if len(sent.Results) == 0 && sent.Failure == "" {
		return nil
	}
	a, err := k.assign(ctx, r)
	if err != nil {
		return err
	}
	kept := Report{Failure: escape.Cut(escape.Line(k.mask.Mask(sent.Failure)), job.MaxWhy)}
	for _, claim := range a.Claims {
		i := slices.IndexFunc(sent.Results, func(result reproduce.Result) bool { return result.ID == claim.ID })
		if i >= 0 && wellFormed(sent.Results[i], a.Commit) {
			result := sent.Results[i]
			result.Proof = finding.Finding{Proof: result.Proof}.Masked(k.mask).Proof
			kept.Results = append(kept.Results, result)
		}
	}
	r.Checkpoint, err = record.Add(ctx, k.Blobs, folder(r.ID), kept)
	return err
}

func wellFormed(r reproduce.Result, commit string) bool {
	p := r.Proof
	if text, err := json.Marshal(r); err != nil || len(text) > maxResult {
		return false
	}
	hasTest := p.Commit == commit && p.Test != "" && proof.CheckPath(p.Path) == nil
	switch p.State {
	case finding.Reproduced:
		return hasTest && len(p.Edits) > 0 && len(p.Failing) > 0 && !r.Refuted
	case finding.NotReproduced, finding.NotAttempted:
		return hasTest || (p.Test == "" && !r.Refuted)
	}
	return false
}
