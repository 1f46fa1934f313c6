package eval

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/saturday/saturday/shared/check/voice"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/config/strictyaml"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/stage/brief"
)

// debate opens a suite about the prompt in its own files or, if it names none, about the briefing's opening.
func (f *folder) debate(ctx context.Context, o Options) (*Suite, error) {
	if strings.TrimSpace(f.Rubric) == "" {
		return nil, f.source.Errorf("rubric", "a debate suite needs a rubric: a few sentences on what makes one answer better than another")
	}
	s, read := newSuite(Debate, o), f.briefingDebateCase
	var err error
	if len(f.Files) == 0 {
		s.incumbent, err = f.varying(brief.Prompts(), o)
	} else {
		s.incumbent, err = f.ownFiles()
		read = plainDebateCase
	}
	if err != nil {
		return nil, err
	}
	d := &debateScorer{rubric: f.Rubric, prompts: harness.New(harness.Prompts(prompts)...), incumbent: harness.New(s.incumbent...), cases: map[string]debateCase{}}
	if d.models, err = s.chooseModels(ctx, settings.Brief, settings.Evolve, debateCap, d.prompts); err != nil {
		return nil, err
	}
	s.debates, s.score = d, oneAtATime(d.run)
	return s, f.eachCase(func(file caseFile) (err error) {
		if d.cases[file.id()], err = read(file); err != nil {
			return err
		}
		return s.add(score.Case{ID: file.id(), Split: file.split, Text: file.text}, file.text)
	})
}

// plainDebateCase sends the case's text to a model whose system prompt is the candidate.
func plainDebateCase(file caseFile) (debateCase, error) {
	return debateCase{task: file.text, write: func(ctx context.Context, run agent.Agent, h harness.Harness) (string, error) {
		var parts []string
		for _, f := range h.Files() {
			parts = append(parts, f.Text)
		}
		return agent.Ask(ctx, run, strings.Join(parts, "\n\n"), file.text)
	}}, nil
}

// briefingDebateCase has the real stage summarise the case's findings, checks and fallback included.
func (f *folder) briefingDebateCase(file caseFile) (debateCase, error) {
	var labels struct {
		Findings []findingYAML `yaml:"findings"`
	}
	if err := strictyaml.Decode(f.path(file.name), []byte(file.text), &labels); err != nil {
		return debateCase{}, err
	}
	if len(labels.Findings) == 0 {
		return debateCase{}, errors.New("a case for the briefing needs a list under the key findings")
	}
	told := briefing.Briefing{Name: anonymous, Status: briefing.Briefed}
	for i, c := range labels.Findings {
		found, err := c.finding()
		if err != nil {
			return debateCase{}, err
		}
		found.ID = fmt.Sprint(i)
		told.Findings = append(told.Findings, finding.Judged{Finding: found, Verdict: finding.Kept})
	}
	return debateCase{task: file.text, write: func(ctx context.Context, run agent.Agent, h harness.Harness) (string, error) {
		summary, narrated := brief.Summarise(ctx, run, h, voice.Overlay{}, told)
		if !narrated {
			return summary, errors.New("this is the template: the model wrote nothing, or went beyond the findings")
		}
		return summary, nil
	}}, nil
}
