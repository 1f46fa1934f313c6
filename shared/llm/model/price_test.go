package model_test

import (
	"testing"

	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/llm/model"
)

func TestListPrices(t *testing.T) {
	const m = 1_000_000
	every := model.Usage{Input: m, CacheWrite: m, CacheWriteHour: m, CacheRead: m, Output: m, Searches: 3}
	for _, c := range []struct {
		name  string
		usage model.Usage
		want  money.Amount
	}{
		{"anthropic/claude-opus-5-6", every, (400 + 500 + 800 + 20 + 2000 + 3) * money.Cent},
		{"anthropic/claude-sonnet-5-5", model.Usage{Output: m}, 1000 * money.Cent},
		{"anthropic/claude-fable-5-1", model.Usage{Output: m}, 5000 * money.Cent},
		{"bedrock/global.anthropic.claude-opus-5-6", model.Usage{Output: m}, 2000 * money.Cent},
		{"bedrock/eu.anthropic.claude-opus-5-6", model.Usage{Output: m}, 2200 * money.Cent},
		{"anthropic/claude-haiku-5-5", model.Usage{Input: 100_000}, money.Cent},
		{"anthropic/claude-haiku-5-5", model.Usage{Input: 100_000, CacheRead: m}, 10 * money.Cent}, // a long prompt
		{"anthropic/claude-haiku-5-5", model.Usage{CacheRead: 1}, 1},                               // rounded up
	} {
		if price, ok := model.ListPrice(c.name); !ok || price.Cost(c.usage) != c.want {
			t.Errorf("%s: %+v costs %d, want %d", c.name, c.usage, price.Cost(c.usage), c.want)
		}
	}
	for _, name := range []string{"anthropic/claude-opus-5-7", "bedrock/us-gov.anthropic.claude-opus-5-6", "compatible/claude-opus-5-6", ""} {
		if price, ok := model.ListPrice(name); ok {
			t.Errorf("%q is priced at %+v", name, price)
		}
	}
}

func TestNoCallCostsMoreThanItsWorstCase(t *testing.T) {
	price, _ := model.ListPrice("anthropic/claude-haiku-5-5")
	for _, n := range []int{1, 100_000, 100_001} {
		for _, usage := range []model.Usage{{Input: n}, {CacheWrite: n}, {CacheWriteHour: n}, {CacheRead: n}} {
			usage.Output, usage.Searches = 500, 2
			if cost, worst := price.Cost(usage), price.Worst(n, 500, 2); cost > worst {
				t.Errorf("%+v costs %d, over %d", usage, cost, worst)
			}
		}
	}
}
