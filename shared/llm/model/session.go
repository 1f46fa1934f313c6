package model

import "io"

// Session holds what an adapter keeps open between the requests of one conversation, such as a running program.
// It is never stored: an adapter must be able to go on from the Request alone.
type Session struct {
	Open io.Closer
}

// Close releases what is open. The Session can then be used again.
func (s *Session) Close() {
	if s.Open != nil {
		_ = s.Open.Close() // the conversation's outcome does not depend on it
		s.Open = nil
	}
}
