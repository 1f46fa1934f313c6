package cli

import (
	"fmt"

	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/safety/escape"
)

const eraseLine = "\r\x1b[K"

// progress reports progress on standard error. A terminal gets one line that is rewritten, and stop erases it.
// Any other stream gets a line for each model turn.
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
		case at.Turn > 0: // other steps are too short to be worth a line in a log
			fmt.Fprintln(p.Err, line)
		}
	}
	return show, func() {
		if live {
			fmt.Fprint(p.Err, eraseLine)
		}
	}
}
