package harnesslint

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

func topicGaps(ctx context.Context, code *snapshot.Snapshot, facts Facts) (gaps []Gap, err error) {
	conf, err := repoconfig.Load(ctx, code)
	if err != nil {
		return nil, err
	}
	own, err := harness.FromRepo(ctx, code)
	if err != nil {
		return nil, err
	}
	topics, err := harness.New(harness.Builtin()...).With(own...).Topics()
	if err != nil {
		return nil, err
	}
	topics = slices.DeleteFunc(topics, func(t topic.Topic) bool { return slices.Contains(conf.Skip, t.Name) })
	var paths []string
	for _, e := range code.Entries() {
		paths = append(paths, e.Path)
	}
	for _, t := range topics {
		// A built-in topic may match nothing here. It is overdue only after a run for each topic, as a run takes one topic.
		ours := strings.HasPrefix(t.File, harness.TopicDir)
		overdue := facts.Runs >= len(topics) || (ours && facts.Runs > 0)
		scope, _ := coverage.ScopeOf(code, t, conf.Ignore)
		empty := !t.Digest && len(scope) == 0
		progress := coverage.Find(facts.Topics, t.Name)
		switch badPattern := t.CheckPaths(paths); {
		case badPattern != nil:
			gaps = append(gaps, Gap{MatchesNothing, t.Name, badPattern.Error(), "Fix the pattern: no run starts while it matches nothing."})
		case empty && ours:
			gaps = append(gaps, Gap{
				MatchesNothing, t.Name, fmt.Sprintf("%s: the topic matches no file that Saturday would read.", t.File),
				"Widen its paths, or narrow the ignore list in " + repoconfig.File + ".",
			})
		case !empty && overdue && (progress == nil || (progress.Done.IsZero() && progress.Read == 0)):
			gaps = append(gaps, Gap{
				NeverRan, t.Name, fmt.Sprintf("The topic %s has never run.", t.Name),
				"With a model named, run saturday scout --topic " + t.Name + "; or list it under skip in " + repoconfig.File + ".",
			})
		}
		gaps = append(gaps, undefinedSources(t, facts.Sources)...)
	}
	return gaps, nil
}

func undefinedSources(t topic.Topic, defined []Source) (gaps []Gap) {
	for _, name := range t.Sources {
		if !slices.ContainsFunc(defined, func(s Source) bool { return strings.EqualFold(s.Name, name) }) {
			gaps = append(gaps, Gap{
				SourceUndefined, name, fmt.Sprintf("%s names the source %s, which is not defined.", t.File, name),
				"Define it under sources in the settings, or take it out of the topic.",
			})
		}
	}
	return gaps
}
