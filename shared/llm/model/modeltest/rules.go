package modeltest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/saturday/saturday/shared/llm/model"
)

// checkConversation holds the rule that every vendor has: each call is answered once, in the very next message.
func checkConversation(request model.Request) error {
	if len(request.Messages) == 0 {
		return errors.New("messages: at least one message is required")
	}
	var open []model.Call
	for i, message := range request.Messages {
		for _, result := range message.Results {
			at := slices.IndexFunc(open, func(call model.Call) bool { return call.ID == result.CallID })
			if at < 0 {
				return fmt.Errorf("messages.%d: result %q answers no call in the message before", i, result.CallID)
			}
			open = slices.Delete(open, at, at+1)
		}
		if len(open) > 0 {
			break
		}
		open = slices.Clone(message.Calls)
	}
	if len(open) > 0 {
		return fmt.Errorf("call %q has no result in the next message", open[0].ID)
	}
	return nil
}
