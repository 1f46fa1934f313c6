// Package githubapp wires a function to GitHub, with tokens of one role from the broker.
package githubapp

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/lambda"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/codehost/github"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/config/stack"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/repo/history"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/tokenbroker"
	"github.com/saturday/saturday/shared/wire/cloud"
)

// Access is a role's access to GitHub. It keeps each token while it lasts.
type Access struct{ options github.Options }

// New asks for tokens through the broker's alias for a role. The function's policy must allow that alias.
func New(f *cloud.Function, role codehost.Role) Access {
	a := alias{client: lambda.NewFromConfig(f.AWS), function: f.Env("SATURDAY_BROKER"), role: role}
	return Access{github.Options{HTTP: f.HTTP, Now: f.Now, Token: codehost.CacheTokens(f.Now, a.token)}}
}

// Client returns a client for the GitHub in the owner's settings.
func (a Access) Client(owner settings.Settings) *github.Client {
	a.options.APIURL = owner.GitHub.APIURL
	return github.New(a.options)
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

// Code reads a repository as the tarball of a pinned commit.
type Code struct{ *github.Client }

// Head implements flow.Code.
func (c Code) Head(ctx context.Context, repo *record.Repo) (string, error) {
	return c.Client.Head(ctx, repo.ID)
}

// Open implements flow.Code.
func (c Code) Open(ctx context.Context, repo *record.Repo, commit string) (*snapshot.Snapshot, func(), error) {
	code, err := c.Snapshot(ctx, repo.ID, commit, os.TempDir())
	if err != nil {
		return nil, nil, err
	}
	return code, func() { _ = code.Close() }, nil
}

// OpenHistory implements flow.Code.
func (c Code) OpenHistory(_ context.Context, repo *record.Repo, commit string) history.Source {
	return c.History(repo.ID, commit)
}

// HeadOnly is Code for a function that someone is waiting on. An effect that needs the files is left for the sweeper.
type HeadOnly struct {
	Code
	Now func() time.Time
}

// Open implements flow.Code.
func (h HeadOnly) Open(context.Context, *record.Repo, string) (*snapshot.Snapshot, func(), error) {
	return nil, nil, &flow.RetryAt{At: h.Now(), Undone: true}
}
