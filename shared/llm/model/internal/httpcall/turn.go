package httpcall

import (
	"encoding/json"
	"strings"

	"github.com/saturday/saturday/shared/llm/model"
)

// Format names a wire format. A turn is saved under its format's name, so that a conversation
// which resumes with another provider uses Text and Calls instead.
type Format string

// Keep packs the pieces of an assistant turn for Message.Raw, in a form that a JSON round trip does not change.
func (f Format) Keep(pieces []json.RawMessage) json.RawMessage {
	return Encode(map[Format][]json.RawMessage{f: pieces})
}

// Kept returns the pieces that Keep packed, or none when the turn was not written in this format.
func (f Format) Kept(message model.Message) []json.RawMessage {
	var kept map[Format][]json.RawMessage
	if json.Unmarshal(message.Raw, &kept) != nil {
		return nil
	}
	return kept[f]
}

// Encode is json.Marshal for a value made of strings, numbers and JSON that is known to be valid. That cannot fail.
func Encode[T any](value T) json.RawMessage {
	data, _ := json.Marshal(value)
	return data
}

// Arguments returns a call's arguments as they can be sent back: servers refuse a history that holds anything but an object.
func Arguments(call model.Call) string {
	if json.Valid([]byte(call.Arguments)) && strings.HasPrefix(strings.TrimSpace(call.Arguments), "{") {
		return call.Arguments
	}
	return "{}"
}

// FailedPrefix marks a failed result in the formats that have no flag for it.
const FailedPrefix = "Error: "

// ResultText returns a result's text for such a format.
func ResultText(result model.Result) string {
	if result.Failed {
		return FailedPrefix + result.Text
	}
	return result.Text
}

// Estimate guesses a token count that the server left out, so that a priced model never looks free.
func Estimate(bytes int) int {
	const bytesPerToken = 3 // code runs nearer four, so this errs high
	return bytes/bytesPerToken + 1
}
