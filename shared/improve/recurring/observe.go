package recurring

import (
	"fmt"
	"time"

	"github.com/saturday/saturday/shared/domain/correction"
)

// ObservedFor is how long a merged change is observed.
const ObservedFor = 30 * day

// Observation counts a group's corrections in the Window before a change was merged, and in the ObservedFor after.
type Observation struct {
	Before int `json:"before"`
	After  int `json:"after"`
}

// Observe counts a group's corrections on each side of a merge.
func Observe(key Key, all []correction.Correction, merged time.Time) Observation {
	var o Observation
	for _, c := range all {
		switch since := c.At.Sub(merged); {
		case !key.Holds(c) || since < -Window || since > ObservedFor:
		case since > 0:
			o.After++
		default:
			o.Before++
		}
	}
	return o
}

func (o Observation) String() string {
	return fmt.Sprintf("Corrections of this pattern per 30 days: %g before the merge (%d in 60 days), and %d after. "+
		"This is an observation, not proof: other things changed in that time too.", float64(o.Before)*float64(ObservedFor)/float64(Window), o.Before, o.After)
}
