package compatible

import (
	"cmp"
	"math"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/internal/httpcall"
)

func (a *answer) count(path string) int { return max(0, int(a.usage.Get(path).Int())) }

// tokens returns the usage, with an estimate for any count that the server left out.
func (a *answer) tokens(requestBytes int) model.Usage {
	prompt := cmp.Or(a.count("prompt_tokens"), httpcall.Estimate(requestBytes))
	read := min(cmp.Or(a.count("prompt_tokens_details.cached_tokens"), a.count("prompt_cache_hit_tokens")), prompt)
	written := min(a.count("prompt_tokens_details.cache_write_tokens"), prompt-read)
	output := cmp.Or(a.output(), httpcall.Estimate(a.size()))
	return model.Usage{Input: prompt - read - written, CacheRead: read, CacheWrite: written, Output: output, Charged: charged(a.usage)}
}

// output includes reasoning, which xAI and Gemini leave out of completion_tokens.
func (a *answer) output() int {
	output := a.count("completion_tokens")
	if reasoning := cmp.Or(a.count("completion_tokens_details.reasoning_tokens"), a.count("reasoning_tokens")); reasoning > output {
		output += reasoning // too many to have been part of it
	}
	if prompt := a.count("prompt_tokens"); prompt > 0 {
		return max(output, a.count("total_tokens")-prompt)
	}
	return output
}

// charged is the cost that OpenRouter or xAI reports, or zero.
func charged(usage gjson.Result) money.Amount {
	const ticksPerDollar, most = 1e10, 1e6
	dollars := cmp.Or(usage.Get("cost").Float(), usage.Get("cost_in_usd_ticks").Float()/ticksPerDollar)
	if usage.Get("is_byok").Bool() { // the cost is then only the gateway's fee, and the vendor bills the rest
		dollars += usage.Get("cost_details.upstream_inference_cost").Float()
	}
	if math.IsNaN(dollars) || dollars <= 0 {
		return 0
	}
	return max(1, money.Dollars(min(dollars, most)))
}

// smallestContext is the smallest context that servers run with. A lower count is not a sign of a full one.
const smallestContext = 2048

// promptWasCut reports whether the server counted fewer tokens than the prompt must hold. Ollama drops what does not
// fit its context, and only this count shows it.
func promptWasCut(request model.Request, counted int) bool {
	if counted < smallestContext {
		return false
	}
	// A prompt only grows, unless a user's text lets the chat template drop earlier reasoning.
	if n := len(request.Messages); n > 2 && request.Messages[n-1].Text == "" {
		if kept := format.Kept(request.Messages[n-2]); len(kept) > 1 {
			before := int(gjson.ParseBytes(kept[1]).Int())
			if atLimit := counted%1024 <= 2; counted < before || counted == before && atLimit {
				return true
			}
		}
	}
	return counted < leastTokens(request)
}

// leastTokens is a count that no tokenizer goes below: a token for each word, and no more than one for five bytes.
func leastTokens(request model.Request) int {
	texts := []string{request.System}
	for _, tool := range request.Tools {
		texts = append(texts, tool.Description)
	}
	for _, message := range request.Messages {
		texts = append(texts, message.Text)
		for _, result := range message.Results {
			texts = append(texts, result.Text)
		}
	}
	words, bytes := 0, 0
	for _, text := range texts {
		bytes += len(text)
		for range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) }) {
			words++
		}
	}
	return min(words, bytes/5)
}
