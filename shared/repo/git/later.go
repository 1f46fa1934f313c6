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

// Place is a line of a file, counted from 1.
type Place struct {
	Path string
	Line int
}

// Trace says where some lines of a file at commit were at base, following renames, moves and changes of white space.
// Each range is a first and a last line. The result is by line number, and lacks the lines that were written since.
// If commit is on a branch that began before base, the places are those at the start of that branch.
func (r *Repo) Trace(ctx context.Context, base, commit, path string, ranges [][2]int) (map[int]Place, error) {
	places := map[int]Place{}
	// Code counts as moved from another file only from 100 letters up, so that a common idiom does not.
	args := []string{"blame", "--line-porcelain", "--root", "-w", "-M", "-C100", "--no-textconv", "--no-ignore-revs-file"}
	for _, lines := range ranges {
		args = append(args, fmt.Sprintf("-L%d,%d", lines[0], lines[1]))
		for line := lines[0]; commit == base && line <= lines[1]; line++ {
			places[line] = Place{path, line}
		}
	}
	if commit == base || len(ranges) == 0 { // with no commits between the two, git blame would read the working tree
		return places, nil
	}
	out, err := r.git.line(ctx, append(args, "^"+base, commit, "--", path)...)
	if err != nil {
		return nil, orUnavailable(err)
	}
	var was, now int
	var old bool
	for line := range strings.SplitSeq(out, "\n") {
		switch key, value, _ := strings.Cut(line, " "); {
		case history.IsID(key):
			old = false
			if _, err := fmt.Sscan(value, &was, &now); err != nil {
				return nil, fmt.Errorf("git blame: %w", err)
			}
		case key == "boundary":
			old = true
		case key == "filename" && old:
			if unquoted, err := strconv.Unquote(value); err == nil && value[0] == '"' {
				value = unquoted
			}
			places[now] = Place{value, was}
		}
	}
	return places, nil
}
