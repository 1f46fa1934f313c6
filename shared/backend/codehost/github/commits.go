package github

import (
	"context"
	"encoding/base64"
	"errors"
	"io/fs"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

const regularMode = "100644"

// Commit reads a commit.
func (c *Client) Commit(ctx context.Context, repo, commit string) (codehost.Commit, error) {
	s, err := c.open(ctx, repo)
	if err != nil {
		return codehost.Commit{}, err
	}
	return s.commit(ctx, commit)
}

func (s session) commit(ctx context.Context, id string) (codehost.Commit, error) {
	if err := pinned(id); err != nil {
		return codehost.Commit{}, err
	}
	commit, _, err := s.Git.GetCommit(ctx, s.owner, s.name, id)
	if err != nil {
		return codehost.Commit{}, s.fail(ctx, reading("the commit "+id), err)
	}
	return asCommit(commit), nil
}

func asCommit(from *gh.Commit) codehost.Commit {
	commit := codehost.Commit{ID: from.GetSHA(), Tree: from.GetTree().GetSHA(), Message: strings.TrimRight(from.GetMessage(), "\n")}
	for _, parent := range from.Parents {
		commit.Parents = append(commit.Parents, parent.GetSHA())
	}
	return commit
}

// CreateCommit makes a commit that no branch holds yet. Changed files keep their modes. GitHub dates it, so a repeat
// makes another commit: store the id before giving it a branch.
func (c *Client) CreateCommit(ctx context.Context, repo string, n codehost.NewCommit) (codehost.Commit, error) {
	s, err := c.open(ctx, repo)
	if err != nil {
		return codehost.Commit{}, err
	}
	tree, err := s.changeTree(ctx, n.Base, n.Changes)
	if err != nil {
		return codehost.Commit{}, err
	}
	return s.writeCommit(ctx, n.Base, tree, n.Message)
}

// CreateTree stores the files as they would be after the changes, and returns the id of that tree: the one
// that CreateCommit will use. It serves a commit whose message must name its tree.
func (c *Client) CreateTree(ctx context.Context, repo, base string, changes []snapshot.Change) (string, error) {
	s, err := c.open(ctx, repo)
	if err != nil {
		return "", err
	}
	return s.changeTree(ctx, base, changes)
}

func (s session) changeTree(ctx context.Context, base string, changes []snapshot.Change) (string, error) {
	last := map[string]snapshot.Change{}
	for _, change := range changes {
		if err := checkPath(change.Path); err != nil {
			return "", err
		}
		last[change.Path] = change
	}
	parent, err := s.commit(ctx, base)
	if err != nil {
		return "", err
	}
	before := folders{session: s, root: parent.Tree, listed: map[string][]*gh.TreeEntry{}}
	var entries []*gh.TreeEntry
	for _, name := range slices.Sorted(maps.Keys(last)) {
		old, err := before.find(ctx, name)
		switch {
		case err != nil:
			return "", err
		case old != nil && old.GetType() != "blob":
			return "", refuse(nil, "%s is a folder or a submodule in %s, and cannot be changed as a file", name, s)
		case last[name].Delete && old != nil:
			entries = append(entries, &gh.TreeEntry{Path: &name, Mode: old.Mode, Type: old.Type})
		case !last[name].Delete:
			entry, err := s.writeBlob(ctx, name, last[name].Data)
			if err != nil {
				return "", err
			}
			if old != nil {
				entry.Mode = old.Mode
			}
			entries = append(entries, entry)
		}
	}
	if len(entries) == 0 {
		return parent.Tree, nil
	}
	return s.writeTree(ctx, parent.Tree, entries)
}

func checkPath(name string) error {
	if !fs.ValidPath(name) || name == "." {
		return refuse(nil, "%q is not a path inside a repository", name)
	}
	return nil
}

// folders reads a tree one folder at a time, since a whole listing can be truncated.
type folders struct {
	session
	root   string
	listed map[string][]*gh.TreeEntry // by tree id
}

// find returns the entry at a path, or nil.
func (f folders) find(ctx context.Context, name string) (*gh.TreeEntry, error) {
	id := f.root
	if dir := path.Dir(name); dir != "." {
		folder, err := f.find(ctx, dir)
		if folder == nil {
			return nil, err
		}
		if folder.GetType() != "tree" {
			return nil, refuse(nil, "%s is a file, a link or a submodule in %s, so %s cannot be inside it", dir, f.session, name)
		}
		id = folder.GetSHA()
	}
	if _, known := f.listed[id]; !known {
		tree, _, err := f.Git.GetTree(ctx, f.owner, f.name, id, false)
		if err != nil {
			return nil, f.fail(ctx, reading("the folder of "+name), err)
		}
		if tree.GetTruncated() {
			return nil, refuse(nil, "the folder of %s holds more files than GitHub lists; make this change by hand", name)
		}
		f.listed[id] = tree.Entries
	}
	for _, entry := range f.listed[id] {
		if entry.GetPath() == path.Base(name) {
			return entry, nil
		}
	}
	return nil, nil
}

func (s session) writeBlob(ctx context.Context, name string, data []byte) (*gh.TreeEntry, error) {
	blob, _, err := s.Git.CreateBlob(ctx, s.owner, s.name, &gh.Blob{Encoding: new("base64"), Content: new(base64.StdEncoding.EncodeToString(data))})
	if err != nil {
		return nil, s.fail(ctx, action{doing: "store " + name}, err)
	}
	return &gh.TreeEntry{Path: &name, Mode: new(regularMode), Type: new("blob"), SHA: blob.SHA}, nil
}

func (s session) writeTree(ctx context.Context, base string, entries []*gh.TreeEntry) (string, error) {
	tree, _, err := s.Git.CreateTree(ctx, s.owner, s.name, base, entries)
	return tree.GetSHA(), s.fail(ctx, action{doing: "store the changed files"}, err)
}

// writeCommit makes a root commit if parent is "".
func (s session) writeCommit(ctx context.Context, parent, tree, message string) (codehost.Commit, error) {
	// GitHub signs an App's commit only if it names no author or committer.
	commit := &gh.Commit{Message: &message, Tree: &gh.Tree{SHA: &tree}}
	if parent != "" {
		commit.Parents = []*gh.Commit{{SHA: &parent}}
	}
	made, _, err := s.Git.CreateCommit(ctx, s.owner, s.name, commit, nil)
	if err != nil {
		return codehost.Commit{}, s.fail(ctx, action{doing: "make a commit"}, err)
	}
	return asCommit(made), nil
}

// CreateBranch starts a branch at a commit, and is safe to repeat. It never moves a branch: one that points
// elsewhere is codehost.ErrBranchTaken.
func (c *Client) CreateBranch(ctx context.Context, repo, branch, commit string) error {
	s, err := c.open(ctx, repo)
	if err != nil {
		return err
	}
	_, _, refusal := s.Git.CreateRef(ctx, s.owner, s.name, reference(branch, commit))
	if answered(refusal) == http.StatusUnprocessableEntity {
		switch head, err := s.head(ctx, branch); {
		case errors.Is(err, codehost.ErrNotFound):
		case err != nil || head == commit:
			return err
		default:
			return refuse(codehost.ErrBranchTaken, "the branch %s of %s is at another commit, %s; delete or rename it", branch, s, head)
		}
	}
	err = s.fail(ctx, writingBranch(branch), refusal)
	if failure, ok := errors.AsType[*codehost.Error](err); ok && answered(refusal) == http.StatusForbidden {
		failure.Cause = codehost.ErrBranchForbidden
	}
	return err
}

func reference(branch, commit string) *gh.Reference {
	return &gh.Reference{Ref: new("refs/heads/" + branch), Object: &gh.GitObject{SHA: &commit}}
}

func writingBranch(branch string) action {
	return action{doing: "write the branch " + branch, writes: true, remedies: map[int]string{
		http.StatusUnprocessableEntity: "check that no branch rule covers it, and that no branch has a part of its name as its whole name",
	}}
}
