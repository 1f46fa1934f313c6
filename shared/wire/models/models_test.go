package models_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/saturday/saturday/shared/model"
	"github.com/saturday/saturday/shared/testenv"
	"github.com/saturday/saturday/shared/wire/models"
)

func TestACallIsReadAndSentBack(t *testing.T) {
	testenv.Clear(t)
	claude := []string{
		`{"type":"message_start","message":{"content":[]}}`,
		`{"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"c1","name":"read","input":{}}}`,
		`{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":5}}`,
		`{"type":"message_stop"}`,
	}
	chat := []string{`{"choices":[{"delta":{"tool_calls":[{"id":"c1","function":{"name":"read"}}]},"finish_reason":"stop"}]}`}
	for name, events := range map[string][]string{"anthropic/claude-opus-5-6": claude, "bedrock/us.anthropic.claude-opus-5-6": claude, "compatible/local": chat} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if !strings.Contains(string(body), `"id":"c1"`) == strings.Contains(string(body), "contents") || !strings.Contains(string(body), `"title":"Read"`) {
				t.Errorf("%s lost the call or the schema: %s", name, body)
			}
			w.Header().Set("Content-Type", "text/event-stream")
			for _, event := range events {
				fmt.Fprintf(w, "event: %s\ndata: %s\n\n", strings.Split(event, `"`)[3], event)
			}
		}))
		defer server.Close()
		cfg := aws.Config{Region: "us-east-1", Credentials: credentials.NewStaticCredentialsProvider("id", "secret", "")}
		choice, err := models.Choose(t.Context(), models.Spec{Name: name, URL: server.URL, AWS: &cfg, Key: func(string) (string, error) { return "test-key", nil }})
		if err != nil {
			t.Fatal(err)
		}
		request := model.Request{MaxTokens: 99, Messages: []model.Message{{Role: model.User, Text: "go"}},
			Tools: []model.Tool{{Name: "read", Schema: json.RawMessage(`{"type":"object","title":"Read"}`)}}}
		for range 2 {
			reply, err := choice.Model.Reply(t.Context(), request)
			if err != nil || reply.Stop != model.Called || reply.Usage.Output == 0 {
				t.Fatalf("%s: %+v, %v", name, reply, err)
			}
			request.Messages = append(request.Messages, reply.Message, model.Message{Role: model.User, Results: []model.Result{{CallID: "c1", Text: "contents"}}})
		}
	}
}
