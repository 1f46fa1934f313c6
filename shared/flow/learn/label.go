package learn

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/correction"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/improve/recurring"
	"github.com/saturday/saturday/shared/llm/budget"
	"github.com/saturday/saturday/shared/stage/evolve"
)

const (
	// labelCap is the most that one call of Label may spend. The next call continues where it stopped.
	labelCap = 2 * evolve.Allowance
	// perQuestion is how many new corrections the model is shown at once.
	perQuestion = 25
)

// Labeler has a model label corrections and split groups by cause. Each correction is labelled once and split once.
type Labeler struct {
	flow.Env
	Models flow.Models
	Caps   repoconfig.Caps
	// OnlyIfSearchable skips a repository that has too few cases for any search.
	OnlyIfSearchable bool
}

// Label labels and splits a repository's new corrections. It does nothing if no model is configured.
func (s Labeler) Label(ctx context.Context, repo string) error {
	all, err := s.DB.Corrections(ctx, repo)
	if err != nil || (len(s.unread(all)) == 0 && len(s.unsplit(all)) == 0) {
		return err
	}
	if s.OnlyIfSearchable {
		if enough, err := s.searchable(ctx, repo); !enough {
			return err
		}
	}
	choice, err := s.Models(ctx, settings.Evolve)
	if choice == nil || err != nil {
		return err
	}
	if err := switches.Allow(ctx, s.Switches, switches.All); err != nil {
		return err
	}
	m := budget.Model{Choice: *choice, Budget: budget.NewShared(labelCap)}
	m.Budget.Charge(ThisMonth(s.Env, s.Caps))
	err = s.labelAndSplit(ctx, m, repo, all)
	if errors.Is(err, budget.ErrExceeded) && m.Budget.Left() < evolve.Allowance {
		return nil // it reached labelCap, and the next call does the rest
	}
	return err
}

func (s Labeler) searchable(ctx context.Context, repo string) (bool, error) {
	for _, tasks := range []bool{false, true} {
		d, err := loadCaseSet(ctx, s.DB, repo, tasks)
		if _, heldout := d.pick(evolve.Rule{}); err != nil || len(heldout) >= heldoutNeeded(evolve.Rule{}) {
			return err == nil, err
		}
	}
	return false, nil
}

func (s Labeler) labelAndSplit(ctx context.Context, m budget.Model, repo string, all []correction.Correction) error {
	for some := range slices.Chunk(s.unread(all), perQuestion) {
		if err := s.revise(ctx, m, evolve.Label, some); err != nil {
			return err
		}
	}
	for {
		all, err := s.DB.Corrections(ctx, repo)
		groups := s.unsplit(all)
		if len(groups) == 0 || err != nil {
			return err
		}
		if err := s.revise(ctx, m, evolve.Split, groups[0]); err != nil {
			return err
		}
	}
}

func (s Labeler) unread(all []correction.Correction) []correction.Correction {
	return slices.DeleteFunc(recurring.Recent(all, s.Now()), func(c correction.Correction) bool { return c.Asked || c.Label.Whole() })
}

// unsplit returns, for each label that could make a pattern or fall one short, some corrections that lack a cause and one
// of each cause it has. They come from every folder, so that a habit gets one cause.
func (s Labeler) unsplit(all []correction.Correction) (groups [][]correction.Correction) {
	sizes, fresh, examples := map[correction.Label]int{}, map[correction.Label][]correction.Correction{}, map[correction.Label][]correction.Correction{}
	for _, c := range recurring.Recent(all, s.Now()) {
		if sizes[c.Label]++; c.Label.Whole() && c.Cause.Name == "" {
			fresh[c.Label] = append(fresh[c.Label], c)
		}
	}
	for _, c := range all {
		if known := examples[c.Label]; c.Cause.Name != "" && !slices.ContainsFunc(known, func(e correction.Correction) bool { return e.Cause == c.Cause }) {
			examples[c.Label] = append(known, c)
		}
	}
	for key, some := range fresh {
		if sizes[key] >= recurring.Fewest-1 {
			groups = append(groups, append(examples[key], some[:min(len(some), perQuestion)]...))
		}
	}
	return groups
}

type reading func(context.Context, budget.Model, []correction.Correction) ([]correction.Correction, error)

func (s Labeler) revise(ctx context.Context, m budget.Model, read reading, some []correction.Correction) error {
	revised, err := read(ctx, m, some)
	if err != nil {
		return err
	}
	revised = slices.DeleteFunc(revised, func(c correction.Correction) bool { return slices.Contains(some, c) })
	return s.DB.Update(ctx, func(tx *record.Tx) error {
		for _, c := range revised {
			stored, err := record.Find[record.Correction](ctx, s.DB, c.ID)
			if err != nil {
				return err
			}
			if stored != nil {
				stored.Label, stored.Cause, stored.Asked = stored.Label.Or(c.Label), cmp.Or(stored.Cause, c.Cause), stored.Asked || c.Asked
				tx.Put(stored)
			}
		}
		return nil
	})
}
