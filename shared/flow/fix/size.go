package fix

import (
	"fmt"
	"strings"

	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/finding"
)

// size is how many files and lines a change touches, or may touch. Added and removed lines both count.
type size struct{ files, lines int }

func sizeOf(edits []finding.Edit) size {
	type line struct {
		path   string
		number int
	}
	files, lines := map[string]bool{}, map[line]bool{}
	for _, e := range edits {
		files[e.Path], lines[line{e.Path, e.Line}] = true, true
	}
	return size{len(files), 2 * len(lines)}
}

func (s size) fits(limit size) bool { return s.files <= limit.files && s.lines <= limit.lines }

// overCap says that an exact edit is larger than the caps, and which of them to raise. It returns "" if the edit fits.
// An extension doubles the caps, so extendable says whether one would be enough.
func overCap(edits []finding.Edit, owner, repo repoconfig.Caps) (says string, extendable bool) {
	need, caps := sizeOf(edits), owner.Lower(repo)
	if need.fits(size{caps.Files, caps.Lines}) {
		return "", true
	}
	var remedies []string
	raise := func(key string, need, owner, repo int) {
		if need > owner {
			remedies = append(remedies, fmt.Sprintf("caps.%s to %d in your settings", key, need))
		}
		if repo > 0 && need > repo {
			remedies = append(remedies, fmt.Sprintf("caps.%s to %d in %s, and scout again", key, need, repoconfig.File))
		}
	}
	raise("files", need.files, owner.Files, repo.Files)
	raise("lines", need.lines, owner.Lines, repo.Lines)
	return fmt.Sprintf("This edit changes %d files and %d lines, which is over the cap of %d files and %d lines. To build it, raise %s.",
		need.files, need.lines, caps.Files, caps.Lines, strings.Join(remedies, " and ")), need.fits(size{2 * caps.Files, 2 * caps.Lines})
}
