// Package githubapp wires a function to GitHub, with tokens of one role from the broker.
package githubapp

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/lambda"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/codehost/github"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/config/stack"
	"github.com/saturday/saturday/shared/safety/tokenbroker"
	"github.com/saturday/saturday/shared/wire/cloud"
)

// Hub is a role's access to GitHub. It keeps each token while it lasts.
type Hub struct{ options github.Options }

// New asks for tokens through the broker's alias for a role. The function's policy must allow that alias.
func New(f *cloud.Function, role codehost.Role) Hub {
	a := alias{client: lambda.NewFromConfig(f.AWS), function: f.Env("SATURDAY_BROKER"), role: role}
	return Hub{github.Options{HTTP: f.HTTP, Now: f.Now, Token: codehost.CacheTokens(f.Now, a.token)}}
}

// Client returns a client for the GitHub in the owner's settings.
func (h Hub) Client(owner settings.Settings) *github.Client {
	h.options.APIURL = owner.GitHub.APIURL
	return github.New(h.options)
}

type alias struct {
	client   *lambda.Client
	function string
	role     codehost.Role
}

func (a alias) token(ctx context.Context, repo string) (token codehost.Token, err error) {
	request, err := json.Marshal(tokenbroker.Request{Repo: repo})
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
	return token, &codehost.Error{Message: failure.ErrorMessage, Final: failure.ErrorType == stack.Refused}
}
