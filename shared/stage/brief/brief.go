// Package brief writes the summary at the top of a briefing. It uses a model's text if code finds
// nothing in it that goes beyond the findings, and a template otherwise.
package brief

import (
	"context"
	"embed"
	"encoding/json"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/check/voice"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/safety/escape"
)

//go:embed prompts/*.md
var prompts embed.FS

// Prompts returns this stage's part of the harness.
func Prompts() []harness.File { return harness.Prompts(prompts) }

// Summarise returns the opening for b, and whether a model wrote it. It cannot fail: without
// a model, with a text that goes beyond the findings, or with one that fails the voice guard
// even when rewritten, the opening is [Plain].
func Summarise(ctx context.Context, run agent.Agent, h harness.Harness, overlay voice.Overlay, b briefing.Briefing) (summary string, narrated bool) {
	m := gather(b)
	if run == nil || len(m.Calls)+len(m.Shipped) == 0 {
		return Plain(b), false
	}
	question := m.question()
	for range 2 {
		text, err := agent.Ask(ctx, run, h.Prompt("brief"), question)
		text = escape.Line(text)
		if err != nil || check(text, m) != nil {
			break
		}
		found := styleProblems(text, overlay)
		if len(found) == 0 {
			// Only code may say whether the run was complete.
			return strings.TrimSpace(text + " " + caveat(b)), true
		}
		question += rewrite(text, found)
	}
	return Plain(b), false
}

// facts is all that the model is told. It never holds a dropped claim.
type facts struct {
	Calls, Shipped []finding.Finding
}

func gather(b briefing.Briefing) facts {
	m := facts{Calls: b.Calls()}
	for _, s := range b.Shipped {
		f := finding.Finding{Title: s.Title}
		if i := slices.IndexFunc(b.Findings, func(j finding.Judged) bool { return j.ID == s.Finding && j.Verdict == finding.Kept }); i >= 0 {
			f = b.Findings[i].Finding
		}
		m.Shipped = append(m.Shipped, f)
	}
	return m
}

// maxShown limits the findings in the prompt, and so its cost. One paragraph could not cover more.
const maxShown = 20

// promptFinding is a finding as the model sees it.
type promptFinding struct {
	Severity finding.Severity `json:"severity,omitempty"`
	Title    string           `json:"title"`
	Body     string           `json:"body,omitempty"`
	Fix      string           `json:"fix,omitempty"`
	Paths    []string         `json:"paths,omitempty"`
}

func (m facts) question() string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(struct { // strings and numbers always encode
		CallCount    int             `json:"call_count"`
		Calls        []promptFinding `json:"calls"`
		ShippedCount int             `json:"shipped_count,omitempty"`
		Shipped      []promptFinding `json:"shipped,omitempty"`
	}{len(m.Calls), promptFindings(m.Calls), len(m.Shipped), promptFindings(m.Shipped)})
	return out.String()
}

func promptFindings(findings []finding.Finding) []promptFinding {
	out := []promptFinding{}
	for _, f := range findings[:min(len(findings), maxShown)] {
		paths := f.Paths()
		out = append(out, promptFinding{f.Severity, escape.Cut(f.Title, 300), escape.Cut(f.Body, 1500), escape.Cut(f.Fix, 600), paths[:min(len(paths), 8)]})
	}
	return out
}
