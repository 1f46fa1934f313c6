package repomap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/repotools"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/safety/redact"
)

// What one conversation is shown, and may write.
const (
	areasAtOnce  = 8
	fileRows     = 30
	glimpses     = 3
	glimpseRunes = 800
	maxTurns     = 2
	maxSummary   = 300
	maxQuestion  = 120
	maxQuestions = 4
)

// Survey is the state of one run's work on the map. It is plain data, so that it can be checkpointed.
type Survey struct {
	Map Map `json:"map"`
	// Left are the areas still to describe. The conversation is about the first few.
	Left         []string            `json:"left,omitempty"`
	Conversation *agent.Conversation `json:"conversation,omitempty"`
}

// Begin plans the survey of a commit. One that was surveyed before costs nothing, even if its map has gaps.
func Begin(last Map, commit string, d Division) *Survey {
	s := &Survey{Map: Map{Commit: commit, Areas: map[string]Area{}}}
	maps.Copy(s.Map.Areas, last.Areas)
	maps.DeleteFunc(s.Map.Areas, func(folder string, _ Area) bool { return d[folder] == nil })
	if last.Commit != commit {
		s.Left = s.Map.stale(d)
	}
	return s
}

// Surveyor describes the areas of one commit.
type Surveyor struct {
	Code     *snapshot.Snapshot
	Division Division
	Mask     redact.Masker
	Harness  harness.Harness
	Agent    agent.Agent
}

// Run describes areas until none is left, or the model or its money gives out: a map with gaps is still of use.
// An error is an interruption, as for agent.Agent.Run.
func (v Surveyor) Run(ctx context.Context, s *Survey) error {
	for len(s.Left) > 0 {
		batch := s.Left[:min(len(s.Left), areasAtOnce)]
		tools := []agent.Tool{v.describe(s, batch)}
		if s.Conversation == nil {
			opening, err := v.opening(ctx, batch)
			if err != nil {
				return err
			}
			s.Conversation = agent.Open(v.Harness.Prompt("atlas"), opening, tools, maxTurns)
		}
		if err := v.Agent.Run(ctx, s.Conversation, tools); err != nil {
			return err
		}
		if s.Left = s.Left[len(batch):]; s.Conversation.End != agent.Finished {
			s.Left = nil
		}
		s.Conversation = nil
	}
	return nil
}

func (v Surveyor) opening(ctx context.Context, batch []string) (string, error) {
	var out strings.Builder
	for _, folder := range batch {
		fmt.Fprintf(&out, "<area folder=%q>\n%s\n", folder, v.Mask.Mask(repotools.Outline(v.Division[folder], fileRows)))
		files := slices.SortedStableFunc(slices.Values(v.Division[folder]), mostTelling)
		err := v.Code.Each(ctx, files[:min(len(files), glimpses)], func(e snapshot.Entry, text string) error {
			// Masked before it is cut, so that no part of a secret shows.
			fmt.Fprintf(&out, "<file path=%q>\n%s\n</file>\n", e.Path, escape.Cut(v.Mask.Mask(text), glimpseRunes))
			return nil
		})
		if err != nil {
			return "", err
		}
		out.WriteString("</area>\n\n")
	}
	return out.String(), nil
}

// mostTelling puts first the files that introduce a folder, then the largest that a person is likely to have written.
func mostTelling(a, b snapshot.Entry) int {
	const written = 60_000
	weight := func(e snapshot.Entry) int64 {
		name, _, _ := strings.Cut(strings.ToLower(path.Base(e.Path)), ".")
		switch {
		case e.Size > written || e.Size == 0:
			return 0
		case slices.Contains([]string{"readme", "doc", "index", "main", "lib", "mod", "__init__"}, name):
			return 2*written - int64(strings.Count(e.Path, "/"))
		}
		return e.Size
	}
	return cmp.Compare(weight(b), weight(a))
}

type description struct {
	Folder    string   `json:"folder"`
	Summary   string   `json:"summary"`
	Questions []string `json:"questions"`
}

type describeArguments struct {
	Areas []description `json:"areas"`
}

func (v Surveyor) describe(s *Survey, batch []string) agent.Tool {
	tidy := func(text string, runes int) string { return escape.Cut(escape.Line(v.Mask.Mask(text)), runes) }
	return agent.NewTool("describe", "Describe the areas that you were shown.", func(_ context.Context, a describeArguments) (string, error) {
		described := 0
		for _, d := range a.Areas {
			folder := path.Clean(d.Folder)
			if !slices.Contains(batch, folder) || strings.TrimSpace(d.Summary) == "" {
				continue
			}
			area := Area{Digest: v.Division[folder].Digest(""), Summary: tidy(d.Summary, maxSummary)}
			for _, question := range d.Questions[:min(len(d.Questions), maxQuestions)] {
				area.Questions = append(area.Questions, tidy(question, maxQuestion))
			}
			s.Map.Areas[folder], described = area, described+1
		}
		if described == 0 {
			return "", errors.New("give a summary for each of these folders: " + strings.Join(batch, ", "))
		}
		return "Recorded.", nil
	}).Final()
}
