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

	"github.com/saturday/saturday/shared/blob/s3"
	"github.com/saturday/saturday/shared/drift"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/building"
	"github.com/saturday/saturday/shared/flow/evolving"
	"github.com/saturday/saturday/shared/forge"
	"github.com/saturday/saturday/shared/gatekeeper"
	"github.com/saturday/saturday/shared/record"
	"github.com/saturday/saturday/shared/seal"
	"github.com/saturday/saturday/shared/secret"
	"github.com/saturday/saturday/shared/secret/gitleaks"
	"github.com/saturday/saturday/shared/settings"
	"github.com/saturday/saturday/shared/vault"
	"github.com/saturday/saturday/shared/wire/cloud"
	"github.com/saturday/saturday/shared/wire/cloud/desk"
	"github.com/saturday/saturday/shared/wire/cloud/door"
	"github.com/saturday/saturday/shared/wire/cloud/gateway"
	"github.com/saturday/saturday/shared/wire/cloud/hub"
	"github.com/saturday/saturday/shared/wire/cloud/nudge"
)

func main() { cloud.Serve("gatekeeper", wire) }

type (
	request  = events.APIGatewayV2HTTPRequest
	response = events.APIGatewayV2HTTPResponse
)

type keeper struct {
	*cloud.Function
	desk   flow.Desk
	mask   secret.Masker
	github hub.Hub
	doors  *door.Doors
	binary *gatekeeper.Binary
	self   nudge.Nudger
}

func wire(f *cloud.Function) (cloud.Handler[request, response], error) {
	bootstrap, err := os.Executable()
	d, bucket := desk.New(f), s3.New(f.AWS, f.Env("SATURDAY_BUCKET"))
	k := keeper{
		Function: f, desk: d, mask: gitleaks.New(), github: hub.New(f, forge.Publish), doors: door.New(f),
		binary: &gatekeeper.Binary{File: filepath.Join(filepath.Dir(bootstrap), "saturday"), Blobs: bucket, Link: bucket.Link, Now: f.Now},
		self:   nudge.New(f, d.DB, f.Env("SATURDAY_GATEKEEPER"), record.PublishBuild, record.PublishProposal),
	}
	answer := gateway.Handler(f, k.site)
	return func(ctx context.Context, event request) (response, error) {
		if event.RequestContext.HTTP.Method == "" { // the schedule's event, or a nudge
			return response{}, k.sweep(ctx)
		}
		return answer(ctx, event)
	}, err
}

func (k keeper) site(owner settings.Settings) http.Handler {
	access := func(ctx context.Context) (gatekeeper.Access, error) { return gatekeeper.Grant(ctx, owner, k.Vault) }
	builds := gatekeeper.Builds{Keeper: building.Gatekeeper{Desk: k.desk, Mask: k.mask}, Access: access, Submitted: k.self.IfDue}
	searches := gatekeeper.Searches{Keeper: evolving.Gatekeeper{Desk: k.desk, Mask: k.mask}, Access: access, Submitted: k.self.IfDue}
	server := gatekeeper.Server{Door: k.doors.For(owner, k.github.Client(owner)), Log: k.Log, Failed: k.Failed}
	return server.Handler(append(slices.Concat(builds.Endpoints(), searches.Endpoints()),
		k.binary.Endpoint(building.Workflow, evolving.Workflow),
		gatekeeper.DryRuns{Blobs: k.desk.Blobs}.Endpoint(building.Workflow),
	)...)
}

func (k keeper) sweep(ctx context.Context) error {
	owner, err := k.Params.Settings(ctx)
	if err != nil {
		return err
	}
	github := k.github.Client(owner)
	publisher := building.Publisher{
		Desk: k.desk, Code: hub.Code{Client: github}, Drift: drift.Engine{}, Mask: k.mask, Caps: owner.Caps, Keys: k.sealKeys, Branches: github, Pulls: github,
	}
	performers := evolving.Publisher{Desk: k.desk, Code: publisher.Code, Mask: k.mask, Branches: github, Pulls: github}.Performers()
	maps.Copy(performers, publisher.Performers())
	return flow.Sweep(ctx, flow.Effects{Desk: k.desk, Performers: performers})
}

func (k keeper) sealKeys(ctx context.Context) (keys seal.Keys, err error) {
	text, err := k.Vault.Get(ctx, vault.SealKeys)
	if err != nil {
		return keys, err
	}
	return seal.ParseKeys(text)
}
