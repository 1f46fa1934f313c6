package modeltest

import (
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/saturday/saturday/shared/llm/model"
)

const (
	lookBack = 20 // blocks that a mark checks, its own included
	// leastCached is the largest minimum that any model has, so that a simulated bill errs high.
	leastCached = 4096
)

// prefix is a prompt up to the end of one block.
type prefix struct {
	digest string
	tokens int
	life   time.Duration // zero unless the block has a cache_control mark
}

// prompt holds every prefix of a request, in the order tools, system, messages.
type prompt []prefix

func (p prompt) whole() prefix {
	if len(p) == 0 {
		return prefix{}
	}
	return p[len(p)-1]
}

func (p prompt) digest() string { return p.whole().digest }

// add appends a block whose text is size bytes long. Equal blocks in different scopes are different prompts.
func (p *prompt) add(scope string, b block, size int) {
	next := prefix{
		digest: fmt.Sprintf("%x", sha256.Sum256([]byte(p.digest()+scope+string(b.unmarked)))),
		tokens: p.whole().tokens + tokens(size),
	}
	if b.Mark != nil {
		next.life = 5 * time.Minute
		if b.Mark.TTL == "1h" {
			next.life = time.Hour
		}
	}
	*p = append(*p, next)
}

func (p prompt) marks() (n int) {
	for _, at := range p {
		if at.life > 0 {
			n++
		}
	}
	return n
}

// promptCache follows Anthropic's published rules. Only a marked prefix is ever stored.
type promptCache struct{ entries map[string]cached }

type cached struct {
	used time.Time
	life time.Duration
}

// use reads and writes the cache as a request would, and splits its prompt by price.
func (c *promptCache) use(p prompt, now time.Time) model.Usage {
	if c.entries == nil {
		c.entries = map[string]cached{}
	}
	var usage model.Usage
	for i, at := range p {
		if at.life > 0 {
			usage.CacheRead = max(usage.CacheRead, c.read(p[max(0, i+1-lookBack):i+1], now))
		}
	}
	for _, at := range p {
		if at.life == 0 || at.tokens < leastCached {
			continue
		}
		c.entries[at.digest] = cached{used: now, life: at.life}
		if fresh := max(0, at.tokens-usage.Prompt()); at.life == time.Hour {
			usage.CacheWriteHour += fresh
		} else {
			usage.CacheWrite += fresh
		}
	}
	usage.Input = p.whole().tokens - usage.Prompt()
	return usage
}

// read renews the longest live prefix of a window, and returns its size.
func (c *promptCache) read(window prompt, now time.Time) int {
	for i := len(window) - 1; i >= 0; i-- {
		if entry, ok := c.entries[window[i].digest]; ok && now.Sub(entry.used) < entry.life {
			c.entries[window[i].digest] = cached{used: now, life: entry.life}
			return window[i].tokens
		}
	}
	return 0
}
