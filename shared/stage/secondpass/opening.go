package secondpass

import (
	"context"
	"fmt"
	"strings"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/llm/repotools"
	"github.com/saturday/saturday/shared/safety/escape"
)

// How much of what a claim cites is shown unasked, which usually saves a turn.
const (
	linesAround   = 25
	diffRunes     = 6_000
	documentRunes = 16_000 // all that a run keeps of one
)

func (j Judge) opening(ctx context.Context, q Question) (string, error) {
	claim := q.Claim
	var out strings.Builder
	fmt.Fprintf(&out, "# The claim\n\n%s\n# What surrounds its quotes\n", briefing.FullView(claim).Prompt())
	for _, e := range claim.Evidence {
		if e.Quote == "" {
			continue
		}
		around, err := j.surroundings(ctx, e)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&out, "\n## %s\n%s", e.Where(), around)
	}
	j.writeChanges(ctx, &out, claim)
	if len(q.Doubts) > 0 {
		fmt.Fprintf(&out, "\n# What a check by code noticed; weigh it, and correct the wording if need be\n\n- %s\n", strings.Join(q.Doubts, "\n- "))
	}
	if len(q.Similar) > 0 {
		out.WriteString("\n# Earlier findings that may be the same\n")
	}
	for _, earlier := range q.Similar {
		fmt.Fprintf(&out, "\n## id %s\n%s\n", earlier.ID, earlier.Text())
		for _, e := range earlier.Evidence {
			fmt.Fprintf(&out, "Evidence: %s\n", escape.Line(e.Where()+" "+e.Quote))
		}
		if earlier.Reason != "" {
			fmt.Fprintf(&out, "The owner said no: %s\n", j.Evidence.Mask.Mask(earlier.Reason))
		}
	}
	fmt.Fprintf(&out, "\nYou have %d turns.", maxTurns)
	return out.String(), nil
}

func (j Judge) surroundings(ctx context.Context, e finding.Evidence) (string, error) {
	if e.Source != "" {
		document, _ := j.Evidence.Sources(e.Source)
		return "The document, which anyone may have written:\n" + escape.Cut(j.Evidence.Mask.Mask(document), documentRunes) + "\n", nil
	}
	lines, err := j.Explorer.LinesAt(ctx, e.Commit, e.Path)
	if err != nil {
		return "", err
	}
	from := max(1, e.Line-linesAround)
	text, last := repotools.Numbered(lines, from, e.Line+strings.Count(e.Quote, "\n")+linesAround)
	return fmt.Sprintf("Lines %d-%d of %d:\n%s", from, last, len(lines), text), nil
}

// writeChanges shows how the cited files changed, and why, for a claim from a review of changes. The tools can show the rest.
func (j Judge) writeChanges(ctx context.Context, out *strings.Builder, claim finding.Finding) {
	if j.Before == nil || claim.Topic != topic.Changes {
		return
	}
	for _, file := range claim.Paths() {
		if diff, err := repotools.Diff(ctx, j.Before, j.Evidence.Code, j.Evidence.Mask, file); err == nil && diff != "" {
			fmt.Fprintf(out, "\n# How %s changed\n\n%s\n%s", escape.Line(file), escape.Cut(diff, diffRunes), j.Explorer.Messages(ctx, file))
		}
	}
}
