package backtesting

import (
	"math"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/repo/fixes"
	"github.com/saturday/saturday/shared/stage/fixjudge"
)

// Report is the result of a backtest, or of planning one. Its text is masked, and untrusted.
type Report struct {
	Repo   string `json:"repo"`
	Commit string `json:"commit"`
	Head   string `json:"head"`
	Topic  string `json:"topic"`
	// Commits counts those that were searched, and LeftOut the fixes among them that are not cases.
	Commits int                  `json:"commits"`
	LeftOut map[fixes.Reason]int `json:"left_out"`
	Cases   []*Case              `json:"cases"`

	// Plan is set by planning, and Recall by a scout. Both are nil if there is nothing to look for.
	Plan   *Plan   `json:"plan,omitempty"`
	Recall *Recall `json:"recall,omitempty"`
	// Findings are all that the scout kept, whether or not they match a case.
	Findings []finding.Finding  `json:"findings,omitempty"`
	Coverage *briefing.Coverage `json:"coverage,omitempty"`
	// TestsNotRun says why the tests of some fixes were not run.
	TestsNotRun string `json:"tests_not_run,omitempty"`
	// Troubles say why the backtest is incomplete.
	Troubles []string     `json:"troubles,omitempty"`
	Spent    money.Amount `json:"spent"`
	Cap      money.Amount `json:"cap"`
}

// Plan is the size and the price of a backtest that reads everything.
type Plan struct {
	Slices int          `json:"slices"`
	Low    money.Amount `json:"low"`
	High   money.Amount `json:"high"`
}

// Case is a later fix whose faulty lines were in the commit.
type Case struct {
	Fix   string           `json:"fix"`
	At    time.Time        `json:"at"`
	Title string           `json:"title"`
	Paths []string         `json:"paths"`
	Test  fixes.TestResult `json:"test"`
	Found bool             `json:"found"`
	// Result is empty in a plan.
	Result Result `json:"result,omitempty"`
	// Defect is the bug in the judge's words, and Reason is why it has this result.
	Defect string `json:"defect,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Finding is the id of the one among Report.Findings that reports it.
	Finding string `json:"finding,omitempty"`

	fix   fixes.Fix
	shown fixjudge.Shown
}

// Result is what became of a case.
type Result string

// The results. Only the first four count as bugs that were present.
const (
	Found     Result = "found"
	Missed    Result = "missed"
	Unread    Result = "unread"    // the scout was never shown its lines
	Unmatched Result = "no answer" // the judge did not say whether a finding reports it

	NotABug         Result = "not a bug"
	IntroducedLater Result = "introduced later"
	Unchecked       Result = "unchecked" // the judge did not say whether it is a bug
)

func (r Report) bugs() []*Case {
	return slices.DeleteFunc(slices.Clone(r.Cases), func(c *Case) bool {
		return !slices.Contains([]Result{Found, Missed, Unread, Unmatched}, c.Result)
	})
}

// Recall is how many of the bugs were found.
type Recall struct {
	Found  int `json:"found"`
	Bugs   int `json:"bugs"`
	Unread int `json:"unread"`
	// Low and High bound the share with 95% confidence. A bug that is unread or has no answer is a miss in Low, and found
	// in High.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

func recallOf(bugs []*Case) *Recall {
	count := map[Result]int{}
	for _, c := range bugs {
		count[c.Result]++
	}
	r := &Recall{Found: count[Found], Bugs: len(bugs), Unread: count[Unread]}
	r.Low, _ = wilson(r.Found, r.Bugs)
	_, r.High = wilson(r.Found+r.Unread+count[Unmatched], r.Bugs)
	return r
}

// wilson is the 95% Wilson interval of a share, to three places. Unlike a bootstrap, it has width at none and at all.
func wilson(hits, total int) (low, high float64) {
	const z = 1.96
	k, n := float64(hits), float64(total)
	middle, half := (k+z*z/2)/(n+z*z), z*math.Sqrt(k*(n-k)/n+z*z/4)/(n+z*z)
	return math.Round(1000*max(middle-half, 0)) / 1000, math.Round(1000*(middle+half)) / 1000
}
