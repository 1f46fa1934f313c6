package research

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/llm/repotools"
	"github.com/saturday/saturday/shared/safety/escape"
)

// The opening is paid for on every turn, so its lists are bounded.
const (
	outlineRows = 120
	nearbyRows  = 80 // earlier findings about the slice's own files
	otherRows   = 20
)

// Assignment is what one session is asked to do.
type Assignment struct {
	Repo  string // its short name
	Topic topic.Topic
	// Slice is the source to study. With none, the session looks across the slices of Earlier.
	Slice   coverage.Slice
	Earlier []*Session
	// SliceBytes is the most source that the model is given at once. It also bounds the look across slices.
	SliceBytes int
	// Angle counts the earlier looks at Slice.
	Angle int
	// Files are all the repository's files, the most important first.
	Files coverage.Scope
	// Rejections and Known are what the owner has refused, and what has been reported already, newest first.
	Rejections []finding.Rejection
	Known      []finding.Finding
	// Background is what the topic's outside sources say.
	Background string
	MaxTurns   int
}

// ChangesTopic is the review of what changed since the last run.
func ChangesTopic() topic.Topic {
	return topic.Topic{Name: topic.Changes, Brief: `Review these changes as a careful colleague would review a week of merged work.
Look for defects of any kind that they brought in or uncovered: wrong logic, lost errors, holes in security, slow paths.
For each thing that was removed, renamed or given a new signature or meaning, search for the code that still relies on the old one.
Read the commit messages: a change that does more than its message says, or undoes an earlier fix, is a lead.
A comment that came with a change does not show that the change is right. Leave older code alone unless a change makes it wrong.`}
}

// angles are how a slice is read the second and the third time.
func angles() []string {
	return []string{
		`Another reader has been through this part, and found the defects listed above. Where there are that many, there are more.
Work from the inputs this time. For each function, choose the values that users and callers can really supply (none, one, many, the
largest, the default, one with spaces or punctuation, another time zone or platform) and trace each to its result. Then look for
the same mistakes as those listed, in the places where they were not yet reported.`,
		`Two readers have been through this part, and found the defects listed above. Work from the outside this time. For each
feature that it serves, follow the whole life of its data: set up, saved, loaded again, changed, used twice at once, failed half
way, and removed. Read the callers and the documents, and compare what they expect with what this code does.`,
	}
}

// document is an opening, built a section at a time.
type document struct{ strings.Builder }

func (d *document) section(heading, text string) {
	if text = strings.TrimSpace(text); text != "" {
		fmt.Fprintf(d, "# %s\n\n%s\n\n", heading, text)
	}
}

// opening returns what all sessions of a pass share, which the provider can cache, and what is this one's own.
// The source is masked as it is read, and the rest here.
func (r Researcher) opening(ctx context.Context, a Assignment) (shared, own string, err error) {
	var head, body, tail document
	mask := r.Evidence.Mask.Mask
	fmt.Fprintf(&head, "<topic name=%q>\n%s\n</topic>\n\n", a.Topic.Name, strings.TrimSpace(a.Topic.Brief))
	head.section("The repository's own guidance, on what is intended here", r.Harness.Guidance())
	head.section("The repository's files. You may read any of them", repotools.Outline(a.Files, outlineRows))
	body.section("Background", mask(a.Background))

	write, task := r.writeSlice, "Study every line of your part, and report every defect in it."
	if len(a.Slice.Parts) == 0 {
		write, task = r.writeOverview, overviewTask
	} else if a.Angle > 0 {
		task = angles()[a.Angle-1]
	}
	if err := write(ctx, &body, a); err != nil {
		return "", "", err
	}

	tail.section("Files that your part imports, or that import it", strings.Join(a.Slice.Related, "\n"))
	tail.section("The owner said no to these. Do not raise them again, in any words; a different defect in the same code is welcome", a.rejections())
	tail.section("Already reported. Do not repeat these", a.known())
	tail.section("Your task", fmt.Sprintf("%s\n\nYou are auditing %s and have %d turns.", task, a.Repo, a.MaxTurns))
	// Storing the opening as JSON would replace bytes that are not UTF-8, and so move the end of the shared part.
	return strings.ToValidUTF8(mask(head.String()), "\uFFFD"), body.String() + strings.TrimSpace(mask(tail.String())), nil
}

func (a Assignment) rejections() string {
	var out strings.Builder
	for _, r := range mostRelevant(a, a.Rejections, func(r finding.Rejection) finding.Finding { return r.Finding }) {
		fmt.Fprintf(&out, "- %s\n  Reason: %s\n", mention(r.Finding), escape.Cut(escape.Line(cmp.Or(r.Reason, "none given")), 400))
	}
	return out.String()
}

func (a Assignment) known() string {
	var out strings.Builder
	for _, f := range mostRelevant(a, a.Known, func(f finding.Finding) finding.Finding { return f }) {
		fmt.Fprintf(&out, "- %s\n", mention(f))
	}
	return out.String()
}

func mention(f finding.Finding) string {
	return escape.Cut(escape.Line(fmt.Sprintf("%s (%s)", f.Title, strings.Join(f.Paths(), ", "))), 300)
}

// mostRelevant takes the earlier findings about the slice's files, and the newest few others. A session across slices
// has a use for all. Findings that code made are left out, as no model will raise them in the same form.
func mostRelevant[T any](a Assignment, items []T, of func(T) finding.Finding) []T {
	own := a.Slice.Paths()
	var nearby, others []T
	for _, item := range items {
		switch f := of(item); {
		case f.Origin == finding.FromCode:
		case slices.ContainsFunc(f.Paths(), func(p string) bool { return slices.Contains(own, p) }):
			nearby = append(nearby, item)
		default:
			others = append(others, item)
		}
	}
	rows := otherRows
	if len(own) == 0 {
		rows = 2 * nearbyRows
	}
	return append(nearby[:min(len(nearby), nearbyRows)], others[:min(len(others), rows)]...)
}
