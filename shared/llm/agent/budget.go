package agent

import "github.com/saturday/saturday/shared/domain/money"

// Budget is the spend of one run, shared by all its conversations.
type Budget struct {
	// Spent includes the worst case of a call in flight, so a call that dies keeps its reservation.
	Spent money.Amount `json:"spent"`
	// MaxCallCost is the most that one call has cost. No call reserves less, in case a server ignores the reply limit.
	MaxCallCost money.Amount `json:"dearest,omitempty"`

	reserved money.Amount
}

// Reserved is the part of Spent that is only held for calls in flight.
func (b *Budget) Reserved() money.Amount { return b.reserved }

// Room for one reply, thinking included, in tokens.
const (
	leastRoom      = 2_000
	usualRoom      = 16_000
	thoughtfulRoom = 64_000 // what Anthropic advises at the two highest efforts
)

// reservation is the room given to one call, and the most that it can cost.
type reservation struct {
	room     int
	worst    money.Amount
	squeezed bool // the cap left it less room than usual
}

// fullRoom is the room that a reply gets when money is no limit.
func (r loop) fullRoom(c *Conversation) int {
	room := usualRoom
	if r.Model.Effort == "xhigh" || r.Model.Effort == "max" {
		room = thoughtfulRoom
	}
	if c.LargeReplies {
		room *= 2
	}
	if r.Model.ContextSize > 0 { // vLLM refuses a request whose prompt and room together pass the context
		room = min(room, max(leastRoom, r.Model.ContextSize-c.promptEstimate(3)))
	}
	return room
}

// reserve finds the roomiest call that cannot pass the cap.
func (r loop) reserve(c *Conversation) (reservation, bool) {
	full := r.fullRoom(c)
	prompt := c.promptBound()
	for room := full; room >= leastRoom; room /= 2 {
		worst := max(r.Model.Price.Worst(prompt, room, c.WebSearches), r.Budget.MaxCallCost)
		if worst == 0 || r.Budget.Spent+worst <= r.Cap {
			return reservation{room: room, worst: worst, squeezed: room < full}, true
		}
	}
	return reservation{}, false
}

func (r loop) charge(c *Conversation, amount money.Amount) {
	r.Budget.Spent += amount
	c.Cost += amount
}

// settle replaces a reservation with the true cost.
func (r loop) settle(c *Conversation, held reservation, cost money.Amount) {
	r.charge(c, cost-held.worst)
	r.Budget.MaxCallCost = max(r.Budget.MaxCallCost, cost)
}
