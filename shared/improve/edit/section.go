package edit

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/saturday/saturday/shared/domain/harness"
)

var (
	// A lock that is never closed holds to the end of the file.
	lockPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?is)<!--\s*locked\s*-->.*?(<!--\s*/locked\s*-->\n?|\z)`)
	})
	frontPattern   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\A\s*---\n(.*?\n)??---\n`) })
	headingPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^#{1,6} `) })
)

func locked(text string) []string {
	blocks := lockPattern().FindAllString(strings.ReplaceAll(text, "\r\n", "\n"), -1)
	for i, block := range blocks {
		blocks[i] = strings.TrimSpace(block)
	}
	return blocks
}

func frontMatter(text string) string { return frontPattern().FindString(text) }

// Section is a part of a file that could be removed: a heading with its text, or, where there are no headings, a paragraph.
type Section struct {
	Path, Text string
	at         int
}

// Title is the section's first line.
func (s Section) Title() string {
	first, _, _ := strings.Cut(strings.TrimSpace(s.Text), "\n")
	return strings.TrimLeft(first, "# ")
}

func (s Section) removeFrom(text string) string { return text[:s.at] + text[s.at+len(s.Text):] }

// Sections lists what could be removed from files. Front matter and locked text are in no section.
func Sections(files []harness.File) []Section {
	var all []Section
	for _, f := range files {
		byHeading := len(cut(f.Text, true)) > 1
		from := len(frontMatter(f.Text))
		for _, lock := range append(lockPattern().FindAllStringIndex(f.Text, -1), []int{len(f.Text), len(f.Text)}) {
			for _, text := range cut(f.Text[from:max(from, lock[0])], byHeading) {
				if strings.TrimSpace(text) != "" {
					all = append(all, Section{Path: f.Path, Text: text, at: from})
				}
				from += len(text)
			}
			from = max(from, lock[1])
		}
	}
	return all
}

// cut splits text before each heading, or each paragraph, but never inside a fence.
func cut(text string, byHeading bool) []string {
	var parts []string
	start, at, fenced, afterBlank := 0, 0, false, false
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		opens := afterBlank && trimmed != ""
		if byHeading {
			opens = headingPattern().MatchString(line)
		}
		if opens && !fenced && at > start {
			parts, start = append(parts, text[start:at]), at
		}
		if strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~") {
			fenced = !fenced
		}
		at, afterBlank = at+len(line), trimmed == ""
	}
	return append(parts, text[start:])
}

// Without returns files less some of their Sections.
func Without(files []harness.File, sections ...Section) []harness.File {
	files, sections = slices.Clone(files), slices.Clone(sections)
	slices.SortFunc(sections, func(a, b Section) int { return b.at - a.at })
	for i := range files {
		for _, s := range sections {
			if s.Path == files[i].Path {
				files[i].Text = s.removeFrom(files[i].Text)
			}
		}
	}
	return files
}
