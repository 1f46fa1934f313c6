package modeltest

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/saturday/saturday/shared/llm/model"
)

// Dialect is a server's own way of speaking chat completions. The zero Dialect is OpenAI's.
type Dialect string

// The dialects.
const (
	OpenRouter Dialect = "OpenRouter" // in front of Claude
	DeepSeek   Dialect = "DeepSeek"
	Gemini     Dialect = "Gemini"
	XAI        Dialect = "xAI"
	Mistral    Dialect = "Mistral"
	VLLM       Dialect = "vLLM"
	Ollama     Dialect = "Ollama"
	LlamaCpp   Dialect = "llama.cpp"
)

// Dialects lists them.
func Dialects() []Dialect {
	return []Dialect{OpenRouter, DeepSeek, Gemini, XAI, Mistral, VLLM, Ollama, LlamaCpp}
}

// reasoning returns the deltas that come before the answer. Each model thinks "Let me see."
func (d Dialect) reasoning() []string {
	each := func(format string) []string {
		return []string{fmt.Sprintf(format, "Let me"), fmt.Sprintf(format, " see.")}
	}
	switch d {
	case OpenRouter:
		const detail = `{"reasoning_details":[{"type":"reasoning.text","format":"anthropic-claude-v1","index":0,`
		return append(each(detail+`"text":%q,"signature":null}]}`), detail+`"signature":"`+encrypted+`"}]}`)
	case DeepSeek: // a turn on which it does not think
		return []string{`{"reasoning_content":""}`, `{"reasoning_content":null}`}
	case Mistral:
		return each(`{"content":[{"type":"thinking","thinking":[{"type":"text","text":%q}]}]}`)
	case XAI, LlamaCpp:
		return each(`{"reasoning_content":%q}`)
	case VLLM, Ollama:
		return each(`{"reasoning":%q}`)
	default:
		return nil
	}
}

// call returns the deltas of a turn's i-th call.
func (d Dialect) call(turn Turn, i int) (deltas []string) {
	call, pieces := turn.Calls[i], turn.fragments(i)
	open := func(index, arguments string) string {
		return fmt.Sprintf(`{"tool_calls":[{%s"id":%s,"type":"function","function":{"name":%s,"arguments":%s}}]}`, index, encode(call.ID), encode(call.Name), encode(arguments))
	}
	switch d {
	case Gemini: // no index, and a signature on the first call only
		if i == 0 {
			return []string{open(`"extra_content":{"google":{"thought_signature":"`+encrypted+`"}},`, strings.Join(pieces, ""))}
		}
		return []string{open("", strings.Join(pieces, ""))}
	case Ollama, Mistral, XAI:
		return []string{open(`"index":0,`, strings.Join(pieces, ""))}
	default:
		deltas = []string{open(fmt.Sprintf(`"index":%d,`, i), "")}
		for _, piece := range pieces {
			deltas = append(deltas, fmt.Sprintf(`{"tool_calls":[{"index":%d,"function":{"arguments":%s}}]}`, i, encode(piece)))
		}
		return deltas
	}
}

// usage returns the fields that report usage. Half of the output counts as reasoning.
func (d Dialect) usage(u model.Usage) string {
	completion, reasoning := u.Output, u.Output/2
	if d == XAI || d == Gemini {
		completion -= reasoning
	}
	fields := fmt.Sprintf(`"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d`, u.Prompt(), completion, u.Prompt()+u.Output)
	cached := fmt.Sprintf(`,"prompt_tokens_details":{"cached_tokens":%d}`, u.CacheRead)
	thought := fmt.Sprintf(`,"completion_tokens_details":{"reasoning_tokens":%d}`, reasoning)
	const microdollars, ticks = 1e6, 10_000 // in a dollar, and in a microdollar
	switch d {
	case OpenRouter:
		return fields + cached + thought + fmt.Sprintf(`,"cost":%g,"is_byok":false`, float64(u.Charged)/microdollars)
	case XAI:
		return fields + cached + thought + fmt.Sprintf(`,"cost_in_usd_ticks":%d`, int64(u.Charged)*ticks)
	case DeepSeek:
		return fields + thought + fmt.Sprintf(`,"prompt_cache_hit_tokens":%d`, u.CacheRead)
	default:
		return fields + cached
	}
}

// check refuses a history that lacks what the server wants back.
func (d Dialect) check(messages []json.RawMessage) error {
	previous := ""
	for _, raw := range messages {
		m := gjson.ParseBytes(raw)
		role, called := m.Get("role").Str, m.Get("tool_calls").IsArray()
		switch {
		case d == Mistral && role == "user" && previous == "tool":
			return errors.New("Unexpected role 'user' after role 'tool'") //nolint:staticcheck // the server's words
		case !called:
		case d == OpenRouter && m.Get("reasoning_details.#.[text,signature]").Raw != `[["Let me see.","`+encrypted+`"]]`:
			return errors.New("messages.1.content.0: Invalid `signature` in `thinking` block")
		case d == DeepSeek && m.Get("reasoning_content").Type != gjson.String:
			return errors.New("the reasoning_content in the thinking mode must be passed back to the API")
		case d == Gemini && m.Get("tool_calls.0.extra_content.google.thought_signature").Str != encrypted:
			return errors.New("function call is missing a thought_signature")
		case d == Mistral && m.Get("content.0.thinking.0.text").Str != "Let me see.":
			return errors.New("the thinking part was not sent back")
		}
		previous = role
	}
	return nil
}

// fault is the body of an error.
func (d Dialect) fault(turn Turn) string {
	message := encode(turn.Text)
	switch d {
	case OpenRouter:
		return fmt.Sprintf(`{"error":{"code":%d,"message":"Provider returned error","metadata":{"raw":%s}}}`, turn.Status, encode(`{"error":{"message":`+string(message)+`}}`))
	case Gemini:
		return fmt.Sprintf(`[{"error":{"code":%d,"message":%s,"status":"INVALID_ARGUMENT"}}]`, turn.Status, message)
	case XAI:
		return fmt.Sprintf(`{"code":"Client specified an invalid argument","error":%s}`, message)
	case Mistral, VLLM:
		return fmt.Sprintf(`{"object":"error","message":%s,"type":"BadRequestError","code":%d}`, message, turn.Status)
	default:
		return openAIFault(turn)
	}
}

// overflow is how the server words a prompt that does not fit. Ollama says nothing.
func (d Dialect) overflow(limit, prompt int) error {
	words := "This model's maximum context length is %d tokens. However, you requested %d tokens."
	switch d {
	case Ollama:
		return nil
	case Gemini:
		words = "The input token count (%[2]d) exceeds the maximum number of tokens allowed (%[1]d)."
	case XAI:
		words = "This model's maximum prompt length is %d but the request contains %d tokens."
	case Mistral:
		words = "Prompt contains %[2]d tokens, too large for model with %[1]d maximum context length"
	case LlamaCpp:
		words = "request (%[2]d tokens) exceeds the available context size (%[1]d tokens), try increasing it"
	default:
	}
	return fmt.Errorf(words, limit, prompt)
}
