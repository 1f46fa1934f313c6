// Package writepolicy decides what Saturday may write. No prompt and no setting loosens it.
//
//	policy.go     the check of a whole patch: start here
//	never.go      the paths that are never written
//	spelling.go   why another spelling of a path does not help
//	profile.go    what auto-ship and evolution may write, which is less
//	person.go     what may be written, but is merged only by a person
package writepolicy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/repo/patch"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact"
)

// Rules are a profile with one repository's limits.
type Rules struct {
	Profile Profile
	// Files and Lines cap a patch's size. Zero means the default cap, never none.
	Files, Lines int
	// Protected are the repository's own patterns, from its base branch.
	Protected []string
	// Mask finds secrets. Without one, no text may be added.
	Mask redact.Masker
}

// Verdict says whether a patch is allowed, and if not, why.
type Verdict struct {
	Allowed bool     `json:"allowed"`
	Reasons []string `json:"reasons"`
	// OverCap says that only the patch's size is at fault, so that higher caps would let it through.
	OverCap bool `json:"over_cap,omitempty"`
}

// Judge parses a diff and checks it. One that cannot be read is refused.
func (r Rules) Judge(base *snapshot.Snapshot, diff []byte) Verdict {
	p, err := patch.Parse(diff)
	if err != nil {
		return Verdict{Reasons: []string{"the patch cannot be read: " + err.Error()}}
	}
	return r.Check(base, p)
}

// Check gives every reason why a patch may not be written. Base is the tree that it would change;
// without one, the links and submodules that are already there cannot be seen.
func (r Rules) Check(base *snapshot.Snapshot, p patch.Patch) Verdict {
	reasons := []string{}
	if len(p.Files) == 0 {
		reasons = append(reasons, "the patch changes nothing")
	}
	if base != nil && base.Truncated() {
		reasons = append(reasons, "the repository's list of files is incomplete, so its links cannot be checked")
	}
	existing := treeOf(base)
	for _, name := range p.Paths() { // both names of a rename or a copy
		if why := cmp.Or(r.pathFault(name), existing.linkFault(name)); why != "" {
			reasons = append(reasons, reason(name, why))
		}
	}
	for _, f := range p.Files {
		if why := cmp.Or(kindFault(base, f), existing.twinFault(f), placeholderFault(f), r.secretFault(f), linterSectionFault(f), r.Profile.changeFault(base, f)); why != "" {
			reasons = append(reasons, reason(f.Path(), why))
		}
	}
	over := r.overCaps(p)
	return Verdict{
		Allowed: len(reasons)+len(over) == 0,
		Reasons: append(reasons, over...),
		OverCap: len(reasons) == 0 && len(over) > 0 && r.Profile.kind != autoShip,
	}
}

// Path returns why no change to this path is allowed, or nil. It looks only at the name, so Check may still refuse.
func (r Rules) Path(name string) error {
	if why := r.pathFault(name); why != "" {
		return errors.New(reason(name, why))
	}
	return nil
}

func (r Rules) pathFault(name string) string {
	return cmp.Or(spellingFault(name), r.Profile.pathFault(name), r.protectedFault(name))
}

func (r Rules) protectedFault(name string) string {
	for _, pattern := range r.Protected {
		if matches(fold(name), foldLetters(pattern)) || matches(name, pattern) {
			return fmt.Sprintf("the repository protects %q", pattern)
		}
	}
	return ""
}

// kindFault allows only plain text files that keep their mode.
func kindFault(base *snapshot.Snapshot, f patch.File) string {
	modes := []patch.Mode{f.OldMode, f.NewMode}
	if base != nil && len(f.Names()) == 2 {
		if old, _ := base.Stat(f.From); old.Mode == snapshot.Executable {
			return "a renamed or copied executable is a new executable, which is never written"
		}
	}
	switch {
	case slices.Contains(modes, patch.Symlink):
		return "symbolic links are never changed"
	case slices.Contains(modes, patch.Submodule):
		return "submodules are never changed"
	case f.Binary:
		return "binary files are never changed"
	case f.From == "" && f.NewMode != patch.Regular:
		return fmt.Sprintf("a new file must have mode 100644, not %o: new executables are never written", f.NewMode)
	case f.From != "" && f.NewMode != 0:
		return "a file's mode is never changed"
	case !slices.Contains([]patch.Mode{0, patch.Regular, patch.Executable}, f.OldMode):
		return fmt.Sprintf("mode %o is not that of a plain file", f.OldMode)
	}
	return ""
}

// placeholderFault refuses what a model was shown in place of the real text. A line that held it already may keep it.
func placeholderFault(f patch.File) string {
	added, removed := strings.Join(f.Lines(patch.Add), ""), strings.Join(f.Lines(patch.Remove), "")
	for _, placeholder := range []string{redact.Mask, "[line cut; ", "\ufffd"} {
		if strings.Count(lowerBytes(added), placeholder) > strings.Count(lowerBytes(removed), placeholder) {
			return fmt.Sprintf("the added text holds %+q, which only stands for text that could not be shown", placeholder)
		}
	}
	return ""
}

// lowerBytes drops bytes that are not UTF-8, which strings.ToLower would turn into U+FFFD.
func lowerBytes(text string) string { return strings.ToLower(strings.ToValidUTF8(text, "")) }

// secretFault looks at the added lines among their neighbours, which may hold the rest of a key, or show that a value is a variable.
func (r Rules) secretFault(f patch.File) string {
	const found = `the added text holds a secret; read it from the environment or, in a test, use a value such as "test-password"`
	added := strings.Join(f.Lines(patch.Add), "")
	switch {
	case added == "":
		return ""
	case r.Mask == nil:
		return "the added text could not be checked for secrets"
	}
	for _, hunk := range f.Hunks {
		after := slices.DeleteFunc(slices.Clone(hunk), func(line patch.Line) bool { return line.Op == patch.Remove })
		var text strings.Builder
		for _, line := range after {
			text.WriteString(line.Text)
		}
		for i, masked := range slices.Collect(strings.Lines(r.Mask.Mask(text.String()))) {
			if i < len(after) && after[i].Op == patch.Add && masked != after[i].Text {
				return found
			}
		}
	}
	return ""
}

// Caps returns the caps in force.
func (r Rules) Caps() (files, lines int) {
	files, lines = cmp.Or(r.Files, repoconfig.DefaultCaps().Files), cmp.Or(r.Lines, repoconfig.DefaultCaps().Lines)
	if r.Profile.kind == autoShip {
		return min(files, autoShipFiles), min(lines, autoShipLines)
	}
	return files, lines
}

func (r Rules) overCaps(p patch.Patch) (reasons []string) {
	files, lines := p.Stat()
	maxFiles, maxLines := r.Caps()
	if files > maxFiles {
		reasons = append(reasons, fmt.Sprintf("it changes %d files, and the cap is %d", files, maxFiles))
	}
	if lines > maxLines {
		reasons = append(reasons, fmt.Sprintf("it changes %d lines, and the cap is %d", lines, maxLines))
	}
	return reasons
}

// reason quotes the name, so that it stays text wherever the reason is shown.
func reason(name, why string) string { return fmt.Sprintf("%q: %s", name, why) }
