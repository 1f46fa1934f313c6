package propose

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/improve/optimize"
	"github.com/saturday/saturday/shared/improve/optimize/attribution"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/safety/escape"
)

//go:embed task.md
var task string

// Limits on a brief's size. Every proposal in a round pays for the whole brief.
const (
	traceRunes    = 24_000
	caseRunes     = 4_000
	diffRunes     = 1_500
	shownAttempts = 12
	shownDebates  = 3
)

// describeRound is a brief as Markdown, without the parent's files.
func describeRound(b optimize.Brief) string {
	var out strings.Builder
	goal := "Raise quality. At equal quality, the lower cost wins."
	if b.Goal == optimize.Cost {
		goal = "Lower the cost, and keep the quality."
	}
	fmt.Fprintf(&out, "# Round %d, proposal %d\n\n%s %s\n\n", b.Round, b.Slot, goal, slotHint(b))
	if b.Task != "" {
		fmt.Fprintf(&out, "What the harness is for: %s\n\n", strings.TrimSpace(b.Task))
	}
	if len(b.Folders) > 0 {
		fmt.Fprintf(&out, "You may add and delete files under %s.\n\n", strings.Join(b.Folders, " and "))
	}
	fmt.Fprintf(&out, "The harness as it stands: %s. A worst case under %.0f is out. A file may be %d%% longer than it began:\n\n",
		b.Parent.Outcome(), 100*b.Floor, b.Growth)
	for _, f := range b.Incumbent.Files {
		fmt.Fprintf(&out, "- %s began at %d bytes\n", f.Path, len(f.Text))
	}
	for _, f := range b.Parent.Failures {
		writeFailure(&out, f, b.Cases)
	}
	if b.Rival != nil {
		fmt.Fprintf(&out, "\n## The runner-up, %s\n\n%s\n", b.Rival.Name, escape.Diff(edit.Diff(b.Parent.Files, b.Rival.Files)))
	}
	for _, d := range b.Debates[:min(shownDebates, len(b.Debates))] {
		fmt.Fprintf(&out, "\n## Debate of %s and %s on %s\n\n%s", d.Between[0], d.Between[1], d.Case, raw(d.Trace, len(d.Trace)))
	}
	for _, a := range b.Tried[max(len(b.Tried)-shownAttempts, 0):] {
		fmt.Fprintf(&out, "\n## Tried as %s: %s\n\n%s\n", a.Name, a.Outcome(), escape.Cut(a.Note, diffRunes))
		if diff := edit.Diff(a.From, a.Files); diff != "" {
			fmt.Fprintf(&out, "\n%s\n", escape.Diff(escape.Cut(diff, diffRunes)))
		}
	}
	return out.String()
}

// slotHint gives each slot of a round a different starting point, so that the proposals differ.
func slotHint(b optimize.Brief) string {
	angles := []string{
		"Start from the cause that the failures have in common.",
		"Start from what could be removed, merged or said in fewer words.",
		"Start from the order of the work, and what is checked before an answer is given.",
	}
	if b.Rival != nil {
		angles[0] = fmt.Sprintf("Cross this harness (%s) with the runner-up: keep what the debates praise in each.", b.Parent.Name)
		angles[2] = fmt.Sprintf("Mend the weakness that the debates hold against this harness (%s).", b.Parent.Name)
	}
	return angles[(b.Slot-1)%len(angles)]
}

func writeFailure(out *strings.Builder, f optimize.Failure, cases []score.Case) {
	fmt.Fprintf(out, "\n## Case %s scored %.0f, at a cost of %g\n\n", f.Run.Case, 100*f.Run.Quality, f.Run.Cost)
	for _, c := range cases {
		if c.ID == f.Run.Case {
			fmt.Fprintf(out, "%s\n\n", escape.Code(escape.Cut(c.Text, caseRunes)))
		}
	}
	if f.Run.Error != "" {
		fmt.Fprintf(out, "It broke: %s\n\n", f.Run.Error)
	}
	if f.Run.Quality < 1 {
		fmt.Fprintf(out, "Where it went wrong: %s\n\n", f.Blame)
	}
	out.WriteString(raw(f.Run.Trace, f.Blame.Step))
}

// raw shows a whole trace. If that is too long, it shows in full only the steps near focus.
func raw(trace []score.Step, focus int) string {
	var out strings.Builder
	for i, step := range trace {
		fmt.Fprintf(&out, "<step number=\"%d\" actor=%q failed=\"%t\">\n%s\n</step>\n", i+1, step.Actor, step.Failed, step.Text)
	}
	if out.Len() <= traceRunes {
		return out.String()
	}
	return attribution.View(trace, focus)
}

func listing(files []harness.File) string {
	var out strings.Builder
	for _, f := range files {
		fmt.Fprintf(&out, "<file path=%q>\n%s</file>\n", f.Path, f.Text)
	}
	return out.String()
}
