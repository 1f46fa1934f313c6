package httpcall

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tmaxmax/go-sse"
)

const largestEvent = 32 << 20

// ErrUnfinished is the error for a stream that ended cleanly but too soon.
var ErrUnfinished = errors.New("the stream ended before its last event")

// StreamError is an error that the server reported inside a successful response.
type StreamError string

func (e StreamError) Error() string { return string(e) }

// Events yields the JSON of each server-sent event. It ends with an error: a StreamError, a failure to read, or
// ErrUnfinished if the caller reads past the last event.
func (a *Attempt) Events(yield func(gjson.Result, error) bool) {
	events := sse.Read(a, &sse.ReadConfig{MaxEventSize: largestEvent})
	// Gateways send their errors as one plain JSON body, and the simplest servers their whole answer.
	if strings.HasPrefix(a.response.Header.Get("Content-Type"), "application/json") {
		events = func(yield func(sse.Event, error) bool) {
			var body json.RawMessage
			err := json.NewDecoder(a).Decode(&body)
			yield(sse.Event{Data: string(body)}, err)
		}
	}
	for event, err := range events {
		if strings.HasPrefix(event.Data, "[DONE]") {
			break
		}
		switch {
		case err != nil:
		case event.Data == "":
			continue
		case !gjson.Valid(event.Data):
			err = errors.New("an event is not valid JSON")
		case gjson.Get(event.Data, "error").Type != gjson.Null:
			err = a.Failed(event.Data)
		}
		if !yield(gjson.Parse(event.Data), err) || err != nil {
			return
		}
	}
	yield(gjson.Result{}, ErrUnfinished)
}

// Failed turns the JSON of an error event into a StreamError. If no output came before it, and its code stands for
// an HTTP status, the attempt counts as refused with that status, and so as not billed.
func (a *Attempt) Failed(event string) error {
	found := readRejection(0, []byte(event))
	if found.status = found.impliedStatus(); found.status != 0 && !a.HasOutput {
		a.rejection = found
	}
	return StreamError(found.message)
}
