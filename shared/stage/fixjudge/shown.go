package fixjudge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/repo/fixes"
	"github.com/saturday/saturday/shared/repo/patch"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/safety/redact"
)

// Limits on what is shown of one fix, in characters.
const (
	maxMessage = 2_000
	maxDiff    = 16_000
	maxEarlier = 16_000
)

// around is how many lines are shown on each side of a faulty line.
const around = 20

// Shown is a fix as a model sees it, with its secrets masked.
type Shown struct {
	Message string `json:"message"`
	Diff    string `json:"diff"`
	// Earlier holds, by path, the numbered lines of the earlier commit around the faults.
	Earlier map[string]string `json:"earlier_code,omitempty"`

	paths []string
}

// Show prepares a fix for a model. Base is the earlier commit.
func Show(ctx context.Context, fix fixes.Opened, base *snapshot.Snapshot, mask redact.Masker) (Shown, error) {
	before, err := masked(ctx, fix.Before, fix.Sources, mask)
	if err != nil {
		return Shown{}, err
	}
	after, err := masked(ctx, fix.After, fix.Sources, mask)
	if err != nil {
		return Shown{}, err
	}
	diff, err := patch.Between(ctx, snapshot.FromFiles(before), snapshot.FromFiles(after))
	if err != nil {
		return Shown{}, err
	}
	earlier, err := masked(ctx, base, fix.Paths(), mask)
	for path, text := range earlier {
		earlier[path] = escape.Cut(excerpt(path, text, fix.Faults), maxEarlier/len(earlier))
	}
	return Shown{escape.Cut(mask.Mask(fix.Message), maxMessage), escape.Cut(string(diff), maxDiff), earlier, slices.Concat(fix.Sources, fix.Paths())}, err
}

// masked reads whole files, because a secret may not be recognised in a part of one.
func masked(ctx context.Context, code *snapshot.Snapshot, paths []string, mask redact.Masker) (map[string]string, error) {
	var entries []snapshot.Entry
	for _, path := range paths {
		if entry, ok := code.Stat(path); ok {
			entries = append(entries, entry)
		}
	}
	files := map[string]string{}
	return files, code.Each(ctx, entries, func(e snapshot.Entry, text string) error {
		files[e.Path] = mask.Mask(text)
		return nil
	})
}

func excerpt(path, text string, faults []fixes.Line) string {
	var out strings.Builder
	for i, line := range strings.Split(text, "\n") {
		if slices.ContainsFunc(faults, func(f fixes.Line) bool { return f.Path == path && max(f.Number-i-1, i+1-f.Number) <= around }) {
			fmt.Fprintf(&out, "%d %s\n", i+1, line)
		}
	}
	return out.String()
}
