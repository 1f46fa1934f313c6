package anthropic

import (
	"github.com/tidwall/gjson"

	"github.com/saturday/saturday/shared/llm/model"
)

// Stream joins the events of one reply that another program has received and passed on.
type Stream struct{ answer answer }

// Add takes the next event.
func (s *Stream) Add(event gjson.Result) error { return s.answer.add(event) }

// Reply returns the turn, which is whole once message_stop has arrived.
func (s *Stream) Reply() model.Reply { return s.answer.reply() }
