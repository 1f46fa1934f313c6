// Package anthropic adapts the Messages API, at Anthropic and on Amazon Bedrock.
package anthropic

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/internal/httpcall"
)

const format httpcall.Format = "messages"

// Options configure the adapter.
type Options struct {
	model.Endpoint
	HourCache bool   // keep prompts cached for an hour instead of five minutes
	Workspace string // needed with a key that is not bound to one workspace
}

type adapter struct {
	client    httpcall.Client
	hourCache bool
	searches  bool
}

// New returns a model at Anthropic.
func New(options Options) model.Model {
	options.URL = cmp.Or(options.URL, "https://api.anthropic.com")
	a := newAdapter(options, "Anthropic", "check the key, in SATURDAY_MODEL_KEY or ANTHROPIC_API_KEY")
	if options.Workspace != "" {
		a.client.Header.Set("Anthropic-Workspace-Id", options.Workspace)
	}
	return direct{a}
}

func newAdapter(options Options, name, keyRemedy string) adapter {
	return adapter{hourCache: options.HourCache, searches: true, client: httpcall.Client{
		Endpoint: options.Endpoint, Name: name, KeyRemedy: keyRemedy, DefaultStall: 5 * time.Minute,
		Health: new(httpcall.Health), Header: http.Header{"Anthropic-Version": {"2026-10-21"}},
	}}
}

// direct is the adapter at Anthropic itself. Bedrock's endpoint has no list of models.
type direct struct{ adapter }

func (d direct) Probe(ctx context.Context) error { return d.client.Probe(ctx, "v1/models") }

func (a adapter) Reply(ctx context.Context, request model.Request) (model.Reply, error) {
	if request.WebSearches > 0 && !a.searches {
		return model.Reply{}, a.client.NoWebSearch()
	}
	body, err := json.Marshal(a.requestBody(request))
	if err != nil {
		return model.Reply{}, a.client.BadRequest(err)
	}
	return a.client.Post(ctx, "v1/messages", body, readReply)
}
