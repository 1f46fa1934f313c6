package fix

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/repo/patch"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/safety/writepolicy"
	"github.com/saturday/saturday/shared/stage/decide"
)

const howToUndo = "**To undo:** close this pull request or, once it is merged, press Revert. Pushing to the branch breaks its seal, and Saturday then leaves the merge to you.\n\n"

// description is all that a repository is told about a build.
type description struct {
	// commitBody lacks the seal, which would not hold for a squashed commit.
	subject, commitBody, pull string
}

// describe words a build's commit and pull request. A public repository is told nothing about a possible security
// hole unless the owner chose that: the plan, the audits and the linter's output would describe it too.
func (p Publisher) describe(ctx context.Context, b *record.Build) (description, error) {
	trailers := fmt.Sprintf("\n\nSaturday-Finding: %s\n%s\nSaturday-Approval: %s", b.Finding.ID, b.Trailer(), approval(b))
	if withheld, err := withholds(ctx, p.Pulls, b); withheld || err != nil {
		notice := decide.Withheld(b.Finding.ID)
		return description{"Fix Saturday's finding " + b.Finding.ID, notice + trailers, provenance(b) + howToUndo + notice + "\n"}, err
	}
	return description{
		subject:    escape.Cut(escape.Commit(escape.Line("Fix: "+briefing.Headline(b.Finding))), 72),
		commitBody: escape.Commit(escape.Cut(strings.TrimSpace(b.Finding.Body+"\n\n"+cmp.Or(b.Summary, b.Finding.Fix)), 3_000)) + trailers,
		pull:       pullText(b),
	}, nil
}

func withholds(ctx context.Context, host codehost.Describer, b *record.Build) (bool, error) {
	if host == nil || !b.Finding.Sensitive() || b.Approval.Disclose {
		return false, nil
	}
	return codehost.IsPublic(ctx, host, b.Repo)
}

// publishable takes new tests out of a patch if the finding is withheld, since they show how to use the hole.
// If the finding's own test is among them, it notes that on b.
func (p Publisher) publishable(ctx context.Context, b *record.Build, diff patch.Patch) (patch.Patch, error) {
	isProof := func(f patch.File) bool { return f.From == "" && f.To == b.Finding.Proof.Path }
	addsTests := func(f patch.File) bool {
		return isProof(f) || (writepolicy.IsTest(f.To) && !f.Removes() && len(f.Lines(patch.Remove)) == 0)
	}
	if !slices.ContainsFunc(diff.Files, addsTests) {
		return diff, nil
	}
	if withheld, err := withholds(ctx, p.Pulls, b); !withheld || err != nil {
		return diff, err
	}
	if slices.ContainsFunc(diff.Files, isProof) {
		b.Tests.Reproduction.Shipped, b.Tests.Reproduction.LeftOut = false, "it would show a possible security hole in a public repository"
	}
	kept := slices.DeleteFunc(slices.Clone(diff.Files), addsTests)
	if len(kept) == 0 { // the fault is in test code, so these lines are the fix
		kept = slices.DeleteFunc(slices.Clone(diff.Files), isProof)
	}
	return patch.Patch{Files: kept}, nil
}

func provenance(b *record.Build) string {
	return fmt.Sprintf("Saturday built this on `%.7s` (%s). %s\n\n", b.Base, approval(b), Cost(b))
}

// pullText is the body of a pull request. How to undo it comes early, where no length limit can cut it off.
func pullText(b *record.Build) string {
	var w strings.Builder
	view := briefing.FullView(b.Finding)
	w.WriteString(provenance(b) + howToUndo)
	fmt.Fprintf(&w, "## Finding\n\n%s\n\n%s\n\n", escape.Markdown(view.Title), view.Markdown())
	w.WriteString("## Tests\n\n")
	for _, line := range TestResults(b) {
		fmt.Fprintf(&w, "- %s\n", escape.Markdown(line))
	}
	w.WriteString("\n")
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
