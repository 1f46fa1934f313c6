package scout

import (
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/llm/model"
)

const (
	// A slice is small enough that a model attends to all of it, and large enough to be worth a conversation.
	maxSliceBytes = 48 << 10
	minSliceBytes = 4 << 10
	// overheadBytes is about what the prompt, the tools, the topic and the outline add to an opening.
	overheadBytes = 16 << 10
	overviewBytes = 40 << 10
	bytesPerToken = 3.5
)

// sliceBytes is the size of slice that a model can be paid to read, even at the worst case that each call reserves.
// It takes at most a quarter of the context, which leaves room to read other files and to reply.
func sliceBytes(reader model.Choice, limit money.Amount) int {
	const reply = 4_000 // tokens
	size := maxSliceBytes
	if reader.ContextSize > 0 {
		size = min(size, int(float64(reader.ContextSize)/4*bytesPerToken))
	}
	for size > minSliceBytes && reader.Price.Worst(size+overheadBytes, reply, 0) > limit.Percent(researchShare) {
		size = max(size/2, minSliceBytes)
	}
	return size
}

// effort is a guess at how much a model does in one session. It decides when to stop starting sessions and what
// --plan quotes. The cap never rests on it.
type effort struct {
	turns int
	// read and written are tokens of tool results and of output, over all turns.
	read, written int
	// claims is how many it reports.
	claims int
}

var (
	light = effort{turns: 2, read: 1_000, written: 1_500}
	usual = effort{turns: 4, read: 6_000, written: 5_000, claims: 2}
	heavy = effort{turns: 8, read: 20_000, written: 12_000, claims: 5}
)

// SliceCost is the usual cost of reading so many bytes of source, with the second pass of what is reported.
func SliceCost(reader, judge model.Price, bytes int) money.Amount {
	slices := max((bytes+maxSliceBytes-1)/maxSliceBytes, 1)
	return (usual.session(reader, bytes/slices) + usual.review(judge)*money.Amount(usual.claims)) * money.Amount(slices)
}

// session prices a conversation that opens with so many bytes of source.
func (e effort) session(price model.Price, bytes int) money.Amount {
	return e.cost(price, int(float64(bytes+overheadBytes)/bytesPerToken))
}

// review prices the second pass of one claim, which is about a third of a session's work.
func (e effort) review(price model.Price) money.Amount {
	const opening = 3_000 // tokens
	return effort{turns: max(e.turns/2, 1), read: e.read / 3, written: e.written / 3}.cost(price, opening)
}

// reproduction prices the attempt to reproduce one claim, which is about two thirds of a session's work.
func (e effort) reproduction(price model.Price) money.Amount {
	const opening = 7_000 // tokens
	return effort{turns: e.turns, read: e.read * 2 / 3, written: e.written * 2 / 3}.cost(price, opening)
}

func (e effort) cost(price model.Price, opening int) money.Amount {
	price.CacheWrite = max(price.CacheWrite, price.Input)
	grown := opening + e.read + e.written
	return price.Cost(model.Usage{CacheWrite: grown, CacheRead: (e.turns - 1) * (opening + grown) / 2, Output: e.written})
}
