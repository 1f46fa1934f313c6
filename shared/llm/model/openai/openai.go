// Package openai adapts OpenAI's Responses API. Nothing is stored there: each request carries the whole conversation.
package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/tidwall/gjson"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/internal/httpcall"
)

const format httpcall.Format = "responses"

type adapter struct{ client httpcall.Client }

// New returns a model at OpenAI.
func New(endpoint model.Endpoint) model.Model {
	endpoint.URL = cmp.Or(endpoint.URL, "https://api.openai.com/v1")
	return adapter{httpcall.Client{
		Endpoint:     endpoint,
		Health:       new(httpcall.Health),
		Name:         "OpenAI",
		KeyRemedy:    "check the key, in SATURDAY_MODEL_KEY or OPENAI_API_KEY",
		DefaultStall: 15 * time.Minute, // nothing is sent while the model reasons
	}}
}

func (a adapter) Reply(ctx context.Context, request model.Request) (model.Reply, error) {
	body, err := json.Marshal(newRequestBody(a.client.ID, request))
	if err != nil {
		return model.Reply{}, a.client.BadRequest(err)
	}
	return a.client.Post(ctx, "responses", body, func(attempt *httpcall.Attempt) (model.Reply, error) {
		response, err := lastResponse(attempt)
		return readReply(response, len(body)), err
	})
}

func (a adapter) Probe(ctx context.Context) error { return a.client.Probe(ctx, "models") }

// lastResponse reads up to the last event, which repeats the whole response.
func lastResponse(attempt *httpcall.Attempt) (none gjson.Result, _ error) {
	for event, err := range attempt.Events {
		if err != nil {
			return none, err
		}
		switch event.Get("type").Str {
		case "response.completed", "response.incomplete":
			return event.Get("response"), nil
		case "response.failed":
			return none, attempt.Failed(event.Get("response").Raw)
		case "error":
			return none, attempt.Failed(`{"error":` + event.Raw + `}`)
		case "response.output_item.added", "response.output_item.done":
			attempt.HasOutput = true
		}
	}
	return none, httpcall.ErrUnfinished
}
