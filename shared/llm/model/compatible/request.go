package compatible

import (
	"encoding/json"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/shared"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/internal/httpcall"
)

type messageParam = openai.ChatCompletionMessageParamUnion

func params(id string, request model.Request) openai.ChatCompletionNewParams {
	body := openai.ChatCompletionNewParams{
		Model:           id,
		ReasoningEffort: shared.ReasoningEffort(request.Effort),
		StreamOptions:   openai.ChatCompletionStreamOptionsParam{IncludeUsage: openai.Bool(true)},
	}
	for _, tool := range request.Tools {
		function := shared.FunctionDefinitionParam{Name: tool.Name, Description: openai.String(tool.Description)}
		function.SetExtraFields(map[string]any{"parameters": tool.Schema}) // as written: a map would reorder it
		body.Tools = append(body.Tools, openai.ChatCompletionFunctionTool(function))
	}
	if request.System != "" {
		body.Messages = append(body.Messages, openai.SystemMessage(request.System))
	}
	for _, message := range request.Messages {
		if message.Role == model.Assistant {
			body.Messages = append(body.Messages, assistantTurn(message))
			continue
		}
		for _, result := range message.Results {
			body.Messages = append(body.Messages, openai.ToolMessage(httpcall.ResultText(result), result.CallID))
		}
		if message.Text != "" {
			body.Messages = append(body.Messages, openai.UserMessage(message.Text))
		}
	}
	return body
}

func assistantTurn(message model.Message) messageParam {
	if kept := format.Kept(message); len(kept) == 1 {
		return param.Override[messageParam](kept[0])
	}
	built := turn{Role: model.Assistant, Content: message.Text}
	for _, call := range message.Calls {
		built.Calls = append(built.Calls, toolCall{ID: call.ID, Type: "function", Function: function{call.Name, httpcall.Arguments(call)}})
	}
	data, _ := json.Marshal(built) // strings always encode
	return param.Override[messageParam](json.RawMessage(data))
}
