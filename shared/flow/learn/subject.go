package learn

import (
	"context"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/correction"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/stage/evolve"
)

// agentRemovals is how many removals pruning tries on the owner's agent, whose runs cost much more than a scout's.
const agentRemovals = 4

// subject is what a search measures, and so which files it may edit. With no coding agent, Saturday's own scouts and
// builds judge every file. With one, the agent judges the files that it reads, and scouts judge only topics.
type subject struct {
	agent      record.Model
	topicsOnly bool
}

func subjectOf(q record.Estimate) subject { return subject{q.Agent, q.TopicsOnly} }

func (s subject) isAgent() bool { return s.agent.Name != "" }

// subjects lists all that can be measured in the repository.
func (r RepoPatterns) subjects() []subject {
	if r.agent.Name == "" {
		return []subject{{}}
	}
	return []subject{{agent: r.agent}, {topicsOnly: true}}
}

// subjectFor returns the scout for a pattern that is mostly answers to its findings. Any other is about how code was written.
func (r RepoPatterns) subjectFor(p Pattern) subject {
	answers := slices.DeleteFunc(slices.Clone(p.corrections), func(c correction.Correction) bool {
		return c.Source != correction.No && c.Source != correction.Other
	})
	all := r.subjects()
	if 2*len(answers) > len(p.corrections) {
		return all[len(all)-1]
	}
	return all[0]
}

func (r RepoPatterns) casesFor(s subject) caseSet {
	if s.isAgent() {
		return r.tasks
	}
	set := r.cases
	if s.topicsOnly { // a build reads no topic
		set.all = slices.DeleteFunc(slices.Clone(set.all), func(c record.Case) bool { return c.Answer == "" })
	}
	return set
}

// screen returns a screen for the files of a commit that the search may edit.
func (s subject) screen(ctx context.Context, code *snapshot.Snapshot) (evolve.Screen, error) {
	if s.isAgent() {
		guidance, err := harness.ForAgent(ctx, code, s.agent.Name)
		return evolve.Screen{Incumbent: evolve.Editable(guidance.Files), Places: guidance.Places}, err
	}
	files, err := editable(ctx, code)
	if !s.topicsOnly {
		return evolve.Screen{Incumbent: files, Places: harness.PlacesIn(files)}, err
	}
	topics := slices.DeleteFunc(files, func(f harness.File) bool { return !strings.HasPrefix(f.Path, harness.TopicDir) })
	return evolve.Screen{Incumbent: topics}, err
}

// editable reads all the files that evolution may change.
func editable(ctx context.Context, code *snapshot.Snapshot) ([]harness.File, error) {
	files, err := harness.FromRepo(ctx, code)
	return evolve.Editable(files), err
}

// screen returns the screen for the assignment's edits at a commit. A pattern that may edit only topics is also given a
// copy of each built-in topic that its cases use, since most repositories have none of their own.
func (a Assignment) screen(ctx context.Context, code *snapshot.Snapshot) (evolve.Screen, error) {
	s, err := subjectOf(a.Quote).screen(ctx, code)
	s.Cases, s.Rejected = a.guarded(), a.Rejected
	if a.Quote.TopicsOnly && !a.Rule.Pruning {
		s.Incumbent = harness.New(a.Topics...).With(s.Incumbent...).Files()
	}
	return s, err
}

// topicCopies returns the built-in topics that the cases use, as adopted, under the paths of a repository's own.
func topicCopies(cases []record.Case, adopted []harness.File) (copies []harness.File) {
	for _, f := range harness.New(harness.Builtin()...).With(adopted...).Files() {
		name, isTopic := strings.CutPrefix(f.Path, harness.BuiltinDir)
		if isTopic && slices.ContainsFunc(cases, func(c record.Case) bool { return TopicOf(c)+".md" == name }) {
			copies = append(copies, harness.File{Path: harness.TopicDir + name, Text: f.Text})
		}
	}
	return copies
}

// TopicOf returns the topic under which a case is studied. A review of changes cannot be replayed from one commit.
func TopicOf(c record.Case) string {
	if c.Finding.Topic == topic.Changes {
		return "correctness"
	}
	return c.Finding.Topic
}

// removals lists what pruning would try.
func (s subject) removals(screen evolve.Screen) []edit.Edit {
	all := evolve.Removals(screen)
	if s.isAgent() {
		return all[:min(len(all), agentRemovals)]
	}
	return all
}

// pruningQueries is how many removals may be tested on the held-out cases.
func (s subject) pruningQueries() int {
	if s.isAgent() {
		return 1
	}
	return evolve.PruningQueries
}
