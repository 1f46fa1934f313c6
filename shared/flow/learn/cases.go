package learn

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/saturday/saturday/shared/domain/correction"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/improve/gate"
	"github.com/saturday/saturday/shared/improve/holdout"
	"github.com/saturday/saturday/shared/improve/recurring"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/improve/stats"
	"github.com/saturday/saturday/shared/safety/writepolicy"
	"github.com/saturday/saturday/shared/stage/evolve"
)

const (
	maxPatch = 30 << 10
	// mostHeldout limits the gate's cost, and is still enough for it to find a change equivalent.
	mostHeldout = 80
)

// cases stores a case for each Yes and No to a model's finding, and for each merged build with tests.
func (h Collector) cases(ctx context.Context, repo string, findings []*record.Finding, builds []*record.Build) error {
	var all []*record.Case
	byID := map[string]*record.Finding{}
	for _, f := range findings {
		byID[f.ID] = f
		if answer := f.CurrentAnswer(); (answer == finding.Yes || answer == finding.No) && f.Origin != finding.FromCode && len(f.Evidence) > 0 {
			all = append(all, &record.Case{ID: record.NewID(repo, "case", f.ID, string(answer)), Commit: f.Commit, Finding: f.Finding, Answer: answer})
		}
	}
	for _, b := range builds {
		// A local branch's finding is shipped a moment before its build is marked as fixed.
		f := byID[b.Finding.ID]
		merged := b.State == record.BuildMerged || b.State == record.BuildFixed ||
			(b.State == record.BuildReady && f != nil && f.State == finding.Shipped)
		if !merged || !slices.ContainsFunc(b.Change.Paths, writepolicy.IsTest) || h.Now().Sub(b.Since) > recurring.Window {
			continue
		}
		patch, err := record.Load[[]byte](ctx, h.Blobs, b.Patch)
		if err != nil {
			return err
		}
		if len(*patch) <= maxPatch {
			all = append(all, &record.Case{ID: record.NewID(repo, "case", b.ID), Commit: b.Base, Finding: b.Finding, Patch: *patch})
		}
	}
	if _, err := addNew(ctx, h.DB, repo, all, func(c *record.Case) string { return c.ID }, func(*record.Case) {}); err != nil {
		return err
	}
	return deleteStale(ctx, h.DB, repo, func(c *record.Case) bool {
		f := byID[c.Finding.ID]
		if f == nil || c.Answer == "" || f.CurrentAnswer() == c.Answer {
			return false
		}
		return c.Answer == finding.No || f.CurrentAnswer() != "" // only another answer takes a Yes back
	})
}

// caseSet is a repository's cases, each in its current split.
type caseSet struct {
	usage holdout.Usage
	all   []record.Case
	// queriesLeft is how many more queries the held-out cases will answer.
	queriesLeft int
}

// loadCaseSet splits the cases by a hash of their id and the rotation count. A case that has been used stays in its
// split.
func loadCaseSet(ctx context.Context, db *record.DB, repo string) (caseSet, error) {
	stored, err := record.List[record.Case](ctx, db, record.Prefix(repo))
	if err != nil {
		return caseSet{}, err
	}
	d, byID := caseSet{usage: holdout.Usage{DB: db}}, map[string]*record.Case{}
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
	d, err := loadCaseSet(ctx, db, p.Repo)
	if err == nil {
		_, err = d.usage.Ask(ctx, fmt.Sprint(p.ID, "/", n))
	}
	return err
}

// own lists the ids of a pattern's cases: those of the findings that it corrected. An imported correction has no
// finding, so the cases in its top-level folder are used instead.
func (d caseSet) own(key recurring.Key, corrections []correction.Correction) (ids []string) {
	corrected := map[string]bool{}
	for _, c := range corrections {
		corrected[c.Finding] = corrected[c.Finding] || key.Holds(c)
	}
	for _, c := range d.all {
		inArea := slices.ContainsFunc(c.Finding.Paths(), key.Covers)
		if corrected[c.Finding.ID] || (corrected[""] && inArea) {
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
	if rule.Pruning {
		return pick(score.Tune, evolve.PruningBatch), pick(score.Heldout, limit)
	}
	return pick(score.Tune, evolve.Batch), pick(score.Heldout, limit)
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
		return slices.ContainsFunc(cases, func(c record.Case) bool { return rule.Pruning || slices.Contains(rule.Own, c.ID) })
	}
	if short := heldoutNeeded(rule) - len(heldout); short > 0 {
		return 2 * short, fmt.Sprintf("Too few cases, so nothing is spent: the gate has %d held-out cases and needs %d more, which is about %d more answers of Yes or No.", len(heldout), short, 2*short)
	}
	if !ownIn(dev) || !ownIn(heldout) {
		return 2, "Too few cases, so nothing is spent: it needs a dev case and a held-out case of its own, which is about 2 more answers on findings of this kind."
	}
	return 0, ""
}
