package record

import (
	"slices"
	"time"

	"github.com/saturday/saturday/shared/domain/money"
)

// costsKept is enough scouts for each built-in topic to have had a turn.
const costsKept = 5

// NoteCost remembers what a scout of the repository cost.
func (r *Repo) NoteCost(spent money.Amount) {
	r.Costs = append(r.Costs, spent)
	r.Costs = r.Costs[max(len(r.Costs)-costsKept, 0):]
}

// ScoutCost estimates the most that a repository's next scout will cost: the highest of its recent costs. With no history
// it uses the highest of any repository, and failing that the cap.
func ScoutCost(repo *Repo, fleet []*Repo, scoutCap money.Amount) money.Amount {
	costs := slices.Clone(repo.Costs)
	if len(costs) == 0 {
		for _, other := range fleet {
			costs = append(costs, other.Costs...)
		}
	}
	if len(costs) == 0 {
		return scoutCap
	}
	return min(slices.Max(costs), scoutCap)
}

// ScoutsToCome is what the scheduled runs in the rest of the month are expected to cost. Other work must leave that much.
// It is at least one whole cap, since repositories that cost nothing for weeks can become active again.
func ScoutsToCome(repos []*Repo, scoutCap money.Amount, now time.Time) money.Amount {
	year, month, _ := now.UTC().Date()
	end := time.Date(year, month+1, 1, 0, 0, 0, 0, time.UTC)
	var sum, least money.Amount
	for _, repo := range repos {
		if repo.Every <= 0 {
			continue
		}
		next, cost := repo.Scheduled.Add(repo.Every), ScoutCost(repo, repos, scoutCap)
		if next.Before(now) {
			next = now
		}
		for ; next.Before(end); next = next.Add(repo.Every) {
			sum, least = sum+cost, scoutCap
		}
	}
	return max(sum, least)
}
