// Package harnesslint checks a repository's topics, sources, skills and hooks: whatever they name must exist, and
// whatever they define must be used. It reads one snapshot and the facts that it is given, and nothing else.
package harnesslint

import (
	"context"
	"fmt"
	"slices"

	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// Kind is a type of problem.
type Kind string

// The kinds of gap.
const (
	MatchesNothing    Kind = "topic-matches-nothing"
	NeverRan          Kind = "topic-never-ran"
	SourceUndefined   Kind = "source-undefined"
	SourceUnreachable Kind = "source-unreachable"
	SkillAbsent       Kind = "skill-absent"
	HookAbsent        Kind = "hook-absent"
	Uncommitted       Kind = "uncommitted"
)

// Gap is one problem with the harness. Its text quotes the repository, and is untrusted.
type Gap struct {
	Kind Kind `json:"kind"`
	// Subject is the topic, source, skill, hook or file.
	Subject string `json:"subject"`
	// Says is a sentence that names the place, and Remedy says what to do.
	Says   string `json:"says"`
	Remedy string `json:"remedy"`
}

// Facts are what the snapshot cannot tell.
type Facts struct {
	// Topics is the stored progress of each topic, and Runs counts its finished runs.
	Topics []coverage.TopicDue
	Runs   int
	// Sources are all those in the owner's settings.
	Sources []Source
	// OnDisk lists the harness files in a working tree, if there is one. See the function of that name.
	OnDisk []string
}

// Source is an outside source that the owner defined.
type Source struct {
	Name string
	// Down says why it cannot be reached. It is empty if it can, or was not tried.
	Down string
}

// Check returns the gaps in a commit's harness. A configuration or topic that cannot be read is a *config.Error.
func Check(ctx context.Context, code *snapshot.Snapshot, facts Facts) ([]Gap, error) {
	topics, err := topicGaps(ctx, code, facts)
	if err != nil {
		return nil, err
	}
	named, err := namedGaps(ctx, code)
	if err != nil {
		return nil, err
	}
	return slices.Concat(topics, sourceGaps(facts.Sources), named, uncommitted(code, facts.OnDisk)), nil
}

func sourceGaps(sources []Source) (gaps []Gap) {
	for _, s := range sources {
		if s.Down != "" {
			gaps = append(gaps, Gap{
				SourceUnreachable, s.Name, fmt.Sprintf("The source %s cannot be reached: %s", s.Name, s.Down),
				"Fix its address or its key in the settings, or remove it.",
			})
		}
	}
	return gaps
}
