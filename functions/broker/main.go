// Broker alone holds the GitHub App's key, and gives each role a token that is narrowed to its job and to one
// repository. It has no route: only other functions call it.
package main

import (
	"context"

	"github.com/aws/aws-lambda-go/lambdacontext"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/codehost/github"
	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/safety/tokenbroker"
	"github.com/saturday/saturday/shared/wire/cloud"
)

func main() { cloud.Serve("broker", wire) }

func wire(f *cloud.Function) (cloud.Handler[tokenbroker.Request, codehost.Token], error) {
	return func(ctx context.Context, request tokenbroker.Request) (codehost.Token, error) {
		owner, err := f.Params.Settings(ctx)
		if err != nil {
			return codehost.Token{}, err
		}
		secret, err := f.Vault.Get(ctx, vault.GitHubApp)
		if err != nil {
			return codehost.Token{}, err
		}
		app, err := github.OpenApp(github.Options{HTTP: f.HTTP, APIURL: owner.GitHub.APIURL, Now: f.Now}, secret)
		if err != nil {
			return codehost.Token{}, cloud.Refusal(err)
		}
		b := tokenbroker.Broker{Mint: app.Token}
		for _, repo := range owner.Repos {
			b.Repos = append(b.Repos, github.RepoID(owner.GitHub.APIURL, repo.Name))
		}
		var invoked string
		if invocation, ok := lambdacontext.FromContext(ctx); ok {
			invoked = invocation.InvokedFunctionArn
		}
		token, err := b.Token(ctx, invoked, request)
		f.Log.InfoContext(ctx, "was asked for a token", "role", tokenbroker.Role(invoked), "repo", request.Repo, "given", err == nil)
		return token, err
	}, nil
}
