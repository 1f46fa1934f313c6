// Package compatible adapts any server that speaks chat completions: llama.cpp, Ollama, vLLM, OpenRouter and their like.
package compatible

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"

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
}

type adapter struct {
	provider httpcall.Provider
	options  Options
}

// New returns a model behind a chat-completions server.
func New(options Options) model.Model {
	return adapter{options: options, provider: httpcall.Provider{
		Endpoint:     options.Endpoint,
		Name:         "the model server",
		KeyRemedy:    "set SATURDAY_MODEL_KEY to a key that it accepts",
		DefaultStall: 30 * time.Minute, // a laptop reads a long prompt in silence
	}}
}

func (a adapter) Reply(ctx context.Context, request model.Request) (model.Reply, error) {
	if request.WebSearches > 0 {
		return model.Reply{}, a.provider.NoWebSearch()
	}
	return a.provider.Run(ctx, func(ctx context.Context, line *httpcall.Line) (model.Reply, error) {
		// Unlike a whole client, a service made on its own takes no key or header from the environment.
		service := openai.NewChatCompletionService(a.requestOptions(line, request)...)
		stream := service.NewStreaming(ctx, params(a.options.ID, request))
		defer stream.Close()
		var answer answer
		for stream.Next() {
			if err := answer.add(stream.Current().RawJSON()); err != nil {
				return model.Reply{}, err
			}
		}
		var inside *ssestream.StreamError
		if errors.As(stream.Err(), &inside) {
			if answer.size() == 0 {
				line.Rejected(inside.Event.Data)
			}
			return model.Reply{}, inside
		}
		// Once the finish reason is in, a break loses only the usage, which can be estimated.
		if answer.finish == "" {
			return model.Reply{}, cmp.Or(stream.Err(), httpcall.ErrUnfinished)
		}
		return answer.reply(request)
	})
}

func (a adapter) Probe(ctx context.Context) error {
	return a.provider.Probe(ctx, func(ctx context.Context, line *httpcall.Line) error {
		service := openai.NewModelService(a.access(line)...)
		_, err := service.List(ctx)
		return err
	})
}

func (a adapter) access(line *httpcall.Line) []option.RequestOption {
	options := []option.RequestOption{option.WithBaseURL(a.options.URL), option.WithHTTPClient(line), option.WithMaxRetries(0)}
	if a.options.Key != "" {
		options = append(options, option.WithAPIKey(a.options.Key))
	}
	return options
}

func (a adapter) requestOptions(line *httpcall.Line, request model.Request) []option.RequestOption {
	options := append(a.access(line), option.WithMiddleware(alwaysStream))
	if request.MaxTokens > 0 {
		options = append(options, option.WithJSONSet(cmp.Or(a.options.MaxTokensField, "max_tokens"), request.MaxTokens))
	}
	for field, value := range a.options.Extra {
		options = append(options, option.WithJSONSet(field, value))
	}
	return options
}

// alwaysStream turns a plain JSON body into a stream of one event.
// Gateways send their errors that way, and the simplest servers their whole answer.
func alwaysStream(request *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	response, err := next(request)
	if err != nil || !strings.HasPrefix(response.Header.Get("Content-Type"), "application/json") {
		return response, err
	}
	defer response.Body.Close()
	var body json.RawMessage
	if err := json.NewDecoder(response.Body).Decode(&body); err != nil {
		return nil, fmt.Errorf("reading its JSON: %w", err)
	}
	event := bytes.NewBufferString("data: ")
	if err := json.Compact(event, body); err != nil {
		return nil, err
	}
	event.WriteString("\n\n")
	response.Body = io.NopCloser(event)
	return response, nil
}
