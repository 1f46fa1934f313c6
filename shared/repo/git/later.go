package git

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/repo/history"
)

// Mainline lists head and its first parents, latest first: the commits that its branch itself has been at.
// They have only an id and a time.
func (r *Repo) Mainline(ctx context.Context, head string) ([]history.Commit, error) {
	if err := (ancestors{repo: r}).requireWhole(ctx); err != nil {
		return nil, err
	}
	out, err := r.git.line(ctx, "rev-list", "--first-parent", "--timestamp", head, "--")
	if err != nil {
		return nil, orUnavailable(err)
	}
	var commits []history.Commit
	for line := range strings.SplitSeq(out, "\n") {
		when, id, _ := strings.Cut(line, " ")
		seconds, _ := strconv.ParseInt(when, 10, 64) // git accepts a commit with no date
		commits = append(commits, history.Commit{ID: id, At: time.Unix(seconds, 0).UTC()})
	}
	return commits, nil
}

// ChangedLines returns the diff between two commits, with no lines of context. It is for reading, and may not apply.
func (r *Repo) ChangedLines(ctx context.Context, from, to string) ([]byte, error) {
	out, err := r.git.run(ctx, nil, "diff-tree", "-r", "--patch", "--unified=0", "--ignore-all-space", "--find-renames", "--no-ext-diff", "--no-textconv", from, to, "--")
	return out, orUnavailable(err)
}

// Traced is a line of a file, and where it was at an earlier commit.
type Traced struct {
	Text string
	// Path is empty for a line that was written since.
	Path string
	Line int
}

// Trace follows each line of a file at commit back to base, through renames, moves and changes of white space.
// If commit is on a branch that began before base, the places are those at the start of that branch.
func (r *Repo) Trace(ctx context.Context, base, commit, path string) ([]Traced, error) {
	if commit == base { // given an empty range, git blame would read the working tree
		return r.untraced(ctx, commit, path)
	}
	// Code counts as moved from another file only from 100 letters up, so that a common idiom does not.
	out, err := r.git.line(ctx, "blame", "--line-porcelain", "--root", "-w", "-M", "-C100", "--no-textconv", "--no-ignore-revs-file", "^"+base, commit, "--", path)
	if err != nil {
		return nil, orUnavailable(err)
	}
	var lines []Traced
	var next Traced
	var old bool
	for line := range strings.SplitSeq(out, "\n") {
		key, value, _ := strings.Cut(line, " ")
		switch {
		case strings.HasPrefix(line, "\t"):
			if !old {
				next = Traced{}
			}
			next.Text = line[1:]
			lines, old = append(lines, next), false
		case key == "boundary":
			old = true
		case key == "filename":
			next.Path = value
			if unquoted, err := strconv.Unquote(value); err == nil && value[0] == '"' {
				next.Path = unquoted
			}
		case history.IsID(key):
			if _, err := fmt.Sscan(value, &next.Line); err != nil {
				return nil, fmt.Errorf("git blame: %w", err)
			}
		}
	}
	return lines, nil
}

// untraced returns each line of a file with its own place.
func (r *Repo) untraced(ctx context.Context, commit, path string) ([]Traced, error) {
	text, err := r.git.line(ctx, "cat-file", "blob", commit+":"+path)
	var lines []Traced
	for i, line := range strings.Split(text, "\n") {
		lines = append(lines, Traced{line, path, i + 1})
	}
	return lines, orUnavailable(err)
}
