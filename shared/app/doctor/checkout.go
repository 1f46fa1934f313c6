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

func (h Home) configuration(ctx context.Context) []Result {
	const remedy = "fix it, and commit"
	checkout, code, err := git.OpenHead(ctx, h.Dir)
	if errors.Is(err, git.ErrNotRepository) {
		return ok("this folder is not a checkout; run doctor in one to check its configuration and harness")
	} else if err != nil {
		return failure(err, remedy)
	}
	defer code.Close()
	topics, err := countTopics(ctx, code)
	if err != nil {
		return failure(err, remedy)
	}
	return ok("%s has %d topics at HEAD", checkout.Name(), topics)
}

// countTopics counts the topics that are not skipped. It fails if the configuration or a topic is invalid.
func countTopics(ctx context.Context, code *snapshot.Snapshot) (int, error) {
	conf, err := repoconfig.Load(ctx, code)
	if err != nil {
		return 0, err
	}
	own, err := harness.FromRepo(ctx, code)
	if err != nil {
		return 0, err
	}
	topics, err := harness.New(harness.Builtin()...).With(own...).Topics()
	if err != nil {
		return 0, err
	}
	var names []string
	for _, t := range topics {
		names = append(names, t.Name)
	}
	err = conf.CheckSkip(names)
	return len(slices.DeleteFunc(names, func(name string) bool { return slices.Contains(conf.Skip, name) })), err
}

// lintHarness says nothing about a checkout that cannot be read, because the configuration check reports that.
func (h Home) lintHarness(ctx context.Context) (results []Result) {
	checkout, code, err := git.OpenHead(ctx, h.Dir)
	if err != nil {
		return nil
	}
	defer code.Close()
	facts, err := h.facts(ctx, checkout)
	if err != nil {
		return failure(err, "check that you may read the checkout and the home's records")
	}
	gaps, err := harnesslint.Check(ctx, code, facts)
	if err != nil {
		return nil
	}
	for _, gap := range gaps {
		status := Warning
		if gap.Kind == harnesslint.MatchesNothing { // this would look like a clean audit, or stop every run
			status = Failed
		}
		results = append(results, Result{Status: status, Detail: gap.Says, Remedy: gap.Remedy})
	}
	return orOK(results, "the harness files are consistent with each other and with the repository")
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
	facts.Topics, facts.Runs = repo.Topics, len(slices.DeleteFunc(runs, func(r *record.Run) bool { return r.Briefing == "" }))
	return facts, err
}
