package optimize

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/improve/score"
)

// A tournament's debates grow with the square of its entrants, so it is kept small.
const (
	mostEntrants = 4
	debatedCases = 4
)

// Tournament ranks the best candidates of a suite with no reference answer, after DEEVO (arXiv 2506.00178).
type Tournament struct {
	Round   int                `json:"round"`
	Names   []string           `json:"names"` // highest Elo first
	Elo     map[string]float64 `json:"elo"`
	Debates []Debate           `json:"debates"`
}

// Debate is one judged debate between two candidates on a tune case.
type Debate struct {
	Case    string       `json:"case"`
	Between [2]string    `json:"between"`
	Trace   []score.Step `json:"trace"`
}

// rank holds a tournament after each round, if the scorer can. Elo then picks the leader.
func (s *session) rank(ctx context.Context) error {
	ranker, ok := s.Scorer.(score.Ranker)
	entrants := slices.DeleteFunc(slices.Clone(s.Candidates), func(c *Candidate) bool { return !s.AboveFloor(c) })
	if !ok || s.Goal != Quality || len(entrants) < 2 || (s.Tournament != nil && s.Tournament.Round == s.Round) {
		return nil
	}
	slices.SortStableFunc(entrants, func(a, b *Candidate) int { return compare(b.Tune.Quality, a.Tune.Quality) })
	t := &Tournament{Round: s.Round, Elo: map[string]float64{}}
	var files [][]harness.File
	for _, c := range entrants[:min(mostEntrants, len(entrants))] {
		t.Names, files = append(t.Names, c.Name), append(files, c.Files)
	}
	standings, err := ranker.Rank(ctx, files, s.Tune[:min(debatedCases, len(s.Tune))])
	if err != nil {
		return fmt.Errorf("ranking the candidates: %w", err)
	}
	for i, name := range t.Names {
		t.Elo[name] = standings.Elo[i]
	}
	for _, d := range standings.Debates {
		t.Debates = append(t.Debates, Debate{Case: d.Case, Between: [2]string{t.Names[d.Between[0]], t.Names[d.Between[1]]}, Trace: d.Trace})
	}
	slices.SortStableFunc(t.Names, func(a, b string) int { return cmp.Compare(t.Elo[b], t.Elo[a]) })
	s.Tournament = t
	return s.save(ctx)
}

// runnerUp finds the runner-up, and its debates with the parent.
func (s *State) runnerUp(parent *Candidate) (rival *Candidate, debates []Debate) {
	t := s.Tournament
	if t == nil || t.Names[0] != parent.Name {
		return nil, nil
	}
	for _, d := range t.Debates {
		if d.Between == [2]string{t.Names[0], t.Names[1]} || d.Between == [2]string{t.Names[1], t.Names[0]} {
			debates = append(debates, d)
		}
	}
	return s.Named(t.Names[1]), debates
}
