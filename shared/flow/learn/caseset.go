package learn

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/saturday/saturday/shared/domain/correction"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/improve/gate"
	"github.com/saturday/saturday/shared/improve/holdout"
	"github.com/saturday/saturday/shared/improve/recurring"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/improve/stats"
	"github.com/saturday/saturday/shared/stage/evolve"
)

// mostHeldout limits the gate's cost, and is still enough for it to find a change equivalent.
const mostHeldout = 80

// caseSet is a repository's cases of one kind, each in its current split. Each kind has its own held-out queries.
type caseSet struct {
	// tasks is set for the cases of the owner's coding agent. The others are those of Saturday's scouts and builds.
	tasks bool
	usage holdout.Usage
	all   []record.Case
	// queriesLeft is how many more queries the held-out cases will answer.
	queriesLeft int
}

func listCases(ctx context.Context, db *record.DB, repo string, tasks bool) ([]*record.Case, error) {
	all, err := record.List[record.Case](ctx, db, record.Prefix(repo))
	return slices.DeleteFunc(all, func(c *record.Case) bool { return c.Task != tasks }), err
}

// loadCaseSet splits the cases by a hash of their id and the rotation count. A case that has been used stays in its
// split.
func loadCaseSet(ctx context.Context, db *record.DB, repo string, tasks bool) (caseSet, error) {
	stored, err := listCases(ctx, db, repo, tasks)
	if err != nil {
		return caseSet{}, err
	}
	d, byID := caseSet{tasks: tasks, usage: holdout.Usage{DB: db}}, map[string]*record.Case{}
	for _, c := range stored {
		d.usage.Cases, byID[c.ID] = append(d.usage.Cases, score.Case{ID: c.ID}), c
	}
	rotation, err := d.usage.Rotations(ctx)
	if err != nil {
		return caseSet{}, err
	}
	for i, c := range d.usage.Cases {
		d.usage.Cases[i].Split = []score.Split{score.Tune, score.Heldout}[sha256.Sum256(fmt.Append(nil, c.ID, "/", rotation))[0]%2]
	}
	hand, err := d.usage.Peek(ctx)
	if errors.Is(err, holdout.ErrSpent) {
		hand.Heldout, err = nil, nil
	}
	for _, c := range slices.Concat(hand.Tune, hand.Heldout) {
		byID[c.ID].Split = c.Split
		d.all = append(d.all, *byID[c.ID])
	}
	d.queriesLeft = hand.Left
	return d, err
}

// ask records a proposal's nth query.
func ask(ctx context.Context, db *record.DB, p *record.Proposal, n int) error {
	d, err := loadCaseSet(ctx, db, p.Repo, p.Quote.OnAgent())
	if err == nil {
		_, err = d.usage.Ask(ctx, fmt.Sprint(p.ID, "/", n))
	}
	return err
}

// own lists the ids of a pattern's cases: those of the findings that it corrected. An imported correction has no
// finding, so the cases in its top-level folder are used instead, as tasks always are.
func (d caseSet) own(key recurring.Key, corrections []correction.Correction) (ids []string) {
	corrected := map[string]bool{}
	for _, c := range corrections {
		corrected[c.Finding] = corrected[c.Finding] || key.Holds(c)
	}
	for _, c := range d.all {
		inArea := slices.ContainsFunc(c.Finding.Paths(), key.Covers)
		if corrected[c.Finding.ID] || (corrected[""] && inArea) || d.tasks && (inArea || key.Area == "") {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

// pick chooses a search's cases. The pattern's own come first, but two fifths of the places go to others, to show what
// an edit breaks.
func (d caseSet) pick(rule evolve.Rule) (dev, heldout []record.Case) {
	return d.pickUpTo(rule, mostHeldout)
}

// pickUpTo is pick, with a limit on the held-out cases.
func (d caseSet) pickUpTo(rule evolve.Rule, limit int) (dev, heldout []record.Case) {
	pick := func(split score.Split, most int) []record.Case {
		var own, others []record.Case
		for _, c := range d.all {
			if c.Split == split && slices.Contains(rule.Own, c.ID) {
				own = append(own, c)
			} else if c.Split == split {
				others = append(others, c)
			}
		}
		first := min(len(own), most*3/5)
		all := slices.Concat(own[:first], others, own[first:])
		return all[:min(len(all), most)]
	}
	return pick(score.Tune, rule.DevCases()), pick(score.Heldout, limit)
}

// spares returns more cases of each split, to stand in for picked tasks that turn out to be unfit.
func (d caseSet) spares(picked []record.Case) (more []record.Case) {
	room := map[score.Split]int{}
	for _, c := range picked {
		room[c.Split]++
	}
	for _, c := range d.all {
		if d.tasks && room[c.Split] > 0 && !slices.ContainsFunc(picked, func(p record.Case) bool { return p.ID == c.ID }) {
			more = append(more, c)
			room[c.Split]--
		}
	}
	return more
}

// heldoutNeeded is the fewest held-out cases on which the gate could pass a change. Pruning must rule out a loss, which
// takes more.
func heldoutNeeded(rule evolve.Rule) int {
	n := gate.Fewest
	for rule.Pruning && 100*stats.Unseen(n) >= rule.Margin {
		n++
	}
	return n
}

// shortfall says which cases a search still needs, and about how many more answers would provide them.
func (d caseSet) shortfall(rule evolve.Rule) (answers int, says string) {
	dev, heldout := d.pick(rule)
	ownIn := func(cases []record.Case) bool {
		return slices.ContainsFunc(cases, func(c record.Case) bool { return rule.Concerns(c.ID) })
	}
	short := heldoutNeeded(rule) - len(heldout)
	if d.tasks && short > 0 {
		return 2 * short, fmt.Sprintf("Too few tasks, so nothing is spent: the gate has %d held-out tasks and needs %d more, which is about %d more commits that change code and its tests. "+
			"Each run of saturday evolve looks for them.", len(heldout), short, 2*short)
	}
	if short > 0 {
		return 2 * short, fmt.Sprintf("Too few cases, so nothing is spent: the gate has %d held-out cases and needs %d more, which is about %d more answers of Yes or No.", len(heldout), short, 2*short)
	}
	switch {
	case ownIn(dev) && ownIn(heldout):
		return 0, ""
	case d.tasks:
		return 2, "Too few tasks, so nothing is spent: it needs a dev task and a held-out task in its folder, which is about 2 more commits that change code there and its tests."
	}
	return 2, "Too few cases, so nothing is spent: it needs a dev case and a held-out case of its own, which is about 2 more answers on findings of this kind."
}
