package jobapi

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/flow/job"
)

// Assignment is what a job is given when it claims a task.
type Assignment interface{ NeedsModel() bool }

// claimResponse carries Access only if the job needs a model and may go ahead.
type claimResponse[A any] struct {
	job.Claim[A]
	Access Access `json:"access,omitzero"`
}

// Endpoints serves the three calls of one kind of job. Only that kind's workflow may make them.
func Endpoints[A Assignment, P, R any](s Server, keeper job.Gatekeeper[A, P, R]) []Endpoint {
	return []Endpoint{
		serve(keeper.Route, "claim", func(ctx context.Context, caller job.Caller, r request[Nothing]) (out claimResponse[A], err error) {
			out.Claim, err = keeper.For(caller).Claim(ctx, r.Credential)
			if err == nil && out.Reply.Stop == "" && out.Assignment.NeedsModel() {
				out.Access, err = s.Access(ctx)
			}
			return out, err
		}),
		serve(keeper.Route, "report", func(ctx context.Context, caller job.Caller, r request[P]) (job.Reply, error) {
			return keeper.For(caller).Report(ctx, r.Credential, r.Spent, r.body)
		}),
		serve(keeper.Route, "submit", func(ctx context.Context, caller job.Caller, r request[R]) (Nothing, error) {
			err := keeper.For(caller).Submit(ctx, r.Credential, r.Spent, r.body)
			if err == nil {
				s.Submitted(ctx)
			}
			return Nothing{}, err
		}),
	}
}

// Remote is the job's end of those calls. It implements job.API.
type Remote[A, P, R any] struct {
	Client Client
	Route  job.Route
	// Access is set by Claim.
	Access Access
}

// Claim implements job.API.
func (r *Remote[A, P, R]) Claim(ctx context.Context, c job.Credential) (job.Claim[A], error) {
	response, err := send[claimResponse[A]](ctx, r.Client, r.Route, "claim", request[Nothing]{Credential: c})
	r.Access = response.Access
	return response.Claim, err
}

// Report implements job.API.
func (r *Remote[A, P, R]) Report(ctx context.Context, c job.Credential, spent money.Amount, progress P) (job.Reply, error) {
	return send[job.Reply](ctx, r.Client, r.Route, "report", request[P]{c, spent, progress})
}

// Submit implements job.API.
func (r *Remote[A, P, R]) Submit(ctx context.Context, c job.Credential, spent money.Amount, result R) error {
	_, err := send[Nothing](ctx, r.Client, r.Route, "submit", request[R]{c, spent, result})
	return err
}

// request travels as one flat JSON object: the fields of its body, with the task's id, "token" and "spent".
type request[Body any] struct {
	job.Credential
	Spent money.Amount
	body  Body
}

type object = map[string]json.RawMessage

func send[Out, Body any](ctx context.Context, client Client, route job.Route, name string, r request[Body]) (out Out, err error) {
	var fields object
	if errors.Join(convert(r.body, &fields), convert(map[string]any{route.IDField: r.ID, "token": r.Token, "spent": r.Spent}, &fields)) != nil {
		return out, job.ErrBadRequest
	}
	return Call[object, Out](route.CallPrefix+name).Make(ctx, client, fields)
}

func serve[Body, Out any](route job.Route, name string, answer func(context.Context, job.Caller, request[Body]) (Out, error)) Endpoint {
	return Call[object, Out](route.CallPrefix+name).Serve(func(ctx context.Context, caller job.Caller, fields object) (out Out, err error) {
		var r request[Body]
		if errors.Join(convert(fields, &r), convert(fields, &r.body), json.Unmarshal(fields[route.IDField], &r.ID)) != nil || !ValidID(r.ID) {
			return out, job.ErrBadRequest
		}
		return answer(ctx, caller, r)
	}, route.Workflow)
}

// convert adds the JSON fields of one value to another.
func convert[From, To any](from From, to *To) error {
	text, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, to)
}
