package repotools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/saturday/saturday/shared/repo/history"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact"
)

const (
	diffContext = 8
	diffBytes   = 30_000
	diffFiles   = 40 // on GitHub, each costs a request
	namedFiles  = 100
)

// Diff shows how one file differs between two snapshots, whole and masked. Either may lack the file. A removed
// line has its number in before, and every other line its number in after. It fails for a secret or unreadable file.
func Diff(ctx context.Context, before, after *snapshot.Snapshot, mask redact.Masker, path string) (string, error) {
	if redact.IsFile(path) {
		return "", fmt.Errorf("%s may hold secrets and cannot be read", path)
	}
	old, existed, err := maskedText(ctx, before, mask, path)
	if err != nil {
		return "", err
	}
	text, exists, err := maskedText(ctx, after, mask, path)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	switch was := history.Short(before.Commit()); {
	case !existed && !exists:
		return "", fmt.Errorf("%s: %w", path, snapshot.ErrNotFound)
	case !existed:
		fmt.Fprintf(&out, "%s, added\n", path)
	case !exists:
		fmt.Fprintf(&out, "%s, deleted; its lines are those of commit %s\n", path, was)
	case old == text:
		return path + ": its text has not changed, apart from any secrets\n", nil
	default:
		fmt.Fprintf(&out, "%s, changed; lines marked - are those of commit %s\n", path, was)
	}
	diff, err := udiff.ToUnifiedDiff("", "", old, udiff.Lines(old, text), diffContext)
	writeHunks(&out, diff.Hunks)
	return out.String(), err
}

// maskedText returns a file with a line end after every line, and whether the snapshot has it.
func maskedText(ctx context.Context, code *snapshot.Snapshot, mask redact.Masker, path string) (string, bool, error) {
	if _, exists := code.Stat(path); !exists && code.Truncated() {
		return "", false, fmt.Errorf("%s: %w: the list of files is incomplete", path, snapshot.ErrUnavailable)
	} else if !exists {
		return "", false, nil
	}
	text, err := code.Text(ctx, path)
	if err != nil || text == "" {
		return "", true, err
	}
	return strings.TrimSuffix(mask.Mask(text), "\n") + "\n", true, nil
}

func writeHunks(out *strings.Builder, hunks []*udiff.Hunk) {
	shift := 0 // lines added so far, less those removed
	for i, hunk := range hunks {
		if i > 0 {
			out.WriteString("...\n")
		}
		old := hunk.FromLine
		for _, line := range hunk.Lines {
			switch line.Kind {
			case udiff.Delete:
				fmt.Fprintf(out, "-%d\t%s", old, line.Content)
				old, shift = old+1, shift-1
			case udiff.Insert:
				fmt.Fprintf(out, "+%d\t%s", old+shift, line.Content)
				shift++
			default:
				fmt.Fprintf(out, " %d\t%s", old+shift, line.Content)
				old++
			}
		}
	}
}

type diffArguments struct {
	Path   string `json:"path,omitempty" jsonschema:"a file, folder or glob; all by default"`
	Commit string `json:"commit,omitempty" jsonschema:"show what this one commit changed"`
}

func (x Explorer) diff(ctx context.Context, a diffArguments) (string, error) {
	if a.Commit != "" {
		return x.diffCommit(ctx, a)
	}
	if x.Base == "" {
		return "", errors.New("no earlier commit is under review; give a commit from log or blame")
	}
	before, err := x.History.Open(ctx, x.Base)
	if err != nil {
		return "", fmt.Errorf("the commit that changes are measured from cannot be read (%w); read the files instead", err)
	}
	defer before.Close()
	return x.diffAll(ctx, before, x.Code(), Clean(a.Path))
}

func (x Explorer) diffCommit(ctx context.Context, a diffArguments) (string, error) {
	commit, err := x.History.Commit(ctx, strings.TrimSpace(a.Commit))
	if err != nil {
		return "", err
	}
	after, err := x.History.Open(ctx, commit.ID)
	if err != nil {
		return "", err
	}
	defer after.Close()
	before := snapshot.FromFiles(nil)
	if len(commit.Parents) > 0 {
		if before, err = x.History.Open(ctx, commit.Parents[0]); err != nil {
			return "", err
		}
	}
	defer before.Close()
	text, err := x.diffAll(ctx, before, after, Clean(a.Path))
	return x.describe(commit, wholeMessageBytes) + "\n" + text, err
}

// diffAll shows the changed files that fit in one answer, and names the rest.
func (x Explorer) diffAll(ctx context.Context, before, after *snapshot.Snapshot, pattern string) (string, error) {
	paths := changed(before, after, pattern)
	var out strings.Builder
	if before.Truncated() || after.Truncated() {
		out.WriteString("[The list of files is incomplete, so some changes may be missing.]\n")
	}
	if len(paths) == 0 {
		return out.String() + "No file changed there.", nil
	}
	for i, path := range paths {
		text, err := Diff(ctx, before, after, x.Mask, path)
		if err != nil && !redact.IsFile(path) && !snapshot.Unreadable(err) {
			return "", err
		} else if err != nil {
			text = fmt.Sprintf("[Changed, and not shown: %v]\n", err)
		}
		if text = bounded(text, diffBytes, "Use read and read_old for the rest."); i > 0 && (i == diffFiles || out.Len()+len(text) > diffBytes) {
			rest := paths[i:]
			fmt.Fprintf(&out, "[Cut here: %d more files changed. Ask for them by path.]\n%s\n", len(rest), strings.Join(rest[:min(len(rest), namedFiles)], "\n"))
			break
		}
		out.WriteString(text + "\n")
	}
	return out.String(), nil
}

// changed lists the paths that match a pattern in either snapshot, and whose contents differ.
func changed(before, after *snapshot.Snapshot, pattern string) []string {
	var paths []string
	for _, e := range slices.Concat(before.Glob(pattern), after.Glob(pattern)) {
		was, _ := before.Stat(e.Path)
		if now, _ := after.Stat(e.Path); was.ID != now.ID {
			paths = append(paths, e.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// bounded clips each line of a text, and cuts it at the end of a line once it is long enough.
func bounded(text string, bytes int, advice string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if out.Len() >= bytes {
			return out.String() + "[Cut here. " + advice + "]\n"
		}
		out.WriteString(clip(strings.TrimSuffix(line, "\n"), readBytes) + "\n")
	}
	return out.String()
}
