package model

import (
	"strings"

	"github.com/saturday/saturday/shared/domain/money"
)

// ListPrice returns the price that the vendor listed in December 2026 for a name such as "anthropic/claude-opus-5-6".
func ListPrice(name string) (Price, bool) {
	_, id, _ := strings.Cut(name, "/")
	if lookUp := ProviderOf(name).listPrice; lookUp != nil {
		return lookUp(id)
	}
	return Price{}, false
}

func anthropicPrice(id string) (Price, bool) { return claudePrice(id, 1) }

func bedrockPrice(id string) (Price, bool) {
	const regional = 1.1
	switch routing, id, _ := strings.Cut(id, "anthropic."); routing {
	case "global.":
		return claudePrice(id, 1)
	case "us-gov.": // GovCloud has higher prices of its own
		return Price{}, false
	default:
		return claudePrice(id, regional)
	}
}

// claudePrice matches whole ids only: a newer model of the same family may cost more.
// Where the vendor's cache price is not known, it is the highest ratio that any of its models has.
func claudePrice(id string, surcharge float64) (Price, bool) {
	priced := func(input, output, cacheRead float64) Price {
		return Price{
			Input:          money.Dollars(input * surcharge),
			Output:         money.Dollars(output * surcharge),
			CacheWrite:     money.Dollars(input * 1.25 * surcharge),
			CacheWriteHour: money.Dollars(input * 2 * surcharge),
			CacheRead:      money.Dollars(cacheRead * surcharge),
			Search:         money.Cent,
		}
	}
	switch id {
	case "claude-opus-5-6", "claude-opus-5-5":
		return priced(4, 20, 0.20), true
	case "claude-sonnet-5-6", "claude-sonnet-5-5", "claude-sonnet-5":
		return priced(2, 10, 0.20), true
	case "claude-fable-5-2":
		return priced(8, 40, 0.80), true
	case "claude-fable-5-1":
		return priced(10, 50, 0.25), true
	case "claude-haiku-5-5":
		price := priced(0.10, 0.50, 0.01)
		price.LongPrompt, price.LongFactor = 100_000, 5
		return price, true
	case "claude-opus-5", "claude-opus-4-8", "claude-opus-4-7":
		return priced(5, 25, 0.50), true
	}
	return Price{}, false
}
