package model

import "github.com/saturday/saturday/shared/domain/money"

// Usage counts the tokens of one call. No token is in two fields.
type Usage struct {
	Input          int `json:"input"`
	CacheWrite     int `json:"cache_write"`
	CacheWriteHour int `json:"cache_write_hour"`
	CacheRead      int `json:"cache_read"`
	Output         int `json:"output"` // thinking included
	Searches       int `json:"searches"`
	// Charged is the cost that the server itself reported, or zero.
	Charged money.Amount `json:"charged,omitempty"`
}

// Prompt is the size of the whole prompt, cached or not.
func (u Usage) Prompt() int { return u.Input + u.CacheWrite + u.CacheWriteHour + u.CacheRead }

// Price is what a model charges for a million tokens of each kind, and for one web search.
type Price struct {
	Input          money.Amount `json:"input"`
	Output         money.Amount `json:"output"`
	CacheWrite     money.Amount `json:"cache_write"`
	CacheWriteHour money.Amount `json:"cache_write_hour"`
	CacheRead      money.Amount `json:"cache_read"`
	Search         money.Amount `json:"search"`
	// Every token of a call costs LongFactor times as much when its prompt is over LongPrompt tokens.
	LongPrompt int `json:"long_prompt,omitempty"`
	LongFactor int `json:"long_factor,omitempty"`
}

// Cost prices a call, rounding up. The server's own figure outranks the price.
func (p Price) Cost(u Usage) money.Amount {
	if u.Charged > 0 {
		return u.Charged
	}
	const million = 1_000_000
	tokens := p.Input*money.Amount(u.Input) +
		p.CacheWrite*money.Amount(u.CacheWrite) +
		p.CacheWriteHour*money.Amount(u.CacheWriteHour) +
		p.CacheRead*money.Amount(u.CacheRead) +
		p.Output*money.Amount(u.Output)
	if p.LongFactor > 1 && u.Prompt() > p.LongPrompt {
		tokens *= money.Amount(p.LongFactor)
	}
	return (tokens+million-1)/million + p.Search*money.Amount(u.Searches)
}

// Worst is the most a call can cost: nothing is read from the cache, and the reply uses all of maxTokens.
func (p Price) Worst(promptTokens, maxTokens, searches int) money.Amount {
	p.Input = max(p.Input, p.CacheWrite, p.CacheWriteHour)
	return p.Cost(Usage{Input: promptTokens, Output: maxTokens, Searches: searches})
}
