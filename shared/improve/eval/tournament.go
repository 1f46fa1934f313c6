package eval

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/improve/score"
)

// tournament is a debate suite as a score.Ranker.
type tournament struct{ *Suite }

// Rank has every pair of candidates debate on every case. A debate that broke counts for neither side.
func (t tournament) Rank(ctx context.Context, candidates [][]harness.File, cases []score.Case) (score.Standings, error) {
	responses, err := t.responses(ctx, candidates, cases)
	if err != nil {
		return score.Standings{}, err
	}
	var debates []score.Debate
	for _, c := range cases {
		for a := range candidates {
			for b := a + 1; b < len(candidates); b++ {
				debates = append(debates, score.Debate{Case: c.ID, Between: [2]int{a, b}})
			}
		}
	}
	games := make([]game, len(debates))
	err = t.each(ctx, len(debates), func(i int) error {
		d := &debates[i]
		return t.paid(ctx, d.Case, func(s *debateRun) {
			sides := [2]response{responses[d.Case][d.Between[0]], responses[d.Case][d.Between[1]]}
			names := [2]string{fmt.Sprint("candidate ", d.Between[0]), fmt.Sprint("candidate ", d.Between[1])}
			share, trace, err := s.debateBothWays(ctx, sides, names)
			d.Trace = append([]score.Step{{Actor: "task", Text: s.task}, sides[0].step(names[0]), sides[1].step(names[1])}, trace...)
			if games[i] = (game{between: d.Between, share: share, played: err == nil}); err != nil {
				d.Trace = append(d.Trace, score.Step{Actor: "judge", Text: err.Error(), Failed: true})
			}
		})
	})
	if err != nil {
		return score.Standings{}, err
	}
	return score.Standings{Elo: elo(len(candidates), games), Debates: debates}, nil
}

// responses has each candidate write once for each case.
func (t tournament) responses(ctx context.Context, candidates [][]harness.File, cases []score.Case) (map[string][]response, error) {
	if _, err := t.attempts(cases, 0); err != nil {
		return nil, err
	}
	responses := map[string][]response{}
	for _, c := range cases {
		responses[c.ID] = make([]response, len(candidates))
	}
	return responses, t.each(ctx, len(cases)*len(candidates), func(i int) error {
		id, place := cases[i%len(cases)].ID, i/len(cases)
		h, err := t.harness(candidates[place])
		if err != nil {
			return err
		}
		return t.paid(ctx, id, func(s *debateRun) { responses[id][place] = s.respond(ctx, h) })
	})
}

func (t tournament) paid(ctx context.Context, id string, work func(*debateRun)) error {
	return t.options.Budget.Spend(ctx, t.RunCap, func() (money.Amount, error) {
		s := t.debates.newRun(id)
		work(s)
		return s.budget.Spent, cmp.Or(ctx.Err(), s.meter.outage())
	})
}

// game is one debate, and the share of it that the first player won.
type game struct {
	between [2]int
	share   float64
	played  bool
}

// elo finds the ratings at which no further Elo update would move anyone, so the order of the games makes no
// difference. Each player also has one draw with a player of 1000, which keeps an unbeaten rating finite.
func elo(players int, games []game) []float64 {
	const start, scale, rounds = 1000, 400, 500
	expected := func(own, other float64) float64 { return 1 / (1 + math.Pow(10, (other-own)/scale)) }
	ratings := make([]float64, players)
	for i := range ratings {
		ratings[i] = start
	}
	for range rounds {
		surprise, played := make([]float64, players), make([]float64, players)
		for _, g := range games {
			if a, b := g.between[0], g.between[1]; g.played {
				beyond := g.share - expected(ratings[a], ratings[b])
				surprise[a], surprise[b], played[a], played[b] = surprise[a]+beyond, surprise[b]-beyond, played[a]+1, played[b]+1
			}
		}
		for i, rating := range ratings {
			ratings[i] += scale * (surprise[i] + 0.5 - expected(rating, start)) / (played[i] + 1)
		}
	}
	return ratings
}
