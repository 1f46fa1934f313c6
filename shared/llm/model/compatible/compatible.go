// Package compatible adapts any server that speaks chat completions: llama.cpp, Ollama, vLLM, OpenRouter and their like.
package compatible

import (
	"context"
	"encoding/json"
	"errors"
	"sync/atomic"
	"time"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/internal/httpcall"
)

const format httpcall.Format = "chat"

// Options configure the adapter. The endpoint needs a URL; its key is optional.
type Options struct {
	model.Endpoint
	// MaxTokensField is "max_tokens", the default, or "max_completion_tokens".
	MaxTokensField string
	// Extra holds more fields for the body of every request.
	Extra map[string]json.RawMessage
	// HourCache keeps Claude's prompts cached for an hour instead of five minutes.
	HourCache bool
}

type adapter struct {
	client  httpcall.Client
	options Options
	// strictRoles is set once the server has refused text after a tool's result. Such text then joins the result.
	strictRoles *atomic.Bool
}

// New returns a model behind a chat-completions server.
func New(options Options) model.Model {
	return adapter{options: options, strictRoles: new(atomic.Bool), client: httpcall.Client{
		Endpoint:     options.Endpoint,
		Health:       new(httpcall.Health),
		Name:         "the model server",
		KeyRemedy:    "set SATURDAY_MODEL_KEY_COMPATIBLE to a key that it accepts; a stored key goes only to the address that it was given for",
		DefaultStall: 30 * time.Minute, // a laptop sends nothing while it reads a long prompt
	}}
}

func (a adapter) Reply(ctx context.Context, request model.Request) (model.Reply, error) {
	if request.WebSearches > 0 {
		return model.Reply{}, a.client.NoWebSearch()
	}
	strict := a.strictRoles.Load()
	reply, err := a.post(ctx, request)
	if failure, ok := errors.AsType[*model.Error](err); ok && !strict && !failure.Billed && refusedRoleOrder(failure) {
		a.strictRoles.Store(true)
		return a.post(ctx, request)
	}
	return reply, err
}

func (a adapter) post(ctx context.Context, request model.Request) (model.Reply, error) {
	body, err := a.body(request)
	if err != nil {
		return model.Reply{}, a.client.BadRequest(err)
	}
	return a.client.Post(ctx, "chat/completions", body, func(attempt *httpcall.Attempt) (model.Reply, error) {
		var answer answer
		for event, err := range attempt.Events {
			// Once the finish reason has arrived, a broken stream loses only the usage, which can be estimated.
			if _, reported := errors.AsType[httpcall.StreamError](err); err != nil && !reported && answer.finish != "" {
				break
			}
			if err != nil {
				return model.Reply{}, err
			}
			if err := answer.add(event); err != nil {
				return model.Reply{}, err
			}
			attempt.HasOutput = answer.size() > 0
		}
		return answer.reply(request, len(body)), nil
	})
}

func (a adapter) Probe(ctx context.Context) error { return a.client.Probe(ctx, "models") }
