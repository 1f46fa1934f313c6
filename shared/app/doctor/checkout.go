package doctor

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/saturday/saturday/shared/check/harnesslint"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// atHead looks at the checkout's HEAD commit. Outside a checkout it returns git.ErrNotRepository.
func (h Home) atHead(ctx context.Context, look func(*git.Repo, *snapshot.Snapshot) error) error {
	checkout, err := git.Open(ctx, h.Dir)
	if err != nil {
		return err
	}
	commit, err := checkout.Head(ctx)
	if err != nil {
		return err
	}
	code, err := checkout.Snapshot(ctx, commit)
	if err != nil {
		return err
	}
	defer code.Close()
	return look(checkout, code)
}

func (h Home) configuration(ctx context.Context) (results []Result) {
	err := h.atHead(ctx, func(checkout *git.Repo, code *snapshot.Snapshot) error {
		conf, err := repoconfig.Load(ctx, code)
		if err != nil {
			return err
		}
		own, err := harness.FromRepo(ctx, code)
		if err != nil {
			return err
		}
		topics, err := harness.New(harness.Builtin()...).With(own...).Topics()
		if err != nil {
			return err
		}
		var names []string
		for _, t := range topics {
			names = append(names, t.Name)
		}
		results = ok("%s has %d topics at HEAD", checkout.Name(), len(slices.DeleteFunc(slices.Clone(names), func(n string) bool { return slices.Contains(conf.Skip, n) })))
		return conf.CheckSkip(names)
	})
	if errors.Is(err, git.ErrNotRepository) {
		return ok("this folder is no checkout; run doctor in one to check its configuration and take its census")
	} else if err != nil {
		return failure(err, "mend it, and commit")
	}
	return results
}

// census leaves a checkout that cannot be read to the check of its configuration.
func (h Home) census(ctx context.Context) (results []Result) {
	_ = h.atHead(ctx, func(checkout *git.Repo, code *snapshot.Snapshot) error {
		facts, err := h.facts(ctx, checkout)
		if err != nil {
			results = failure(err, "check that you may read the checkout and the home's records")
			return nil
		}
		gaps, err := harnesslint.Check(ctx, code, facts)
		if err != nil {
			return err
		}
		for _, gap := range gaps {
			status := Warning
			if gap.Kind == harnesslint.MatchesNothing { // it looks like a clean audit, or stops every run
				status = Failed
			}
			results = append(results, Result{Status: status, Detail: gap.Says, Remedy: gap.Remedy})
		}
		results = orOK(results, "the harness is as it describes itself")
		return nil
	})
	return results
}

func (h Home) facts(ctx context.Context, checkout *git.Repo) (facts harnesslint.Facts, err error) {
	for _, name := range slices.Sorted(maps.Keys(h.Settings.Sources)) {
		facts.Sources = append(facts.Sources, harnesslint.Source{Name: name})
	}
	if facts.OnDisk, err = harnesslint.OnDisk(os.DirFS(checkout.Root())); err != nil || h.DB == nil {
		return facts, err
	}
	repo, err := record.Find[record.Repo](ctx, h.DB, record.Tag(checkout.ID()))
	if repo == nil {
		return facts, err
	}
	runs, err := h.DB.Runs(ctx, repo.ID)
	facts.Turns, facts.Runs = repo.Topics, len(slices.DeleteFunc(runs, func(r *record.Run) bool { return r.Briefing == "" }))
	return facts, err
}
