package anthropic

import (
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/internal/httpcall"
)

func (a adapter) params(request model.Request) sdk.MessageNewParams {
	mark := sdk.CacheControlEphemeralParam{TTL: "5m"}
	if a.hourCache {
		mark.TTL = "1h"
	}
	body := sdk.MessageNewParams{Model: a.provider.ID, MaxTokens: int64(request.MaxTokens)}
	body.OutputConfig.Effort = sdk.OutputConfigEffort(request.Effort)
	if request.WebSearches > 0 {
		search := sdk.WebSearchTool20250305Param{MaxUses: sdk.Int(int64(request.WebSearches))}
		body.Tools = append(body.Tools, sdk.ToolUnionParam{OfWebSearchTool20250305: &search})
	}
	for i, tool := range request.Tools {
		sent := sdk.ToolParam{Name: tool.Name, Description: sdk.String(tool.Description), InputSchema: param.Override[sdk.ToolInputSchemaParam](tool.Schema)}
		if i == len(request.Tools)-1 {
			sent.CacheControl = mark
		}
		body.Tools = append(body.Tools, sdk.ToolUnionParam{OfTool: &sent})
	}
	if request.System != "" {
		body.System = []sdk.TextBlockParam{{Text: request.System, CacheControl: mark}}
	}
	// The ends of this request and of the one before are both marked. A mark looks back only 20 blocks,
	// so after many parallel calls the newest alone would miss the cache.
	marks := 2
	for _, message := range slices.Backward(request.Messages) {
		switch content := blocks(message); {
		case len(content) == 0: // a reply may be empty, a message may not
		case message.Role == model.Assistant:
			body.Messages = append(body.Messages, sdk.NewAssistantMessage(content...))
		default:
			if marks > 0 {
				marks--
				markBlock(content[len(content)-1], mark)
			}
			body.Messages = append(body.Messages, sdk.NewUserMessage(content...))
		}
	}
	slices.Reverse(body.Messages)
	return body
}

func markBlock(block sdk.ContentBlockParamUnion, mark sdk.CacheControlEphemeralParam) {
	if block.OfText != nil {
		block.OfText.CacheControl = mark
	} else if block.OfToolResult != nil {
		block.OfToolResult.CacheControl = mark
	}
}

func blocks(message model.Message) (content []sdk.ContentBlockParamUnion) {
	for _, block := range format.Kept(message) {
		content = append(content, param.Override[sdk.ContentBlockParamUnion](block))
	}
	if content != nil {
		return content
	}
	for _, result := range message.Results {
		block := sdk.NewToolResultBlock(result.CallID, result.Text, result.Failed)
		if strings.TrimSpace(result.Text) == "" {
			block = sdk.NewToolResultBlock(result.CallID, "(empty)", result.Failed) // blank text is refused
		}
		content = append(content, block)
	}
	if strings.TrimSpace(message.Text) != "" {
		content = append(content, sdk.NewTextBlock(message.Text))
	}
	for _, call := range message.Calls {
		content = append(content, sdk.NewToolUseBlock(call.ID, json.RawMessage(httpcall.Arguments(call)), call.Name))
	}
	return content
}

func readReply(message sdk.Message) (reply model.Reply, err error) {
	var pieces []json.RawMessage
	for _, block := range message.Content {
		pieces = append(pieces, json.RawMessage(block.RawJSON()))
		reply.Message.Text += block.Text
		if block.Type == "tool_use" {
			reply.Message.Calls = append(reply.Message.Calls, model.Call{ID: block.ID, Name: block.Name, Arguments: string(block.Input)})
		}
		for _, cited := range block.Citations {
			reply.Citations = append(reply.Citations, model.Citation{URL: cited.URL, Title: cited.Title, Text: cited.CitedText})
		}
	}
	used, hour := message.Usage, message.Usage.CacheCreation.Ephemeral1hInputTokens
	reply.Usage = model.Usage{
		Input: int(used.InputTokens), CacheRead: int(used.CacheReadInputTokens), Output: int(used.OutputTokens),
		CacheWrite: int(max(0, used.CacheCreationInputTokens-hour)), CacheWriteHour: int(hour),
		Searches: int(used.ServerToolUse.WebSearchRequests),
	}
	reply.Stop, reply.Detail = stop(message)
	reply.Message.Raw, err = format.Keep(pieces)
	return reply, err
}

func stop(message sdk.Message) (model.Stop, string) {
	switch message.StopReason {
	case "end_turn", "stop_sequence":
		return model.Ended, ""
	case "tool_use":
		return model.Called, ""
	case "pause_turn":
		return model.Paused, ""
	case "max_tokens":
		return model.CutOff, ""
	case "schema_enforcement_failed":
		return model.Malformed, ""
	case "model_context_window_exceeded":
		return model.Overflow, ""
	case "refusal":
		return model.Refused, strings.TrimSpace(string(message.StopDetails.Category) + " " + message.StopDetails.Explanation)
	}
	return model.Unknown, string(message.StopReason)
}
