package openai

import (
	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"
	"github.com/openai/openai-go/v3/shared"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/internal/httpcall"
)

func params(id string, request model.Request) responses.ResponseNewParams {
	body := responses.ResponseNewParams{
		Model:     id,
		Store:     sdk.Bool(false),
		Include:   []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent},
		Reasoning: shared.ReasoningParam{Effort: shared.ReasoningEffort(request.Effort)},
	}
	if request.System != "" {
		body.Instructions = sdk.String(request.System)
	}
	if request.MaxTokens > 0 {
		body.MaxOutputTokens = sdk.Int(int64(request.MaxTokens))
	}
	if request.WebSearches > 0 {
		body.Tools = append(body.Tools, responses.ToolUnionParam{OfWebSearch: &responses.WebSearchToolParam{Type: responses.WebSearchToolTypeWebSearch}})
		body.MaxToolCalls = sdk.Int(int64(request.WebSearches)) // counts built-in tools only
	}
	for _, tool := range request.Tools {
		// Strict mode, the default here, would make every optional argument required.
		function := responses.FunctionToolParam{Name: tool.Name, Description: sdk.String(tool.Description), Strict: sdk.Bool(false)}
		function.SetExtraFields(map[string]any{"parameters": tool.Schema}) // as written: a map would reorder it
		body.Tools = append(body.Tools, responses.ToolUnionParam{OfFunction: &function})
	}
	for _, message := range request.Messages {
		body.Input.OfInputItemList = append(body.Input.OfInputItemList, items(message)...)
	}
	return body
}

func items(message model.Message) (input []responses.ResponseInputItemUnionParam) {
	for _, item := range format.Kept(message) {
		input = append(input, param.Override[responses.ResponseInputItemUnionParam](item))
	}
	if input != nil {
		return input
	}
	for _, result := range message.Results {
		item := responses.ResponseInputItemParamOfFunctionCallOutput(httpcall.ResultText(result))
		item.OfFunctionCallOutput.CallID = sdk.String(result.CallID)
		input = append(input, item)
	}
	if message.Text != "" {
		input = append(input, responses.ResponseInputItemParamOfMessage(message.Text, responses.EasyInputMessageRole(message.Role)))
	}
	for _, call := range message.Calls {
		input = append(input, responses.ResponseInputItemParamOfFunctionCall(httpcall.Arguments(call), call.ID, call.Name))
	}
	return input
}
