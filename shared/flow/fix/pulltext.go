package fix

import (
	"fmt"
	"strings"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/safety/escape"
)

// pullText is the body of a pull request. How to undo it comes early, where no length limit can cut it off.
func pullText(b *record.Build) string {
	var w strings.Builder
	view := briefing.FullView(b.Finding)
	fmt.Fprintf(&w, "Saturday built this on `%.7s` (%s). %s\n\n", b.Base, approval(b), Cost(b))
	w.WriteString("**To undo:** close this pull request or, once it is merged, press Revert. Pushing to the branch breaks its seal, and Saturday then leaves the merge to you.\n\n")
	fmt.Fprintf(&w, "## Finding\n\n%s\n\n%s\n\n", escape.Markdown(view.Title), view.Markdown())
	if b.Approval.Exact() {
		w.WriteString("## Audits\n\nNone: code worked out this edit, and the patch is exactly that edit.\n")
	} else {
		fmt.Fprintf(&w, "## Change\n\n%s\n\n## Plan\n\n%s\n\n## Audits\n\nWritten by %s and audited by %s.\n\n| Phase | Angle | Verdict | Reason |\n|---|---|---|---|\n",
			escape.Markdown(b.Summary), escape.Markdown(b.Plan), escape.Inline(b.Approval.Writer.Name), escape.Inline(b.Approval.Auditor.Name))
	}
	for _, a := range b.Audits {
		verdict := "objected"
		if a.Agreed {
			verdict = "agreed"
		}
		fmt.Fprintf(&w, "| %s | %s | %s | %s |\n", escape.Cell(a.Phase), escape.Cell(a.Angle), verdict, escape.Cell(a.Reason))
	}
	if b.Lint != "" {
		fmt.Fprintf(&w, "\n%s\n", escape.Markdown(b.Lint))
	}
	return w.String()
}
