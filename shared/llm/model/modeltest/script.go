// Package modeltest stands in for a model. A Script answers in process, or through Serve in each vendor's wire format.
package modeltest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/saturday/saturday/shared/llm/model"
)

// Script plays the model. It may be called from several goroutines at once.
type Script func(model.Request) Turn

// Turn is one scripted answer.
type Turn struct {
	Text      string
	Calls     []model.Call // an empty ID is filled in
	Stop      model.Stop   // empty means Called when there are calls, else Ended
	Usage     *model.Usage // nil means counted from the request and the turn
	Citations []model.Citation

	// Status fails the request with this HTTP status; Text is then the provider's message.
	Status     int
	RetryAfter time.Duration // sent with Status
	SpendLimit bool          // fails with the 429 that means the account's money has run out
	Break      bool          // the stream ends before its last event
	Stall      bool          // the stream falls silent until the client leaves
}

// Call makes a tool call whose arguments are the JSON form of a value.
func Call[T any](name string, arguments T) model.Call {
	return model.Call{Name: name, Arguments: string(encode(arguments))}
}

// Sequence plays the turns in order. A request after the last one fails, so that no test passes on a turn nobody wrote.
func Sequence(turns ...Turn) Script {
	var asked atomic.Int64
	return func(model.Request) Turn {
		n := int(asked.Add(1))
		if n > len(turns) {
			return Turn{Status: http.StatusBadRequest, Text: fmt.Sprintf("request %d, but the script has %d turns", n, len(turns))}
		}
		return turns[n-1]
	}
}

// Reply makes a Script a model.Model that needs no server. It refuses a conversation that the vendors would refuse.
// It retries nothing: a turn with a Status is a fault that outlasted the retries.
func (s Script) Reply(ctx context.Context, request model.Request) (model.Reply, error) {
	if err := ctx.Err(); err != nil {
		return model.Reply{}, err
	}
	if err := checkConversation(request); err != nil {
		return model.Reply{}, &model.Error{Status: http.StatusBadRequest, Message: err.Error()}
	}
	turn := s.play(request)
	switch {
	case turn.Status != 0:
		passing := !turn.SpendLimit && (turn.Status == http.StatusTooManyRequests || turn.Status >= http.StatusInternalServerError)
		return model.Reply{}, &model.Error{Status: turn.Status, Message: turn.Text, Passing: passing}
	case turn.Break, turn.Stall:
		return model.Reply{}, &model.Error{Message: "the model's reply broke off", Billed: true, Passing: true}
	}
	return model.Reply{
		Message:   model.Message{Role: model.Assistant, Text: turn.Text, Calls: turn.Calls},
		Stop:      turn.Stop,
		Usage:     *cmp.Or(turn.Usage, &model.Usage{Input: promptTokens(request), Output: turn.outputTokens()}),
		Citations: turn.Citations,
	}, nil
}

// play asks the script for a turn and fills in what it left out.
func (s Script) play(request model.Request) Turn {
	turn := s(request)
	if turn.SpendLimit {
		turn.Status = http.StatusTooManyRequests
	}
	if turn.Status != 0 {
		turn.Text = cmp.Or(turn.Text, fmt.Sprintf("scripted fault %d", turn.Status))
	}
	turn.Calls = slices.Clone(turn.Calls)
	for i, call := range turn.Calls {
		turn.Calls[i].ID = cmp.Or(call.ID, fmt.Sprintf("call_%d_%d", len(request.Messages), i))
		turn.Stop = cmp.Or(turn.Stop, model.Called)
	}
	turn.Stop = cmp.Or(turn.Stop, model.Ended)
	return turn
}

func (t Turn) outputTokens() int {
	return messageTokens(model.Message{Text: t.Text, Calls: t.Calls})
}

// tokens counts four bytes a token.
func tokens(bytes int) int { return (bytes + 3) / 4 }

func promptTokens(request model.Request) int {
	total := tokens(len(request.System))
	for _, tool := range request.Tools {
		total += tokens(len(tool.Name) + len(tool.Description) + len(tool.Schema))
	}
	for _, message := range request.Messages {
		total += messageTokens(message)
	}
	return total
}

func messageTokens(message model.Message) int { return max(1, tokens(messageSize(message))) }

func messageSize(message model.Message) int {
	size := len(message.Role) + len(message.Text)
	for _, call := range message.Calls {
		size += len(call.Name) + len(call.Arguments)
	}
	for _, result := range message.Results {
		size += len(result.Text)
	}
	return size
}

// encode panics on a value with no JSON form, which is a mistake in the test.
func encode[T any](value T) json.RawMessage {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("modeltest: %v", err))
	}
	return data
}
