// Package openai adapts OpenAI's Responses API. Nothing is stored there: each request carries the whole conversation.
package openai

import (
	"cmp"
	"context"
	"errors"
	"time"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/openai/openai-go/v3/responses"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/internal/httpcall"
)

const format httpcall.Format = "responses"

// Options configure the adapter.
type Options struct{ model.Endpoint }

type adapter struct{ provider httpcall.Provider }

// New returns a model at OpenAI.
func New(options Options) model.Model {
	options.URL = cmp.Or(options.URL, "https://api.openai.com/v1")
	return adapter{httpcall.Provider{
		Endpoint:     options.Endpoint,
		Name:         "OpenAI",
		KeyRemedy:    "check SATURDAY_MODEL_KEY",
		DefaultStall: 15 * time.Minute, // the model reasons in silence
	}}
}

func (a adapter) Reply(ctx context.Context, request model.Request) (model.Reply, error) {
	body := params(a.provider.ID, request)
	return a.provider.Run(ctx, func(ctx context.Context, line *httpcall.Line) (model.Reply, error) {
		service := responses.NewResponseService(a.access(line)...)
		stream := service.NewStreaming(ctx, body)
		defer stream.Close()
		response, err := await(stream, line)
		if err != nil {
			return model.Reply{}, err
		}
		return readReply(response, body)
	})
}

func (a adapter) Probe(ctx context.Context) error {
	return a.provider.Probe(ctx, func(ctx context.Context, line *httpcall.Line) error {
		service := sdk.NewModelService(a.access(line)...)
		_, err := service.List(ctx)
		return err
	})
}

// access is for a service made on its own, which unlike a whole client takes no key or header from the environment.
func (a adapter) access(line *httpcall.Line) []option.RequestOption {
	return []option.RequestOption{option.WithBaseURL(a.provider.URL), option.WithAPIKey(a.provider.Key), option.WithHTTPClient(line), option.WithMaxRetries(0)}
}

// await reads up to the last event, which repeats the whole response.
func await(stream *ssestream.Stream[responses.ResponseStreamEventUnion], line *httpcall.Line) (responses.Response, error) {
	begun := false
	failed := func(body, words string) (responses.Response, error) {
		if !begun {
			line.Rejected([]byte(body))
		}
		return responses.Response{}, errors.New(words)
	}
	for stream.Next() {
		switch event := stream.Current(); event.Type {
		case "response.completed", "response.incomplete":
			return event.Response, nil
		case "response.failed":
			return failed(event.Response.RawJSON(), cmp.Or(event.Response.Error.Message, event.Type))
		case "error":
			return failed(`{"error":`+event.RawJSON()+`}`, cmp.Or(event.Message, event.Type))
		case "response.output_item.added", "response.output_item.done":
			begun = true
		}
	}
	if inside, ok := errors.AsType[*ssestream.StreamError](stream.Err()); ok {
		return failed(string(inside.Event.Data), inside.Message)
	}
	return responses.Response{}, cmp.Or(stream.Err(), httpcall.ErrUnfinished)
}
