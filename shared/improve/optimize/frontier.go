package optimize

import (
	"cmp"
	"slices"

	"github.com/saturday/saturday/shared/improve/gate"
	"github.com/saturday/saturday/shared/improve/stats"
)

// Incumbent is the harness that the search started from.
func (s *State) Incumbent() *Candidate { return s.Candidates[0] }

// AboveFloor reports whether a candidate was scored and its worst case is not under the floor.
func (s *State) AboveFloor(c *Candidate) bool {
	return c.Tune != nil && c.Tune.Worst > s.QualityFloor-stats.Tiny
}

// Frontier lists the candidates above the floor that no other matches on one of quality and cost and beats on the other,
// cheapest first. Of two that are equal on both, it keeps the earlier.
func (s *State) Frontier() []*Candidate {
	standing := slices.DeleteFunc(slices.Clone(s.Candidates), func(c *Candidate) bool { return !s.AboveFloor(c) })
	slices.SortStableFunc(standing, func(a, b *Candidate) int {
		return cmp.Or(compare(a.Tune.Cost, b.Tune.Cost), compare(b.Tune.Quality, a.Tune.Quality))
	})
	var frontier []*Candidate
	for _, c := range standing {
		if len(frontier) == 0 || compare(c.Tune.Quality, frontier[len(frontier)-1].Tune.Quality) > 0 {
			frontier = append(frontier, c)
		}
	}
	return frontier
}

func compare(a, b stats.Bounds) int {
	if max(a.Mean-b.Mean, b.Mean-a.Mean) < stats.Tiny {
		return 0
	}
	return cmp.Compare(a.Mean, b.Mean)
}

// KeepsQuality reports whether a candidate's tune quality is as high as the incumbent's and its parent's, so that an
// earlier gain is not traded for a small saving. With a margin, it may lose half of it; the gate gets the other half.
func (s *State) KeepsQuality(c *Candidate) bool {
	bar := s.Incumbent().Tune.Quality.Mean
	if parent := s.Named(c.Parent); parent != nil {
		bar = max(bar, parent.Tune.Quality.Mean)
	}
	return s.AboveFloor(c) && c.Tune.Quality.Mean > bar-s.Plan.Gate.Margin/200-stats.Tiny
}

// Leader is the best candidate so far for the goal. It is the parent of the next round, and finally goes to the gate.
func (s *State) Leader() *Candidate {
	if s.Chosen != "" {
		return s.Named(s.Chosen)
	}
	if t := s.Tournament; t != nil && t.Round == s.Round && s.Plan.Goal == Quality {
		return s.Named(t.Names[0])
	}
	holding := slices.DeleteFunc(s.Frontier(), func(c *Candidate) bool { return !s.KeepsQuality(c) })
	switch {
	case len(holding) == 0:
		return s.Incumbent()
	case s.Plan.Goal == Cost:
		return holding[0]
	}
	return holding[len(holding)-1]
}

// Winner is the leader if the gate has admitted it, or nil.
func (s *State) Winner() *Candidate {
	if s.Verdict == nil || !s.Verdict.Admit {
		return nil
	}
	return s.Leader()
}

// Unproven is the leader if the gate refused it without finding it worse, or nil.
func (s *State) Unproven() *Candidate {
	if v := s.Verdict; v == nil || v.Admit || v.Verdict == gate.Worse || v.Regression > gate.Delta || len(v.Slipped) > 0 {
		return nil
	}
	return s.Leader()
}

// CutShort reports whether a higher cap would let the search go on.
func (s *State) CutShort() bool { return s.Stopped == stoppedAtCap && s.Round < s.Plan.Rounds }

// Finalists are the incumbent, the frontier and the leader, each once.
func (s *State) Finalists() []*Candidate {
	finalists := []*Candidate{s.Incumbent()}
	for _, c := range append(s.Frontier(), s.Leader()) {
		if !slices.Contains(finalists, c) {
			finalists = append(finalists, c)
		}
	}
	return finalists
}

// Named finds a candidate, or returns nil.
func (s *State) Named(name string) *Candidate {
	if i := slices.IndexFunc(s.Candidates, func(c *Candidate) bool { return c.Name == name }); i >= 0 {
		return s.Candidates[i]
	}
	return nil
}
