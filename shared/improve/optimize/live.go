package optimize

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/improve/gate"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/improve/stats"
)

// ErrHarnessIgnored refuses a suite on which a search would win by deleting the harness.
var ErrHarnessIgnored = errors.New("the suite cannot tell a good harness from a bad one; " +
	"make its scorer run the candidate instead of replaying recorded outputs")

// checkScorerUsesHarness scores a harness that should do badly. A crash proves nothing, since a scorer can load a
// candidate and still replay stored scores.
func (s *session) checkScorerUsesHarness(ctx context.Context) error {
	files, what := s.Degenerate, "replaced by the suite's degenerate one"
	if files == nil {
		files, what = edit.Emptied(s.Incumbent().Files), "emptied"
	}
	hash := harness.New(files...).Hash()
	if s.Live = s.Live || s.RunsHarness; s.Live || s.Crashed == hash {
		return nil
	}
	runs, err := s.runner().Score(ctx, files, s.Tune, s.Repeats)
	if stop := s.stopsSearch(ctx, err); stop != nil {
		return stop
	}
	changes := s.qualityChanges(runs)
	switch broken := slices.IndexFunc(runs, isBroken); {
	case stats.Mean(changes) < -stats.Tiny:
		s.Live = true
		return nil
	case err == nil && broken < 0:
		return fmt.Errorf("quality on %s does not fall when the harness is %s, so %w", briefing.Count(len(s.Tune), "tune case", "tune cases"), what, ErrHarnessIgnored)
	case err == nil:
		err = errors.New(runs[broken].Error)
	}
	s.Crashed = hash
	s.Log(fmt.Sprintf("The scorer fails when the harness is %s, which proves nothing, so some candidate must change the quality: %v", what, err))
	return nil
}

// checkQualityMoved refuses a search whose scorer has never been seen to respond to the harness.
func (s *session) checkQualityMoved(context.Context) error {
	if s.Live || !slices.ContainsFunc(s.Candidates[1:], scored) {
		return nil
	}
	return fmt.Errorf("no candidate changed the quality of any case, so it seems that %w. "+
		"If it does, name a bad harness that still runs, as degenerate in suite.yaml", ErrHarnessIgnored)
}

// noteMovement records that the scorer responds to the harness, if a candidate's runs show it.
func (s *session) noteMovement(runs []score.Run) {
	s.Live = s.Live || slices.ContainsFunc(s.qualityChanges(runs), func(change float64) bool { return max(change, -change) > stats.Tiny })
}

// qualityChanges compares each case with the incumbent's, leaving out the runs that broke.
func (s *session) qualityChanges(runs []score.Run) (changes []float64) {
	whole := func(runs []score.Run) []score.Run { return slices.DeleteFunc(slices.Clone(runs), isBroken) }
	for _, c := range gate.Pair(score.Tune, whole(s.Incumbent().Runs), whole(runs)) {
		changes = append(changes, stats.Mean(c.Candidate)-stats.Mean(c.Baseline))
	}
	return changes
}

func isBroken(r score.Run) bool { return r.Error != "" }
