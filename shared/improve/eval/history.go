package eval

import (
	"context"
	"path"
	"slices"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/learn"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/repo/patch"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/writepolicy"
)

// For returns the options with the models and the money of a search.
func (o Options) For(search learn.ScorerInput) Options {
	o.Models, o.Budget, o.Adopted, o.RunCap = search.Models, search.Budget, search.Adopted, learn.RunCap
	return o
}

// FromHistory makes a scorer from the cases that came from a repository's own answers and builds. It leaves out those
// that cannot be run, or could not tell a good harness from a bad one.
func (o Options) FromHistory(ctx context.Context, b learn.ScorerInput) (score.Scorer, error) {
	o = o.For(b)
	var studies []ResearchCase
	var builds []BuildCase
	for _, c := range b.Cases {
		code := b.Code[c.Commit]
		switch {
		case code == nil:
		case c.Answer != "":
			if study, ok := o.answered(ctx, c, code, b.Incumbent); ok {
				studies = append(studies, study)
			}
		default:
			if build, ok := merged(ctx, c, code); ok && build.Check(ctx, o) == nil {
				builds = append(builds, build)
			}
		}
	}
	research, err := NewResearch(ctx, studies, b.Incumbent, o)
	if err != nil || len(builds) == 0 {
		return research, err
	}
	build, err := NewBuild(ctx, builds, b.Incumbent, o)
	return joint{research, build}, err
}

func (o Options) answered(ctx context.Context, c record.Case, code *snapshot.Snapshot, incumbent []harness.File) (ResearchCase, bool) {
	study := ResearchCase{Case: score.Case{ID: c.ID, Split: c.Split}, Code: code, Topic: learn.TopicOf(c), Partial: true}
	inCode := slices.DeleteFunc(slices.Clone(c.Finding.Evidence), func(e finding.Evidence) bool { return e.Source != "" || e.Commit != "" })
	if labels := []Label{{Why: c.Finding.Title, Evidence: inCode}}; c.Answer == finding.Yes {
		study.Find = labels
	} else {
		study.Leave = labels
	}
	known, err := flow.ReadRepoContext(ctx, code, incumbent)
	if err == nil {
		_, err = known.Topic(study.Topic)
	}
	if err == nil {
		_, err = study.located(ctx, o)
	}
	return study, err == nil
}

// merged turns a merged build into a case: its tests become the hidden tests, and the rest is the reference change.
func merged(ctx context.Context, c record.Case, code *snapshot.Snapshot) (BuildCase, bool) {
	build := BuildCase{Case: score.Case{ID: c.ID, Split: c.Split}, Code: code, Task: c.Finding}
	diff, err := patch.Parse(c.Patch)
	if err != nil {
		return build, false
	}
	changes, err := diff.Apply(ctx, code)
	for _, change := range changes {
		if writepolicy.IsTest(change.Path) {
			build.Hidden = append(build.Hidden, change)
		} else {
			build.Reference = append(build.Reference, change)
		}
	}
	build.Test = testCommand(build.Hidden)
	return build, err == nil && len(build.Test) > 0 && len(build.Reference) > 0
}

// testCommand knows the usual runner of Go, Python and JavaScript. A wrong guess fails the case's Check.
func testCommand(tests []snapshot.Change) []string {
	runners := map[string][]string{".go": {"go", "test"}, ".py": {"python3", "-m", "pytest"}, ".js": {"npm", "test", "--"}, ".ts": {"npm", "test", "--"}}
	var command []string
	var language string
	for _, t := range tests {
		ext, target := path.Ext(t.Path), "./"+t.Path
		if language == "" && runners[ext] != nil {
			command, language = runners[ext], ext
		}
		if ext == ".go" {
			target = "./" + path.Dir(t.Path)
		}
		if command != nil && ext == language && !t.Delete && !slices.Contains(command, target) {
			command = append(command, target)
		}
	}
	return command
}

// joint combines suites, and scores each case in the suite that contains it.
type joint []*Suite

func (j joint) Incumbent() []harness.File { return j[0].Incumbent() }

func (j joint) Cases() (all []score.Case) {
	for _, s := range j {
		all = append(all, s.Cases()...)
	}
	return all
}

func (j joint) Score(ctx context.Context, candidate []harness.File, cases []score.Case, repeats int) (all []score.Run, err error) {
	for _, s := range j {
		own := slices.DeleteFunc(slices.Clone(cases), func(c score.Case) bool { return s.digests[c.ID] == "" })
		runs, err := s.Score(ctx, candidate, own, repeats)
		if err != nil {
			return nil, err
		}
		all = append(all, runs...)
	}
	return all, nil
}
