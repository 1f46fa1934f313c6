// Package patch reads, writes and applies git diffs.
//
// The write policy depends on reading a patch exactly as git does, so Parse refuses anything ambiguous: every line is
// either understood, or is prose that git ignores too.
package patch

import (
	"cmp"
	"slices"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// Patch is a parsed diff. In a series of commits, one path may come up several times.
type Patch struct {
	Files []File
}

// Mode is a git file mode. It is zero where a patch states none.
type Mode uint32

// The modes that git records.
const (
	Regular    Mode = 0o100644
	Executable Mode = 0o100755
	Symlink    Mode = 0o120000
	Submodule  Mode = 0o160000
)

// File is the change to one file.
type File struct {
	From string // empty for a new file
	To   string // empty for a deleted file
	Copy bool   // From stays where it is
	// NewMode is stated only for a new file, or to change the mode.
	OldMode, NewMode Mode
	Binary           bool
	Hunks            []Hunk

	parsed *gitdiff.File
}

// Hunk is a run of changed lines with the lines around them.
type Hunk []Line

// Line is one line of a hunk, with its line end.
type Line struct {
	Op   Op
	Text string
}

// Op says what a patch does with a line.
type Op int

// The things that can happen to a line.
const (
	Keep Op = iota
	Add
	Remove
)

// Path is the name that the file goes by: its new one, unless it is deleted.
func (f File) Path() string { return cmp.Or(f.To, f.From) }

// Names lists the file's names: two for a rename or a copy, else one.
func (f File) Names() []string {
	if f.From != "" && f.To != "" && f.From != f.To {
		return []string{f.From, f.To}
	}
	return []string{f.Path()}
}

// Removes reports whether nothing is left at From: a deletion or a rename.
func (f File) Removes() bool { return f.From != "" && f.From != f.To && !f.Copy }

// Lines returns the text of the lines that have the given op.
func (f File) Lines(op Op) []string {
	var texts []string
	for _, hunk := range f.Hunks {
		for _, line := range hunk {
			if line.Op == op {
				texts = append(texts, line.Text)
			}
		}
	}
	return texts
}

// Spans gives, for each hunk, the first and last line of the old file that it changes. An insertion counts as a change
// to the line before it.
func (f File) Spans() (spans [][2]int) {
	for _, hunk := range f.parsed.TextFragments {
		last := int(hunk.OldPosition+hunk.OldLines-hunk.TrailingContext) - 1
		spans = append(spans, [2]int{min(int(hunk.OldPosition+hunk.LeadingContext), last), last})
	}
	return spans
}

// Stat counts the changed files, and the added and removed lines together. A renamed file counts once.
func (p Patch) Stat() (files, lines int) {
	changed := map[string]bool{}
	for _, f := range p.Files {
		changed[f.Path()] = true
		lines += len(f.Lines(Add)) + len(f.Lines(Remove))
	}
	return len(changed), lines
}

// Paths lists every name in the patch, old and new, sorted, each once.
func (p Patch) Paths() []string {
	var paths []string
	for _, f := range p.Files {
		paths = append(paths, f.Names()...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
