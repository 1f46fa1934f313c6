package github

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	gh "github.com/google/go-github/v62/github"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/repo/history"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

const (
	rangeCommits = 1000 // the longest range that Log reads
	commitFiles  = 3000 // GitHub lists no more files of one commit
	keptTrees    = 4
)

// History returns the history of a commit, given by its full id. It makes no request, and needs only to read contents.
func (c *Client) History(repo, head string) history.Source {
	return &ancestors{client: c, repo: repo, head: head, commits: map[string]history.Commit{}}
}

// ancestors is a history.Source. It remembers what it can, since a commit never changes.
type ancestors struct {
	client     *Client
	repo, head string

	mu      sync.Mutex
	commits map[string]history.Commit // by the id that was asked for
	trees   []snapshot.Tree           // the last few
}

func (a *ancestors) session(ctx context.Context) (session, error) {
	if err := pinned(a.head); err != nil {
		return session{}, err
	}
	return a.client.open(ctx, a.repo)
}

func (a *ancestors) Commit(ctx context.Context, id string) (history.Commit, error) {
	if !history.IsID(id) {
		return history.Commit{}, history.ErrUnknownCommit
	}
	a.mu.Lock()
	commit, known := a.commits[id]
	a.mu.Unlock()
	if known {
		return commit, nil
	}
	s, err := a.session(ctx)
	if err != nil {
		return commit, err
	}
	// A commit is an ancestor when it is its own merge base with the head. In this direction the answer lists no files.
	compared, _, err := s.Repositories.CompareCommits(ctx, s.owner, s.name, a.head, id, &gh.ListOptions{PerPage: 1})
	if err != nil && answered(err) != http.StatusNotFound {
		return commit, s.fail(ctx, reading("the commit "+id), err)
	}
	if !strings.HasPrefix(compared.GetMergeBaseCommit().GetSHA(), id) {
		return commit, history.ErrUnknownCommit
	}
	commit = listedCommit(compared.MergeBaseCommit)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.commits[id], a.commits[commit.ID] = commit, commit
	return commit, nil
}

func listedCommit(from *gh.RepositoryCommit) history.Commit {
	commit := history.Commit{ID: from.GetSHA(), At: from.GetCommit().GetCommitter().GetDate().UTC(), Message: strings.TrimRight(from.GetCommit().GetMessage(), "\n")}
	for _, parent := range from.Parents {
		commit.Parents = append(commit.Parents, parent.GetSHA())
	}
	return commit
}

func (a *ancestors) Log(ctx context.Context, q history.Query) ([]history.Commit, error) {
	s, err := a.session(ctx)
	if err != nil {
		return nil, err
	}
	options := gh.CommitsListOptions{SHA: a.head, Path: q.Path}
	var inRange []history.Commit
	if q.Since != "" { // the list can be bounded only by time, which also admits commits from before the range
		if inRange, err = a.after(ctx, s, q.Since); err != nil || len(inRange) == 0 {
			return nil, err
		}
		options.Since = slices.MinFunc(inRange, func(x, y history.Commit) int { return x.At.Compare(y.At) }).At
	}
	var commits []history.Commit
	for listed, err := range each(func(page gh.ListOptions) ([]*gh.RepositoryCommit, *gh.Response, error) {
		options.ListOptions = page
		return s.Repositories.ListCommits(ctx, s.owner, s.name, &options)
	}) {
		if err != nil {
			return nil, s.fail(ctx, reading("the log"), err)
		}
		if q.Since != "" && !slices.ContainsFunc(inRange, func(c history.Commit) bool { return c.ID == listed.GetSHA() }) {
			continue
		}
		if commits = append(commits, listedCommit(listed)); len(commits) >= q.Limit {
			break
		}
	}
	return commits, nil
}

// after lists the commits that lead to the head and not to since.
func (a *ancestors) after(ctx context.Context, s session, since string) ([]history.Commit, error) {
	base, err := a.Commit(ctx, since)
	if err != nil {
		return nil, err
	}
	var commits []history.Commit
	for page := 1; page != 0; {
		compared, resp, err := s.Repositories.CompareCommits(ctx, s.owner, s.name, base.ID, a.head, &gh.ListOptions{Page: page, PerPage: 100})
		if err != nil {
			return nil, s.fail(ctx, reading("the commits since "+since), err)
		}
		if compared.GetTotalCommits() > rangeCommits {
			return nil, fmt.Errorf("%w: more than %d commits follow %s", history.ErrUnavailable, rangeCommits, since)
		}
		for _, listed := range compared.Commits {
			commits = append(commits, listedCommit(listed))
		}
		page = resp.NextPage
	}
	return commits, nil
}

func (a *ancestors) Changes(ctx context.Context, id string) ([]history.Change, error) {
	commit, err := a.Commit(ctx, id)
	if err != nil {
		return nil, err
	}
	s, err := a.session(ctx)
	if err != nil {
		return nil, err
	}
	files, err := all(func(page gh.ListOptions) ([]*gh.CommitFile, *gh.Response, error) {
		got, resp, err := s.Repositories.GetCommit(ctx, s.owner, s.name, commit.ID, &page)
		if err != nil {
			return nil, resp, err
		}
		return got.Files, resp, nil
	})
	if len(files) >= commitFiles {
		return nil, fmt.Errorf("%w: GitHub lists only %d files of a commit", history.ErrUnavailable, commitFiles)
	}
	var changes []history.Change
	for _, f := range files {
		change := history.Change{Before: f.GetFilename(), After: f.GetFilename()}
		switch f.GetStatus() {
		case "added", "copied":
			change.Before = ""
		case "removed":
			change.After = ""
		case "renamed":
			change.Before = f.GetPreviousFilename()
		}
		changes = append(changes, change)
	}
	return changes, s.fail(ctx, reading("the changes of "+id), err)
}

func (a *ancestors) File(ctx context.Context, id, path string) ([]byte, error) {
	if !history.IsID(id) {
		return nil, history.ErrUnknownCommit
	}
	data, err := a.client.ReadFile(ctx, a.repo, id, path)
	if errors.Is(err, codehost.ErrNotFound) {
		return nil, nil
	}
	return data, err
}

// Open fetches each file when it is read: most callers want one or two, and an archive holds them all.
func (a *ancestors) Open(ctx context.Context, id string) (*snapshot.Snapshot, error) {
	commit, err := a.Commit(ctx, id)
	if err != nil {
		return nil, err
	}
	tree, err := a.tree(ctx, commit.ID)
	if err != nil {
		return nil, err
	}
	tree.Entries = slices.Clone(tree.Entries)
	return snapshot.New(tree, blobs{a}), nil
}

func (a *ancestors) tree(ctx context.Context, commit string) (snapshot.Tree, error) {
	a.mu.Lock()
	kept := a.trees
	a.mu.Unlock()
	if i := slices.IndexFunc(kept, func(t snapshot.Tree) bool { return t.Commit == commit }); i >= 0 {
		return kept[i], nil
	}
	s, err := a.session(ctx)
	if err != nil {
		return snapshot.Tree{}, err
	}
	tree, err := s.tree(ctx, commit)
	if err == nil {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.trees = append([]snapshot.Tree{tree}, a.trees[:min(len(a.trees), keptTrees-1)]...)
	}
	return tree, err
}

// blobs is a snapshot.Source that makes one request for each file.
type blobs struct{ of *ancestors }

func (b blobs) Read(ctx context.Context, entries []snapshot.Entry) ([][]byte, error) {
	s, err := b.of.session(ctx)
	if err != nil {
		return nil, err
	}
	contents := make([][]byte, len(entries))
	for i, e := range entries {
		req, err := s.NewRequest(http.MethodGet, s.path("git/blobs/"+e.ID), nil)
		if err != nil {
			return nil, err
		}
		req.Header.Set("Accept", "application/vnd.github.raw+json")
		data := bytes.NewBuffer([]byte{}) // not nil, which would mean a missing file
		if _, err := s.Do(ctx, req, data); err != nil {
			return nil, s.fail(ctx, reading(e.Path), err)
		}
		contents[i] = data.Bytes()
	}
	return contents, nil
}

func (blobs) Close() error { return nil }
