package cli

import (
	"fmt"

	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/safety/escape"
)

const eraseLine = "\r\x1b[K"

// progress shows where work has got to, on standard error: in place on a terminal, else a line a turn.
// The returned stop clears it away.
func (p *program) progress() (show func(flow.Progress), stop func()) {
	width, live := p.screen(p.Err)
	show = func(at flow.Progress) {
		line := escape.Line(fmt.Sprintf("%s · turn %d · %s", at.Doing, at.Turn, at.Spent))
		if at.Turn == 0 {
			line = at.Doing
		}
		switch {
		case live:
			fmt.Fprint(p.Err, eraseLine, escape.Cut(line, max(width-1, 40)))
		case at.Turn > 0: // the rest is over in a moment, and not worth a line in a log
			fmt.Fprintln(p.Err, line)
		}
	}
	return show, func() {
		if live {
			fmt.Fprint(p.Err, eraseLine)
		}
	}
}
