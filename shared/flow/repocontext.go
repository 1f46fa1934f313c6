package flow

import (
	"context"
	"fmt"
	"slices"

	"github.com/saturday/saturday/shared/check/voice"
	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/improve/adopt"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/stage/brief"
	"github.com/saturday/saturday/shared/stage/digest"
	"github.com/saturday/saturday/shared/stage/reproduce"
	"github.com/saturday/saturday/shared/stage/research"
	"github.com/saturday/saturday/shared/stage/secondpass"
)

// Builtin is the harness of a run as Saturday ships it.
func Builtin() harness.Harness {
	return harness.New(slices.Concat(research.Prompts(), secondpass.Prompts(), reproduce.Prompts(), brief.Prompts(), digest.Prompts(), harness.Builtin())...)
}

// Adopted is what this home's owner has put in place of parts of Builtin.
func (d Env) Adopted(ctx context.Context) ([]harness.File, error) {
	history, err := adopt.Load(ctx, d.DB, Builtin())
	return history.Overlay(), err
}

// RepoContext is a commit, with what its repository says about how to audit it.
type RepoContext struct {
	Code    *snapshot.Snapshot
	Config  repoconfig.Config
	Harness harness.Harness
	Voice   voice.Overlay
	// Topics are those that the repository has not turned off.
	Topics []topic.Topic
}

// ReadRepoContext reads a commit's configuration and harness. The overlay replaces parts of that harness: prompts that
// the owner adopted, or a candidate being scored. A mistake in the repository's files is a *config.Error.
func ReadRepoContext(ctx context.Context, code *snapshot.Snapshot, overlay []harness.File) (RepoContext, error) {
	conf, err := repoconfig.Load(ctx, code)
	if err != nil {
		return RepoContext{}, err
	}
	own, err := harness.FromRepo(ctx, code)
	if err != nil {
		return RepoContext{}, err
	}
	s := RepoContext{Code: code, Config: conf, Harness: Builtin().With(own...).With(overlay...)}
	if s.Voice, err = voice.LoadOverlay(ctx, code); err != nil {
		return RepoContext{}, err
	}
	topics, err := s.Harness.Topics()
	if err != nil {
		return RepoContext{}, err
	}
	paths := make([]string, len(code.Entries()))
	for i, e := range code.Entries() {
		paths[i] = e.Path
	}
	var names []string
	for _, t := range topics {
		if names = append(names, t.Name); s.Skips(t.Name) {
			continue
		}
		if err := t.CheckPaths(paths); err != nil {
			return RepoContext{}, err
		}
		s.Topics = append(s.Topics, t)
	}
	return s, conf.CheckSkip(names)
}

// Topic finds a topic by name. The review of recent changes counts as one.
func (s RepoContext) Topic(name string) (topic.Topic, error) {
	if name == topic.Changes {
		return research.ChangesTopic(), nil
	}
	if s.Skips(name) {
		return topic.Topic{}, &config.Error{File: "--topic", Message: fmt.Sprintf("the topic %q is turned off by skip in %s", name, repoconfig.File)}
	}
	return topic.Find(s.Topics, name)
}

// Skips reports whether the configuration turns a topic off.
func (s RepoContext) Skips(name string) bool { return slices.Contains(s.Config.Skip, name) }

// RepoContext is ReadRepoContext with what the owner has adopted beneath the overlay.
func (d Env) RepoContext(ctx context.Context, code *snapshot.Snapshot, overlay []harness.File) (RepoContext, error) {
	adopted, err := d.Adopted(ctx)
	if err != nil {
		return RepoContext{}, err
	}
	return ReadRepoContext(ctx, code, append(adopted, overlay...))
}
