package cli

import (
	"fmt"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/safety/escape"
)

const eraseLine = "\r\x1b[K"

// progress reports progress on standard error. A terminal gets one line that is rewritten, and stop erases it.
// Any other stream gets a line for each model turn.
func (p *program) progress() (show func(flow.Progress), stop func()) {
	width, live := p.screen(p.Err)
	last := ""
	show = func(at flow.Progress) {
		line := escape.Line(fmt.Sprintf("%s · turn %d · %s", at.Doing, at.Turn, at.Spent))
		if at.Unit != "" {
			line = fmt.Sprintf("%s · %d of %d %s done · %s · %s", escape.Line(at.Doing), at.Done, at.Total, at.Unit, briefing.Count(at.Findings, "finding", "findings"), at.Spent)
		} else if at.Turn == 0 {
			line = at.Doing
		}
		switch {
		case at.Waiting && live:
			fmt.Fprintln(p.Err, eraseLine+line)
		case live:
			fmt.Fprint(p.Err, eraseLine, escape.Cut(line, max(width-1, 40)))
		case (at.Turn > 0 || at.Waiting) && line != last: // other steps are too short to be worth a line in a log
			fmt.Fprintln(p.Err, line)
			last = line
		}
	}
	return show, func() {
		if live {
			fmt.Fprint(p.Err, eraseLine)
		}
	}
}
