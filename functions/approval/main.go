// Approval serves the pages behind signed links, and takes the owner's decisions. It never opens a repository's code.
package main

import (
	"net/http"

	"github.com/aws/aws-lambda-go/events"

	"github.com/saturday/saturday/shared/app/web"
	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/decision"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/wire/cloud"
	"github.com/saturday/saturday/shared/wire/cloud/githubapp"
	"github.com/saturday/saturday/shared/wire/cloud/httpapi"
	"github.com/saturday/saturday/shared/wire/cloud/mailer"
	"github.com/saturday/saturday/shared/wire/cloud/storage"
	"github.com/saturday/saturday/shared/wire/cloud/sweeptrigger"
)

func main() { cloud.Serve("approval", wire) }

func wire(f *cloud.Function) (cloud.Handler[events.APIGatewayV2HTTPRequest, events.APIGatewayV2HTTPResponse], error) {
	env, approver := storage.New(f), githubapp.New(f, codehost.Approve)
	sweeper := sweeptrigger.New(f, env.DB, f.Env("SATURDAY_SWEEPER"), record.RunBuild, record.RunSearch) // these need the code, which only the sweeper opens
	return httpapi.Handler(f, func(owner settings.Settings) http.Handler {
		mail, github := mailer.New(f, env, owner), approver.Client(owner)
		builds := fix.InActions(env, owner, github)
		effects := flow.Effects{Env: env, Handlers: map[record.EffectKind]flow.EffectHandler{
			record.SendMail:    mail.Handler(),
			record.TellOutcome: mail.Outcomes(),
			record.Accept:      decision.Acceptor{Env: env, Code: githubapp.HeadOnly{Code: githubapp.Code{Client: github}, Now: f.Now}, Builds: builds}.Handler(),
			record.OpenIssue:   decision.Issues(env, github),
		}}
		return sweeper.AfterForms(web.New(web.Options{
			Env: env, Decider: decision.Decider{Env: env, Builds: builds, Tracker: github, Effects: effects},
			Mailer: mail, Vault: f.Vault, Caps: owner.Caps, Evolution: owner.Evolution, NoModel: owner.For(settings.Research).Model == "", Log: f.Log,
		}))
	}), nil
}
