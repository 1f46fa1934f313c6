package jobapi

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/llm/model"
)

// The calls of a build's job.
const (
	claim  Call[fix.Pass, handover]      = "claim"
	report Call[fix.Report, fix.Orders]  = "report"
	submit Call[fix.Submission, Nothing] = "submit"
)

// handover answers a claim. A job gets access only if its build needs a model and may go ahead.
type handover struct {
	Assignment fix.Assignment `json:"assignment"`
	Orders     fix.Orders     `json:"orders"`
	Access     Access         `json:"access,omitzero"`
}

// Access is what a job needs to call the owner's models, and none of the other settings.
type Access struct {
	Key            string                                 `json:"key,omitempty"`
	Model          string                                 `json:"model,omitempty"`
	Stages         map[settings.Stage]settings.StageModel `json:"stages,omitempty"`
	URL            string                                 `json:"url,omitempty"`
	MaxTokensField string                                 `json:"max_tokens_field,omitempty"`
	Extra          map[string]json.RawMessage             `json:"extra,omitempty"`
	CacheTTL       time.Duration                          `json:"cache_ttl,omitempty"`
	Prices         map[string]model.Price                 `json:"prices,omitempty"`
}

// Grant reads the owner's access.
func Grant(ctx context.Context, owner settings.Settings, secrets vault.Vault) (Access, error) {
	key, err := secrets.Get(ctx, vault.ModelKey)
	if err != nil && !errors.Is(err, vault.ErrNotSet) {
		return Access{}, err
	}
	return Access{key, owner.Model, owner.Stages, owner.ModelURL, owner.MaxTokensField, owner.ModelExtra, owner.CacheTTL, owner.Prices}, nil
}

// Settings is the access, less its key, as the owner's settings.
func (a Access) Settings() settings.Settings {
	return settings.Settings{
		Model: a.Model, Stages: a.Stages, ModelURL: a.URL, MaxTokensField: a.MaxTokensField, ModelExtra: a.Extra, CacheTTL: a.CacheTTL, Prices: a.Prices,
	}
}

// Builds is the stack's end of a building.Gate.
type Builds struct {
	Keeper fix.Gatekeeper
	Access func(context.Context) (Access, error)
	// Submitted hears that a job has ended. Publishing opens the code, which takes longer than a request may.
	Submitted func(context.Context)
}

// Endpoints lists the calls of a build's job.
func (b Builds) Endpoints() []Endpoint {
	return []Endpoint{claim.Serve(b.claim, fix.Workflow), report.Serve(b.report, fix.Workflow), submit.Serve(b.submit, fix.Workflow)}
}

func (b Builds) claim(ctx context.Context, caller fix.Caller, pass fix.Pass) (h handover, err error) {
	if !ValidID(pass.Build) {
		return h, fix.ErrBadRequest
	}
	// Once GitHub has said which run it started, no other may claim. A dispatch whose answer was lost names none.
	stored, err := record.Find[record.Build](ctx, b.Keeper.DB, pass.Build)
	if err != nil {
		return h, err
	}
	if stored != nil && stored.Job.Run != 0 && stored.Job.Run != caller.Run {
		return h, fix.ErrNotYours
	}
	gate := b.Keeper.For(caller)
	if h.Assignment, err = gate.Claim(ctx, pass); err != nil {
		return h, err
	}
	h.Orders, err = gate.Report(ctx, fix.Report{Pass: pass, Spent: h.Assignment.Spent})
	if err == nil && h.Orders.Stop == "" && !h.Assignment.Approval.Exact() {
		h.Access, err = b.Access(ctx)
	}
	return h, err
}

func (b Builds) report(ctx context.Context, caller fix.Caller, r fix.Report) (fix.Orders, error) {
	return b.Keeper.For(caller).Report(ctx, r)
}

func (b Builds) submit(ctx context.Context, caller fix.Caller, s fix.Submission) (Nothing, error) {
	err := b.Keeper.For(caller).Submit(ctx, s)
	if err == nil {
		b.Submitted(ctx)
	}
	return Nothing{}, err
}

// Gate is the job's end of a building.Gate.
type Gate struct {
	Client Client
	// Claimed and Access are set by Claim.
	Claimed bool
	Access  Access

	orders fix.Orders
}

// Claim implements building.Gate.
func (g *Gate) Claim(ctx context.Context, pass fix.Pass) (fix.Assignment, error) {
	h, err := claim.Make(ctx, g.Client, pass)
	g.Claimed, g.Access, g.orders = err == nil, h.Access, h.Orders
	return h.Assignment, err
}

// Report implements building.Gate. A checkpoint too large to send is left out, so the one before it stands.
func (g *Gate) Report(ctx context.Context, r fix.Report) (fix.Orders, error) {
	if g.orders.Stop != "" { // it was given no access, so it cannot go on even if the switch is back on
		return g.orders, nil
	}
	orders, err := report.Make(ctx, g.Client, r)
	if errors.Is(err, errTooLarge) {
		r.Checkpoint = nil
		return report.Make(ctx, g.Client, r)
	}
	return orders, err
}

// Submit implements building.Gate, and leaves out a checkpoint as Report does.
func (g *Gate) Submit(ctx context.Context, s fix.Submission) error {
	s.Patch = s.Patch[:min(len(s.Patch), fix.MaxPatch+1)] // enough to be refused for its size
	_, err := submit.Make(ctx, g.Client, s)
	if errors.Is(err, errTooLarge) {
		s.Checkpoint = nil
		_, err = submit.Make(ctx, g.Client, s)
	}
	return err
}
