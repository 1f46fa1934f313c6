package httpcall

import (
	"encoding/json"
	"strings"

	"github.com/saturday/saturday/shared/llm/model"
)

// Format names a wire format. A turn is kept under its format's name, so that a conversation
// which resumes with another provider falls back on Text and Calls.
type Format string

// Keep packs the pieces of an assistant turn for Message.Raw, in a form that a JSON round trip does not change.
func (f Format) Keep(pieces []json.RawMessage) (json.RawMessage, error) {
	return json.Marshal(map[Format][]json.RawMessage{f: pieces})
}

// Kept returns the pieces that Keep packed, or none when the turn was not written in this format.
func (f Format) Kept(message model.Message) []json.RawMessage {
	var kept map[Format][]json.RawMessage
	if json.Unmarshal(message.Raw, &kept) != nil {
		return nil
	}
	return kept[f]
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

// ResultText words a result for such a format.
func ResultText(result model.Result) string {
	if result.Failed {
		return FailedPrefix + result.Text
	}
	return result.Text
}

// Estimate counts the tokens that a server did not, so that a priced model never looks free.
func Estimate(bytes int) int {
	const bytesPerToken = 3 // code runs nearer four, so this errs high
	return bytes/bytesPerToken + 1
}
