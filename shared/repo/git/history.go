package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/saturday/saturday/shared/repo/history"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// History returns the history of a commit, given by its full id.
func (r *Repo) History(head string) history.Source {
	bound := *r
	// A graft could give the head any commit as a parent. One error is known by its words.
	bound.git = r.git.with("GIT_GRAFT_FILE="+os.DevNull, "GIT_LITERAL_PATHSPECS=1", "LC_ALL=C")
	return ancestors{repo: &bound, head: head, horizon: new(atomic.Pointer[string])}
}

// ancestors is a history.Source.
type ancestors struct {
	repo *Repo
	head string
	// horizon holds the answer of recentOnly.
	horizon *atomic.Pointer[string]
}

// recentOnly returns the option that ends a walk after history.RecentCommits.
func (a ancestors) recentOnly(ctx context.Context) (string, error) {
	if known := a.horizon.Load(); known != nil {
		return *known, nil
	}
	out, err := a.repo.git.line(ctx, "rev-list", "--timestamp", "--max-count=1", "--skip="+strconv.Itoa(history.RecentCommits), a.head, "--")
	if err != nil {
		return "", orUnavailable(err)
	}
	seconds, _, _ := strings.Cut(out, " ")
	option := "--max-age=" + cmp.Or(seconds, "0")
	a.horizon.Store(&option)
	return option, nil
}

// requireWhole refuses a shallow clone, whose oldest commits seem to have added every file.
func (a ancestors) requireWhole(ctx context.Context) error {
	shallow, err := a.repo.git.line(ctx, "rev-parse", "--is-shallow-repository")
	if shallow == "true" {
		return fmt.Errorf("%w: the clone is shallow", history.ErrUnavailable)
	}
	return err
}

// orUnavailable explains why git gave up on commits that are known to exist: a partial clone lacks their files.
func orUnavailable(err error) error {
	if exitedWith(err, fatal) {
		return fmt.Errorf("%w: the clone lacks some earlier files", history.ErrUnavailable)
	}
	return err
}

// resolve returns the full id of the head or one of its ancestors.
func (a ancestors) resolve(ctx context.Context, id string) (string, error) {
	if !history.IsID(id) {
		return "", history.ErrUnknownCommit
	}
	full, err := a.repo.Resolve(ctx, id)
	if err == nil && strings.HasPrefix(full, id) { // a branch may be named like an id
		var reached bool
		if reached, err = a.repo.Contains(ctx, a.head, full); reached {
			return full, nil
		}
	}
	if err != nil && !errors.Is(err, ErrUnknownCommit) && !exitedWith(err, fatal) {
		return "", err
	}
	return "", cmp.Or(a.requireWhole(ctx), history.ErrUnknownCommit)
}

func (a ancestors) Commit(ctx context.Context, id string) (history.Commit, error) {
	id, err := a.resolve(ctx, id)
	if err != nil {
		return history.Commit{}, err
	}
	commits, err := a.list(ctx, "", "--max-count=1", id, "--")
	if err != nil {
		return history.Commit{}, err
	}
	stored, err := a.repo.ReadCommit(ctx, id) // a shallow clone hides the parents of its oldest commits from rev-list
	commits[0].Parents = stored.Parents
	return commits[0], err
}

func (a ancestors) Log(ctx context.Context, q history.Query) ([]history.Commit, error) {
	if err := a.requireWhole(ctx); err != nil {
		return nil, err
	}
	args := []string{"--max-count=" + strconv.Itoa(max(q.Limit, 1)), a.head}
	if q.Recent {
		recent, err := a.recentOnly(ctx)
		if err != nil {
			return nil, err
		}
		args = append(args, recent)
	}
	if q.Since != "" {
		since, err := a.resolve(ctx, q.Since)
		if err != nil {
			return nil, err
		}
		args = append(args, "^"+since)
	}
	if args = append(args, "--"); q.Path != "" {
		args = append(args, q.Path)
	}
	return a.list(ctx, "", args...)
}

// list runs rev-list, and reads the commits that it prints.
func (a ancestors) list(ctx context.Context, stdin string, args ...string) ([]history.Commit, error) {
	args = append([]string{"rev-list", "--encoding=UTF-8", "--format=%ct %P%n%B%x00"}, args...)
	out, err := a.repo.git.run(ctx, strings.NewReader(stdin), args...)
	if err != nil {
		return nil, orUnavailable(err)
	}
	var commits []history.Commit
	for record := range strings.SplitSeq(string(out), "\x00\n") {
		parts := strings.SplitN(record, "\n", 3) // "commit ID", "TIME PARENTS" and the message
		if len(parts) < 3 {
			continue
		}
		when, parents, _ := strings.Cut(parts[1], " ")
		seconds, _ := strconv.ParseInt(when, 10, 64) // git accepts a commit with no date
		commits = append(commits, history.Commit{
			ID: strings.TrimPrefix(parts[0], "commit "), Parents: strings.Fields(parents),
			At: time.Unix(seconds, 0).UTC(), Message: strings.TrimRight(parts[2], "\n"),
		})
	}
	return commits, nil
}

func (a ancestors) Changes(ctx context.Context, id string) ([]history.Change, error) {
	commit, err := a.Commit(ctx, id)
	if err != nil {
		return nil, err
	}
	from := "--root"
	if len(commit.Parents) > 0 {
		from = commit.Parents[0]
	}
	out, err := a.repo.git.line(ctx, "diff-tree", "-r", "-z", "--no-commit-id", "--name-status", "--find-renames", from, commit.ID, "--")
	if err != nil {
		return nil, orUnavailable(err)
	}
	var changes []history.Change
	for fields := strings.Split(out, "\x00"); len(fields) > 2; fields = fields[2:] {
		change := history.Change{Before: fields[1], After: fields[1]}
		switch fields[0][0] {
		case 'A':
			change.Before = ""
		case 'D':
			change.After = ""
		case 'R':
			change.After, fields = fields[2], fields[1:]
		}
		changes = append(changes, change)
	}
	return changes, nil
}

func (a ancestors) Touched(ctx context.Context, commits []history.Commit) (map[string][]string, error) {
	if err := a.requireWhole(ctx); err != nil {
		return nil, err
	}
	var ids strings.Builder
	for _, c := range commits {
		ids.WriteString(c.ID + "\n")
	}
	out, err := a.repo.git.run(ctx, strings.NewReader(ids.String()), "diff-tree", "--stdin", "-r", "-z", "--root", "--raw", "--no-renames")
	if err != nil {
		return nil, orUnavailable(err)
	}
	return commitsByPath(out), nil
}

// commitsByPath reads the output of diff-tree --stdin -z --raw.
func commitsByPath(out []byte) map[string][]string {
	touched, id := map[string][]string{}, ""
	for fields := strings.Split(string(out), "\x00"); len(fields) > 1; fields = fields[1:] {
		if strings.HasPrefix(fields[0], ":") { // a file's modes and blobs, which its path follows
			fields = fields[1:]
			touched[fields[0]] = append(touched[fields[0]], id)
		} else {
			id = fields[0]
		}
	}
	return touched
}

// Removals walks the history once, however many paths there are.
func (a ancestors) Removals(ctx context.Context, paths []string) (map[string]history.Commit, error) {
	if err := a.requireWhole(ctx); err != nil || len(paths) == 0 {
		return nil, err
	}
	recent, err := a.recentOnly(ctx)
	if err != nil {
		return nil, err
	}
	limits := strings.Join(paths, "\n") + "\n"
	ids, err := a.repo.git.run(ctx, strings.NewReader(a.head+"\n--\n"+limits), "rev-list", "--no-merges", recent, "--stdin")
	if err != nil || len(ids) == 0 {
		return nil, orUnavailable(err)
	}
	out, err := a.repo.git.run(ctx, bytes.NewReader(ids), "diff-tree", "--stdin", "-r", "-t", "-z", "--raw", "--no-renames", "--diff-filter=D")
	if err != nil {
		return nil, orUnavailable(err)
	}
	deletions := commitsByPath(out)
	var wanted strings.Builder
	for _, path := range paths {
		if ids := deletions[path]; len(ids) > 0 {
			wanted.WriteString(ids[0] + "\n")
		}
	}
	byID, err := a.read(ctx, wanted.String())
	removals := map[string]history.Commit{}
	for _, path := range paths {
		if ids := deletions[path]; len(ids) > 0 {
			removals[path] = byID[ids[0]]
		}
	}
	return removals, err
}

// read returns, by id, the commits whose ids are given one to a line.
func (a ancestors) read(ctx context.Context, ids string) (map[string]history.Commit, error) {
	byID := map[string]history.Commit{}
	if ids == "" {
		return byID, nil
	}
	commits, err := a.list(ctx, ids, "--no-walk", "--stdin")
	for _, c := range commits {
		byID[c.ID] = c
	}
	return byID, err
}

func (a ancestors) File(ctx context.Context, id, path string) ([]byte, error) {
	if !history.IsID(id) {
		return nil, history.ErrUnknownCommit
	}
	data, err := a.repo.git.run(ctx, nil, "cat-file", "blob", id+":"+path)
	if exitedWith(err, fatal) && (strings.Contains(err.Error(), "does not exist in") || strings.Contains(err.Error(), "but not in")) {
		return nil, nil
	}
	return data, orUnavailable(err)
}

func (a ancestors) Blame(ctx context.Context, path string) ([]history.Lines, error) {
	if err := a.requireWhole(ctx); err != nil {
		return nil, err
	}
	// By default the repository's settings could name a program to convert the file, and commits to pass over.
	out, err := a.repo.git.line(ctx, "blame", "--incremental", "--no-textconv", "--no-ignore-revs-file", a.head, "--", path)
	if exitedWith(err, fatal) && strings.Contains(err.Error(), "no such path") {
		return nil, nil
	} else if err != nil || out == "" {
		return nil, orUnavailable(err)
	}
	var runs []history.Lines
	var ids strings.Builder
	for line := range strings.Lines(out) {
		var id string
		var was, from, count int
		if n, _ := fmt.Sscan(line, &id, &was, &from, &count); n == 4 && history.IsID(id) {
			runs = append(runs, history.Lines{From: from, To: from + count - 1, Commit: history.Commit{ID: id}})
			ids.WriteString(id + "\n")
		}
	}
	byID, err := a.read(ctx, ids.String())
	for i := range runs {
		runs[i].Commit = byID[runs[i].Commit.ID]
	}
	slices.SortFunc(runs, func(x, y history.Lines) int { return x.From - y.From })
	return runs, err
}

func (a ancestors) Open(ctx context.Context, id string) (*snapshot.Snapshot, error) {
	id, err := a.resolve(ctx, id)
	if err != nil {
		return nil, err
	}
	code, err := a.repo.Snapshot(ctx, id)
	return code, orUnavailable(err)
}
