package build

import (
	"context"
	"fmt"
	"strings"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/llm/repotools"
	"github.com/saturday/saturday/shared/repo/sandbox"
	"github.com/saturday/saturday/shared/safety/escape"
)

// linesAround is how much of the cited code the first message shows, which usually saves a turn.
const linesAround = 25

func (j *job) system() string {
	prompt := j.Harness.Prompt(string(j.State.Phase))
	if j.State.Phase.IsAudit() {
		return j.Harness.Prompt("audit") + "\n" + prompt
	}
	return prompt
}

// opening is a phase's first message. An auditor sees the work, but not what the writer or another auditor said of it.
func (j *job) opening(ctx context.Context) (string, error) {
	s := j.State
	var out strings.Builder
	section := func(title, text string) {
		if strings.TrimSpace(text) != "" {
			fmt.Fprintf(&out, "# %s\n\n%s\n\n", title, strings.TrimSpace(text))
		}
	}
	section("The repository's guidance", j.Mask.Mask(j.Harness.Guidance()))
	section("The finding", j.Mask.Mask(briefing.FullView(s.Finding).Prompt()))
	section("The owner's note", j.Mask.Mask(s.Note))
	if s.Phase.Subject() == Planning {
		section("The code it cites", j.cited(ctx))
	}
	if s.Plan != "" {
		section("The plan", escape.Code(s.Plan))
	}
	if len(s.Edits) > 0 {
		diff, err := j.shownDiff(ctx)
		if err != nil {
			return "", err
		}
		section("The change, which the files you read already hold", escape.Code(diff))
	}
	if s.Lint != nil {
		section("The linter", lintReport(*s.Lint))
	}
	section("The tests", j.testsReport())
	if !s.Phase.IsAudit() {
		section("Objections to settle", s.toSettle())
	}
	section("Limits", j.limits())
	return strings.TrimSpace(out.String()), nil
}

func (j *job) cited(ctx context.Context) string {
	var out strings.Builder
	for _, e := range j.State.Finding.Evidence {
		// What cannot be shown here is left to the read tool, which says why.
		if lines, err := j.view().Lines(ctx, e.Path); err == nil && e.QuotesCode() && e.Line <= len(lines) {
			from := max(1, e.Line-linesAround)
			text, last := repotools.Numbered(lines, from, e.Line+strings.Count(e.Quote, "\n")+linesAround)
			fmt.Fprintf(&out, "%s, lines %d-%d of %d\n%s\n", e.Path, from, last, len(lines), text)
		}
	}
	return out.String()
}

// toSettle lists the objections to the current work, from earlier rounds too, so that a revision does not undo a fix.
func (s *State) toSettle() string {
	var out strings.Builder
	for _, a := range objections(s.Earlier) {
		if a.Phase.Subject() == s.Phase {
			fmt.Fprintf(&out, "- Round %d, %q: %s\n", a.Round, a.Angle, escape.Line(a.Reason))
		}
	}
	return out.String()
}

func (j *job) limits() string {
	files, lines := j.Rules.Caps()
	text := fmt.Sprintf("The change may touch %d files and %d lines, added and removed together. It can never touch secrets, CI, "+
		"migrations, linter configuration, CODEOWNERS, .saturday, links, modes or binary files", files, lines)
	if len(j.Rules.Protected) > 0 {
		text += ", nor " + strings.Join(j.Rules.Protected, ", ")
	}
	if j.AddsNoTests {
		text += ".\nThe repository is public and the finding may be a security hole, so plan and add no test, and no comment " +
			"that explains the hole. New tests are removed before the change is published, and their absence is no reason to object"
	}
	return fmt.Sprintf("%s.\nYou have %d turns.", text, j.Turns)
}

func lintReport(r sandbox.Result) string {
	switch {
	case !r.Ran:
		return r.Output
	case r.Passed:
		return "The linter passed."
	}
	return "The linter failed:\n" + escape.Code(r.Output)
}
