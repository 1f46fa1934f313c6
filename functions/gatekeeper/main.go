// Gatekeeper answers jobs behind the HTTP API. In its sweeps it checks their patches again, seals them, opens
// pull requests and runs the merge check. It alone holds the seal key and a token that can change code.
package main

import (
	"context"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"

	"github.com/aws/aws-lambda-go/events"

	"github.com/saturday/saturday/shared/app/jobapi"
	"github.com/saturday/saturday/shared/backend/blob/s3"
	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/check/docdrift"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/flow/learn"
	"github.com/saturday/saturday/shared/flow/prove"
	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/safety/redact/gitleaks"
	"github.com/saturday/saturday/shared/safety/signing"
	"github.com/saturday/saturday/shared/wire/cloud"
	"github.com/saturday/saturday/shared/wire/cloud/githubapp"
	"github.com/saturday/saturday/shared/wire/cloud/httpapi"
	"github.com/saturday/saturday/shared/wire/cloud/jobauth"
	"github.com/saturday/saturday/shared/wire/cloud/storage"
	"github.com/saturday/saturday/shared/wire/cloud/sweeptrigger"
)

func main() { cloud.Serve("gatekeeper", wire) }

type (
	request  = events.APIGatewayV2HTTPRequest
	response = events.APIGatewayV2HTTPResponse
)

type keeper struct {
	*cloud.Function
	env    flow.Env
	mask   redact.Masker
	github githubapp.Access
	auth   *jobauth.Cache
	binary *jobapi.Binary
	self   sweeptrigger.Trigger
}

func wire(f *cloud.Function) (cloud.Handler[request, response], error) {
	bootstrap, err := os.Executable()
	d, bucket := storage.New(f), s3.New(f.AWS, f.Env("SATURDAY_BUCKET"))
	k := keeper{
		Function: f, env: d, mask: gitleaks.New(), github: githubapp.New(f, codehost.Publish), auth: jobauth.New(f),
		binary: &jobapi.Binary{File: filepath.Join(filepath.Dir(bootstrap), "saturday"), Blobs: bucket, Link: bucket.Link, Now: f.Now},
		self:   sweeptrigger.New(f, d.DB, f.Env("SATURDAY_GATEKEEPER"), record.PublishBuild, record.PublishProposal),
	}
	answer := httpapi.Handler(f, k.site)
	return func(ctx context.Context, event request) (response, error) {
		if event.RequestContext.HTTP.Method == "" { // the schedule's event, or a request for a sweep
			return response{}, k.sweep(ctx)
		}
		return answer(ctx, event)
	}, err
}

func (k keeper) site(owner settings.Settings) http.Handler {
	server := jobapi.Server{
		Auth: k.auth.For(owner, k.github.Client(owner)), Log: k.Log, Failed: k.Failed, Submitted: k.self.IfDue,
		Access: func(ctx context.Context) (jobapi.Access, error) { return jobapi.Grant(ctx, owner, k.Vault) },
	}
	builds, searches := jobapi.Endpoints(server, fix.NewGatekeeper(k.env, k.mask)), jobapi.Endpoints(server, learn.NewGatekeeper(k.env, k.mask))
	reproductions := jobapi.Endpoints(server, prove.NewGatekeeper(k.env, k.mask))
	return server.Handler(append(slices.Concat(builds, searches, reproductions),
		k.binary.Endpoint(fix.Workflow, learn.Workflow, prove.Workflow),
		jobapi.DryRuns{Blobs: k.env.Blobs}.Endpoint(fix.Workflow),
	)...)
}

func (k keeper) sweep(ctx context.Context) error {
	owner, err := k.Params.Settings(ctx)
	if err != nil {
		return err
	}
	github := k.github.Client(owner)
	publisher := fix.Publisher{
		Env: k.env, Code: githubapp.Code{Client: github}, Drift: docdrift.Engine{}, Mask: k.mask, Caps: owner.Caps, Keys: k.sealKeys, Branches: github, Pulls: github,
	}
	handlers := learn.Publisher{Env: k.env, Code: publisher.Code, Mask: k.mask, Branches: github, Pulls: github}.Performers()
	maps.Copy(handlers, publisher.Performers())
	return flow.Sweep(ctx, flow.Effects{Env: k.env, Handlers: handlers})
}

func (k keeper) sealKeys(ctx context.Context) (keys signing.Keys, err error) {
	return vault.SigningKeys(ctx, k.Vault, vault.SealKeys)
}
