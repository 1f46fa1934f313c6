package gate

import (
	"fmt"

	"github.com/saturday/saturday/shared/improve/stats"
)

// Hopeless reports whether a held-out run should stop, given the first half of its planned cases.
// A run that stops is always refused, so stopping cannot make a false admission likelier.
func Hopeless(sofar []Case, planned int, o Options) bool {
	if planned < Fewest {
		return false
	}
	change := points(stats.Mean(changes(sofar)))
	if ratio, _ := Cheaper(sofar); o.Plain || o.Margin > 0 || (ratio != nil && ratio.Mean < 1) {
		// It needs no gain, so stop only if it has already lost more than the whole set allows.
		return change*float64(len(sofar))/float64(planned) < -Delta
	}
	return change <= 0
}

// StoppedEarly turns the report on a hopeless run's cases into a refusal.
func (r Report) StoppedEarly(planned int) Report {
	r.Admit, r.Lacks = false, 0
	r.Reason = fmt.Sprintf("it changed quality by %+.1f points on the first %d of %d held-out cases, so the rest were not run", r.Change, r.Heldout, planned)
	return r
}

// Losing reports whether a candidate should be dropped part of the way through the tune cases. That is when it is
// shown to lose more than margin points or, with no margin, could not make up its losses by scoring 1 on every case that
// is left. Room is what the baseline's scores on those cases fall short of 1, in total.
func Losing(sofar []Case, room, margin float64) bool {
	spare := shifted(changes(sofar), margin)
	return lost(spare) || (margin == 0 && stats.Mean(spare)*float64(len(spare))+room < -stats.Tiny)
}
