// Package hub wires a function to GitHub, with tokens of one role from the broker.
package hub

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/lambda"

	"github.com/saturday/saturday/shared/broker"
	"github.com/saturday/saturday/shared/forge"
	"github.com/saturday/saturday/shared/forge/github"
	"github.com/saturday/saturday/shared/settings"
	"github.com/saturday/saturday/shared/stack"
	"github.com/saturday/saturday/shared/wire/cloud"
)

// Hub is a role's access to GitHub. It keeps each token while it lasts.
type Hub struct{ options github.Options }

// New asks for tokens through the broker's alias for a role. The function's policy must allow that alias.
func New(f *cloud.Function, role forge.Role) Hub {
	a := alias{client: lambda.NewFromConfig(f.AWS), function: f.Env("SATURDAY_BROKER"), role: role}
	return Hub{github.Options{HTTP: f.HTTP, Now: f.Now, Token: forge.CacheTokens(f.Now, a.token)}}
}

// Client returns a client for the GitHub in the owner's settings.
func (h Hub) Client(owner settings.Settings) *github.Client {
	h.options.APIURL = owner.GitHub.APIURL
	return github.New(h.options)
}

type alias struct {
	client   *lambda.Client
	function string
	role     forge.Role
}

func (a alias) token(ctx context.Context, repo string) (token forge.Token, err error) {
	request, err := json.Marshal(broker.Request{Repo: repo})
	if err != nil {
		return token, err
	}
	out, err := a.client.Invoke(ctx, &lambda.InvokeInput{FunctionName: &a.function, Qualifier: new(string(a.role)), Payload: request})
	if err != nil {
		return token, fmt.Errorf("call the broker: %w", err)
	}
	if out.FunctionError == nil {
		return token, json.Unmarshal(out.Payload, &token)
	}
	var failure struct{ ErrorType, ErrorMessage string }
	if err := json.Unmarshal(out.Payload, &failure); err != nil {
		return token, fmt.Errorf("the broker failed, and its answer cannot be read: %w", err)
	}
	return token, &forge.Error{Message: failure.ErrorMessage, Final: failure.ErrorType == stack.Refused}
}
