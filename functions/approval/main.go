// Approval serves the pages behind signed links, and takes the owner's decisions. It never opens a repository's code.
package main

import (
	"net/http"

	"github.com/aws/aws-lambda-go/events"

	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/building"
	"github.com/saturday/saturday/shared/forge"
	"github.com/saturday/saturday/shared/record"
	"github.com/saturday/saturday/shared/settings"
	"github.com/saturday/saturday/shared/web"
	"github.com/saturday/saturday/shared/wire/cloud"
	"github.com/saturday/saturday/shared/wire/cloud/desk"
	"github.com/saturday/saturday/shared/wire/cloud/gateway"
	"github.com/saturday/saturday/shared/wire/cloud/hub"
	"github.com/saturday/saturday/shared/wire/cloud/nudge"
	"github.com/saturday/saturday/shared/wire/cloud/post"
)

func main() { cloud.Serve("approval", wire) }

func wire(f *cloud.Function) (cloud.Handler[events.APIGatewayV2HTTPRequest, events.APIGatewayV2HTTPResponse], error) {
	d, approver := desk.New(f), hub.New(f, forge.Approve)
	sweeper := nudge.New(f, d.DB, f.Env("SATURDAY_SWEEPER"), record.RunBuild, record.RunSearch) // it opens the code, and dispatches
	return gateway.Handler(f, func(owner settings.Settings) http.Handler {
		mail, github := post.New(f, d, owner), approver.Client(owner)
		builds := building.InActions(d, owner, github)
		effects := flow.Effects{Desk: d, Performers: map[record.EffectKind]flow.Performer{
			record.SendMail:    mail.Performer(),
			record.TellOutcome: mail.Outcomes(),
			record.Accept:      flow.Acceptor{Desk: d, Code: hub.HeadOnly{Code: hub.Code{Client: github}, Now: f.Now}, Builds: builds}.Performer(),
			record.OpenIssue:   d.Issues(github),
		}}
		return sweeper.AfterForms(web.New(web.Options{
			Desk: d, Decider: flow.Decider{Desk: d, Builds: builds, Tracker: github, Effects: effects},
			Post: mail, Vault: f.Vault, Caps: owner.Caps, Evolution: owner.Evolution, Log: f.Log,
		}))
	}), nil
}
