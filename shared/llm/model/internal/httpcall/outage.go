package httpcall

import (
	"net/http"
	"sync/atomic"
)

// Health remembers how a server has behaved, which decides how long an outage is waited out. Conversations that run
// at once share it.
type Health struct {
	replied atomic.Bool // it has given a reply, so the address and the request are right
	down    atomic.Bool // an outage has outlasted the wait, and no reply has come since
}

// How often a call is tried. The waits start at half a second and double.
const (
	fewTries  = 4 // 3.5 seconds
	moreTries = 6 // 15.5 seconds
	mostTries = 8 // about a minute
)

// tries is how often to try a call that fails with this status, or with 0 when the server cannot be reached.
func (h *Health) tries(status int) int {
	switch {
	case h.down.Load(), status == http.StatusInternalServerError: // a 500 is as often about the request as the server
		return fewTries
	case h.replied.Load():
		return mostTries
	case status == 0:
		return fewTries
	}
	return moreTries
}

func (h *Health) succeeded() {
	h.replied.Store(true)
	h.down.Store(false)
}
