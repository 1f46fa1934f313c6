package model_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/anthropic"
	"github.com/saturday/saturday/shared/llm/model/compatible"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/llm/model/openai"
	"github.com/saturday/saturday/shared/testenv"
)

const ownersKey = "the-owners-" + "key"

// provider names an adapter.
type provider string

const (
	atAnthropic  provider = "anthropic"
	atBedrock    provider = "bedrock"
	atOpenAI     provider = "openai"
	atCompatible provider = "compatible"
)

func providers() []provider { return []provider{atAnthropic, atBedrock, atOpenAI, atCompatible} }

func eachProvider(t *testing.T, test func(*testing.T, provider)) {
	testenv.Clear(t)
	for _, p := range providers() {
		t.Run(string(p), func(t *testing.T) { test(t, p) })
	}
}

func (p provider) open(endpoint model.Endpoint) model.Model {
	endpoint.ID, endpoint.Key = "some-model", ownersKey
	switch p {
	case atAnthropic:
		return anthropic.New(anthropic.Options{Endpoint: endpoint})
	case atBedrock:
		cfg := aws.Config{Region: "us-east-1", Credentials: credentials.NewStaticCredentialsProvider(ownersKey, "secret", "")}
		return anthropic.NewBedrock(anthropic.Options{Endpoint: endpoint}, cfg, time.Now)
	case atOpenAI:
		return openai.New(endpoint)
	}
	return compatible.New(compatible.Options{Endpoint: endpoint})
}

// client is an adapter that notes its waits instead of sleeping.
type client struct {
	model.Model
	waits []time.Duration
}

func (p provider) at(url string) *client {
	c := &client{}
	c.Model = p.open(model.Endpoint{URL: url, Sleep: func(_ context.Context, wait time.Duration) error {
		c.waits = append(c.waits, wait)
		return nil
	}})
	return c
}

func (p provider) playing(t *testing.T, turns ...modeltest.Turn) (*client, *modeltest.Server) {
	server := modeltest.Serve(t, modeltest.Sequence(turns...))
	return p.at(server.URL), server
}

// hearing answers each request with the next body, and then repeats the last: JSON as it is, else as an event stream.
func (p provider) hearing(t *testing.T, bodies ...string) *client {
	next := make(chan string, len(bodies))
	for _, body := range bodies {
		next <- body
	}
	return p.at(listen(t, func(w http.ResponseWriter, _ *http.Request) {
		body := <-next
		if len(next) == 0 {
			next <- body
		}
		w.Header().Set("Content-Type", "text/event-stream")
		if json.Valid([]byte(body)) {
			w.Header().Set("Content-Type", "application/json")
		}
		fmt.Fprint(w, body)
	}))
}

func listen(t *testing.T, handler http.HandlerFunc) (url string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func events(data ...string) string { return "data: " + strings.Join(data, "\n\ndata: ") + "\n\n" }

func question() model.Request {
	return model.Request{
		System: "Audit <this> & that.", Effort: "high", MaxTokens: 32_000,
		Tools:    []model.Tool{{Name: "read", Description: "Reads a file.", Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"}}}`)}},
		Messages: []model.Message{{Role: model.User, Text: "Où est le bug?"}},
	}
}

func read(path string) model.Call { return modeltest.Call("read", map[string]string{"path": path}) }

// answered appends a reply, and the same result for each of its calls.
func answered(request model.Request, reply model.Reply, result string) model.Request {
	answer := model.Message{Role: model.User}
	for _, call := range reply.Message.Calls {
		answer.Results = append(answer.Results, model.Result{CallID: call.ID, Text: result})
	}
	if answer.Results == nil {
		answer.Text = result
	}
	request.Messages = append(slices.Clone(request.Messages), reply.Message, answer)
	return request
}

func ask(t *testing.T, m model.Model, request model.Request) model.Reply {
	t.Helper()
	reply, err := m.Reply(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func askInVain(t *testing.T, m model.Model, request model.Request) *model.Error {
	t.Helper()
	reply, err := m.Reply(t.Context(), request)
	failure, ok := errors.AsType[*model.Error](err)
	if !ok {
		t.Fatalf("got %+v and %v, want a *model.Error", reply, err)
	}
	return failure
}

// tap passes requests on to a server, and keeps the body of the last.
func tap(t *testing.T, server http.Handler, body *string) (url string) {
	return listen(t, func(w http.ResponseWriter, r *http.Request) {
		data, _ := io.ReadAll(r.Body)
		*body, r.Body = string(data), io.NopCloser(bytes.NewReader(data))
		server.ServeHTTP(w, r)
	})
}
