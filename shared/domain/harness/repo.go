package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// guidanceBytes bounds how much of a repository's guidance goes into a prompt.
const guidanceBytes = 32_000

// Builtin returns the topics that come with Saturday.
func Builtin() []File { return read(topic.Builtin(), "*.md", BuiltinDir) }

// FromRepo reads a repository's part of the harness: its topics, agent instructions and skills.
// It never returns a prompt, so no repository can reword the second pass or an audit.
func FromRepo(ctx context.Context, code *snapshot.Snapshot) ([]File, error) {
	var files []File
	for _, e := range code.Glob(TopicDir+"*.[mM][dD]", AgentsFile, ClaudeFile, InnerClaudeFile, agentsSkills+"/*/SKILL.md", claudeSkills+"/*/SKILL.md") {
		if strings.HasSuffix(e.Path, "/skills/saturday-optimize/SKILL.md") {
			continue // Saturday's own skill says nothing about the repository
		}
		text, err := code.Text(ctx, e.Path)
		unreadable := errors.Is(err, snapshot.ErrNotText) || errors.Is(err, snapshot.ErrUnavailable)
		switch {
		case unreadable && strings.HasPrefix(e.Path, TopicDir):
			return nil, &config.Error{File: e.Path, Line: 1, Message: "this topic cannot be read as text; commit it as a plain UTF-8 file (not UTF-16, not a link)"}
		case unreadable: // CLAUDE.md is often a link to AGENTS.md
		case err != nil:
			return nil, err
		default:
			files = append(files, File{e.Path, text})
		}
	}
	return files, nil
}

// Topics parses the harness's topics, by name. A repository's topic replaces the built-in one of its name.
func (h Harness) Topics() ([]topic.Topic, error) {
	var topics []topic.Topic
	for _, dir := range []string{BuiltinDir, TopicDir} {
		for _, f := range h.Files() {
			if path.Dir(f.Path)+"/" != dir {
				continue
			}
			t, err := topic.Parse(f.Path, f.Text)
			if err != nil {
				return nil, err
			}
			topics = append(slices.DeleteFunc(topics, func(old topic.Topic) bool { return old.Name == t.Name }), t)
		}
	}
	slices.SortFunc(topics, func(a, b topic.Topic) int { return cmp.Compare(a.Name, b.Name) })
	return topics, nil
}

// Guidance is the repository's instructions to agents, AGENTS.md first, ready for a prompt.
// A file that does not fit is only named, for the model to read if it needs to.
func (h Harness) Guidance() string {
	files := slices.DeleteFunc(h.Files(), func(f File) bool {
		return strings.HasPrefix(f.Path, PromptDir) || strings.HasPrefix(f.Path, BuiltinDir) || strings.HasPrefix(f.Path, TopicDir)
	})
	slices.SortStableFunc(files, func(a, b File) int { return cmp.Compare(strings.Count(a.Path, "/"), strings.Count(b.Path, "/")) })
	var out strings.Builder
	for _, f := range files {
		if out.Len()+len(f.Text) > guidanceBytes {
			fmt.Fprintf(&out, "<file path=%q>Too long to show here.</file>\n", f.Path)
			continue
		}
		fmt.Fprintf(&out, "<file path=%q>\n%s\n</file>\n", f.Path, strings.TrimSpace(f.Text))
	}
	return out.String()
}
