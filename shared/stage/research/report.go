package research

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/check/evidence"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/repotools"
	"github.com/saturday/saturday/shared/safety/escape"
)

// Limits on what a model may report, in characters and items.
const (
	maxClaims   = 200
	maxTitle    = 160
	maxText     = 3_000
	maxQuote    = 2_000
	maxEvidence = 8
)

type reportArguments struct {
	Title    string     `json:"title" jsonschema:"what is wrong, in one line; reporting the same title again replaces the earlier report"`
	Body     string     `json:"body" jsonschema:"what goes wrong, when, and for whom, in two to four plain sentences that stand on their own"`
	Fix      string     `json:"fix" jsonschema:"the smallest change that would put it right"`
	Severity string     `json:"severity" jsonschema:"urgent, high, medium or low"`
	Evidence []citation `json:"evidence" jsonschema:"each piece has one form: path, line and quote; or absent and in; or no_file; or source and quote"`
}

type citation struct {
	Path   string `json:"path,omitempty"`
	Line   int    `json:"line,omitempty"`
	Quote  string `json:"quote,omitempty" jsonschema:"exact text, without line numbers"`
	Absent string `json:"absent,omitempty" jsonschema:"a regular expression that must match nothing"`
	In     string `json:"in,omitempty" jsonschema:"the file, folder or glob that absent is searched in"`
	NoFile string `json:"no_file,omitempty" jsonschema:"a path at which nothing exists"`
	Source string `json:"source,omitempty" jsonschema:"the id of a document from an outside source"`
	Commit string `json:"commit,omitempty" jsonschema:"only to quote a line that is gone: a commit that still had it"`
}

// reporter takes a model's claims, and checks their evidence at once so that it can correct itself.
type reporter struct {
	checker evidence.Checker
	pass    *Pass
}

func (r reporter) tool() agent.Tool {
	return agent.NewTool("report_finding", "Report one finding. Its evidence is checked at once; if that fails, correct it and report again.", r.report)
}

func (r reporter) report(ctx context.Context, a reportArguments) (string, error) {
	claim, err := r.claim(a)
	if err != nil {
		return "", fmt.Errorf("not recorded: %w", err)
	}
	i := slices.IndexFunc(r.pass.Claims, func(f finding.Finding) bool { return strings.EqualFold(f.Title, claim.Title) })
	if i < 0 {
		if i = len(r.pass.Claims); i == maxClaims {
			return "", fmt.Errorf("not recorded: a pass takes %d findings; call finish with complete set to false", maxClaims)
		}
		r.pass.Claims = append(r.pass.Claims, claim)
	}
	checked, err := r.checker.Check(ctx, claim.Evidence)
	if err != nil {
		// A failed report stays on record, but never in place of an earlier one that held.
		return "", fmt.Errorf("the evidence does not hold: %w. Correct it and report again under the same title, or let the finding go", err)
	}
	if err := r.checker.Supports(ctx, claim.Text(), checked); err != nil {
		return "", fmt.Errorf("%w. Cite where it comes from, take it out, or write \"for example\" before an example; then report again under the same title", err)
	}
	claim.Evidence = checked
	r.pass.Claims[i] = claim
	return "Recorded. The evidence holds.", nil
}

func (r reporter) claim(a reportArguments) (finding.Finding, error) {
	f := finding.Finding{
		Origin: finding.FromModel, Topic: r.pass.Topic,
		Title: strings.TrimSpace(a.Title), Body: strings.TrimSpace(a.Body), Fix: strings.TrimSpace(a.Fix),
		Severity: finding.Severity(strings.ToLower(strings.TrimSpace(a.Severity))),
	}
	switch {
	case escape.Line(f.Title) == "" || f.Body == "":
		return f, errors.New("a finding needs a title and a body")
	case f.Severity.Rank() == 0:
		return f, fmt.Errorf("the severity %q is none of urgent, high, medium and low", a.Severity)
	case len(a.Evidence) > maxEvidence:
		return f, fmt.Errorf("give the %d strongest pieces of evidence, not %d", maxEvidence, len(a.Evidence))
	}
	for _, c := range a.Evidence {
		if len(c.Path)+len(c.Quote)+len(c.Absent)+len(c.In)+len(c.NoFile)+len(c.Source) > maxQuote {
			return f, fmt.Errorf("a piece of evidence is over %d bytes; quote only the lines that are wrong", maxQuote)
		}
		c.Path = repotools.Clean(c.Path)
		f.Evidence = append(f.Evidence, finding.Evidence(c))
	}
	f = f.Masked(r.checker.Mask) // before cutting, since half a secret is not recognised
	f.Title, f.Body, f.Fix = escape.Cut(escape.Line(f.Title), maxTitle), escape.Cut(f.Body, maxText), escape.Cut(f.Fix, maxText)
	return f, nil
}
