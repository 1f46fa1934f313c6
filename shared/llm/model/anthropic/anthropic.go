// Package anthropic adapts the Messages API, at Anthropic and on Amazon Bedrock.
package anthropic

import (
	"cmp"
	"context"
	"time"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/internal/httpcall"
)

const format httpcall.Format = "messages"

// Options configure the adapter.
type Options struct {
	model.Endpoint
	HourCache bool // keep prompts cached for an hour instead of five minutes
}

type adapter struct {
	provider  httpcall.Provider
	auth      option.RequestOption
	hourCache bool
	searches  bool
}

// New returns a model at Anthropic.
func New(options Options) model.Model {
	options.URL = cmp.Or(options.URL, "https://api.anthropic.com")
	return direct{adapter{auth: option.WithAPIKey(options.Key), hourCache: options.HourCache, searches: true, provider: httpcall.Provider{
		Endpoint: options.Endpoint, Name: "Anthropic", KeyRemedy: "check SATURDAY_MODEL_KEY", DefaultStall: 5 * time.Minute,
	}}}
}

// direct is the adapter at Anthropic itself. Bedrock's endpoint has no list of models.
type direct struct{ adapter }

func (d direct) Probe(ctx context.Context) error {
	return d.provider.Probe(ctx, func(ctx context.Context, line *httpcall.Line) error {
		client := d.client(line)
		_, err := client.Models.List(ctx, sdk.ModelListParams{})
		return err
	})
}

func (a adapter) client(line *httpcall.Line) sdk.Client {
	return sdk.NewClient(option.WithoutEnvironmentDefaults(), option.WithBaseURL(a.provider.URL), a.auth,
		option.WithHTTPClient(line), option.WithMaxRetries(0), option.WithStreamIdleTimeout(0))
}

func (a adapter) Reply(ctx context.Context, request model.Request) (model.Reply, error) {
	if request.WebSearches > 0 && !a.searches {
		return model.Reply{}, a.provider.NoWebSearch()
	}
	return a.provider.Run(ctx, func(ctx context.Context, line *httpcall.Line) (model.Reply, error) {
		client := a.client(line)
		stream := client.Messages.NewStreaming(ctx, a.params(request))
		defer stream.Close()
		var message sdk.Message
		for stream.Next() {
			if err := message.Accumulate(stream.Current()); err != nil {
				return model.Reply{}, err
			}
			if stream.Current().Type == "message_stop" {
				return readReply(message)
			}
		}
		return model.Reply{}, cmp.Or(stream.Err(), httpcall.ErrUnfinished)
	})
}
