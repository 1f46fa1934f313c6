package scout

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/backend/source"
	"github.com/saturday/saturday/shared/check/harnesslint"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/llm/sourcetools"
)

// harnessLintEvery is four weeks, less enough that a weekly run which starts earlier in the day still counts.
const harnessLintEvery = 28*24*time.Hour - 12*time.Hour

// lintHarness takes the monthly census of the harness. It says nothing unless it finds a gap.
func (q *researchRun) lintHarness(ctx context.Context, hasModel bool) error {
	if q.run.Digests || !q.run.Aim.IsZero() || q.Now().Sub(cmp.Or(q.repo.HarnessLinted, q.repo.Added)) < harnessLintEvery {
		return nil
	}
	facts, err := q.facts(ctx)
	if err != nil {
		return err
	}
	gaps, err := harnesslint.Check(ctx, q.Code, facts)
	if err != nil {
		return err
	}
	section := briefing.Section{Heading: "Monthly census of the harness"}
	for _, gap := range gaps {
		// The records do not show this run yet. And without a model, an idle topic is the owner's choice.
		if gap.Kind != harnesslint.NeverRan || (hasModel && !q.takes(gap.Subject)) {
			section.Items = append(section.Items, briefing.Item{Text: q.with.Mask.Mask(strings.TrimSuffix(gap.Says, ".") + ". " + gap.Remedy)})
		}
	}
	if q.HarnessLinted = true; len(section.Items) > 0 {
		q.Sections = append(q.Sections, section)
	}
	return nil
}

// takes reports whether this run deals with a topic.
func (q *researchRun) takes(name string) bool {
	return name == topic.Drift || slices.Contains(q.Skipped, name) ||
		slices.ContainsFunc(q.Passes, func(p *Pass) bool { return p.Topic == name }) ||
		slices.ContainsFunc(q.Digests, func(d *Digest) bool { return d.Topic == name })
}

func (q *researchRun) facts(ctx context.Context) (harnesslint.Facts, error) {
	runs, err := q.DB.Runs(ctx, q.repo.ID)
	if err != nil {
		return harnesslint.Facts{}, err
	}
	facts := harnesslint.Facts{Topics: q.repo.Topics, Runs: len(slices.DeleteFunc(runs, func(r *record.Run) bool { return r.Briefing == "" || r.Digests }))}
	if q.repo.Dir != "" {
		facts.OnDisk, _ = harnesslint.OnDisk(os.DirFS(q.repo.Dir)) // a working tree that cannot be read is no reason to fail a run
	}
	if sources := q.with.Sources; sources != nil {
		about := source.Subject{Repo: q.repo.ID, Code: q.Code, Now: q.Now()}
		facts.Sources, err = sourcetools.Probe(ctx, sources, sources.Names(q.repo.ID), about, q.with.Mask)
	}
	return facts, err
}
