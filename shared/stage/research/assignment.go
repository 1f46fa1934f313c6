package research

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/llm/repotools"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/escape"
)

// The opening is paid for on every turn, so its lists are bounded.
const (
	fileRows   = 240
	memoryRows = 25
	begunRows  = 25
)

// Assignment is what a researcher is asked to do.
type Assignment struct {
	Repo  string // its short name
	Topic topic.Topic
	// Scope is the topic's files, and Unread those of them that no earlier pass has read as they are now.
	Scope, Unread []snapshot.Entry
	// Read says how far earlier passes got in each file.
	Read coverage.Coverage
	// Rejections and Open are what the owner has refused, and has already been told, newest first.
	Rejections []finding.Rejection
	Open       []finding.Finding
	// Background is further context for the opening, such as a map of the repository.
	Background []string
	MaxTurns   int
}

// ChangesTopic is the review of what changed since the last run.
func ChangesTopic() topic.Topic {
	return topic.Topic{Name: topic.Changes, Brief: `Review what changed since the last audit, as a careful colleague would review a week of merged work.
Call diff on the changed files, then read around each change: its callers, what it calls, and its tests.
Look for defects of any kind that these changes brought in or uncovered: wrong logic, lost errors, broken callers, holes in
security, slow paths. Leave older code alone unless a change makes it wrong.`}
}

func (a Assignment) opening(guidance string) string {
	var out strings.Builder
	section := func(heading, text string) {
		if text = strings.TrimSpace(text); text != "" {
			fmt.Fprintf(&out, "# %s\n\n%s\n\n", heading, text)
		}
	}
	fmt.Fprintf(&out, "<topic name=%q>\n%s\n</topic>\n\n", a.Topic.Name, strings.TrimSpace(a.Topic.Brief))
	section("The repository's own guidance, on what is intended here", guidance)
	section("Background", strings.Join(a.Background, "\n\n"))
	section("The owner said no to these. Do not raise them again, in any words; a different defect in the same code is welcome", a.rejections())
	section("Already reported. Do not repeat these", a.open())
	section("Files", a.files())
	section("Earlier runs read only part of these. Go on with the lines given", a.begun())
	fmt.Fprintf(&out, "You are auditing %s and have %d turns.", a.Repo, a.MaxTurns)
	return out.String()
}

func (a Assignment) files() string {
	switch {
	case a.Topic.Name == topic.Changes:
		return "These are new or changed:\n" + repotools.Outline(a.Unread, fileRows)
	case len(a.Unread) == 0 || len(a.Unread) == len(a.Scope):
		return fmt.Sprintf("The topic covers these %d files. You may read any other too.\n%s", len(a.Scope), repotools.Outline(a.Scope, fileRows))
	default:
		return fmt.Sprintf("Earlier runs read %d of this topic's %d files as they are now. Go on with these, which are unread or changed. You may read any other too.\n%s",
			len(a.Scope)-len(a.Unread), len(a.Scope), repotools.Outline(a.Unread, fileRows))
	}
}

func (a Assignment) begun() string {
	var rows []string
	for _, e := range a.Unread {
		if left := a.Read.Left(e); len(left) > 0 && len(rows) < begunRows {
			rows = append(rows, escape.Cut(escape.Line(fmt.Sprintf("- %s %v", e.Path, left)), 300))
		}
	}
	return strings.Join(rows, "\n")
}

func (a Assignment) rejections() string {
	var out strings.Builder
	for _, r := range mostRelevant(a, a.Rejections, func(r finding.Rejection) finding.Finding { return r.Finding }) {
		fmt.Fprintf(&out, "- %s\n  Reason: %s\n", mention(r.Finding), escape.Cut(escape.Line(cmp.Or(r.Reason, "none given")), 400))
	}
	return out.String()
}

func (a Assignment) open() string {
	var out strings.Builder
	for _, f := range mostRelevant(a, a.Open, func(f finding.Finding) finding.Finding { return f }) {
		fmt.Fprintf(&out, "- %s\n", mention(f))
	}
	return out.String()
}

func mention(f finding.Finding) string {
	return escape.Cut(escape.Line(fmt.Sprintf("%s (%s)", f.Title, strings.Join(f.Paths(), ", "))), 300)
}

// mostRelevant prefers earlier findings about the files to be read, then those of the same topic.
// Findings that code made are left out, as no model will raise them in the same form.
func mostRelevant[T any](a Assignment, items []T, of func(T) finding.Finding) []T {
	unread := make(map[string]bool, len(a.Unread))
	for _, e := range a.Unread {
		unread[e.Path] = true
	}
	var byFile, byTopic, rest []T
	for _, item := range items {
		switch f := of(item); {
		case f.Origin == finding.FromCode:
		case slices.ContainsFunc(f.Paths(), func(p string) bool { return unread[p] }):
			byFile = append(byFile, item)
		case f.Topic == a.Topic.Name:
			byTopic = append(byTopic, item)
		default:
			rest = append(rest, item)
		}
	}
	ranked := slices.Concat(byFile, byTopic, rest)
	return ranked[:min(len(ranked), memoryRows)]
}
