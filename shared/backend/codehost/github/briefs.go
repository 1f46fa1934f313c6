package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	gh "github.com/google/go-github/v62/github"

	"github.com/saturday/saturday/shared/backend/codehost"
)

// maxRaces bounds how often CommitBrief starts over because another writer got there first.
const maxRaces = 10

// CommitBrief puts a file on codehost.BriefBranch and returns its address. It is safe to repeat and to race.
// It starts no CI: the branch holds no workflow, and the message tells other services to skip it.
// Anyone who can read the repository can read the brief, so check Repository's Private first.
func (c *Client) CommitBrief(ctx context.Context, repo, path string, text []byte) (url string, err error) {
	s, err := c.open(ctx, repo)
	if err != nil {
		return "", err
	}
	if err := checkPath(path); err != nil {
		return "", err
	}
	file, err := s.writeBlob(ctx, path, text)
	if err != nil {
		return "", err
	}
	for range maxRaces {
		lost, err := s.appendBrief(ctx, file)
		if err != nil {
			return "", err
		}
		if !lost {
			return fmt.Sprintf("https://%s/%s/blob/%s/%s", c.host(), s, codehost.BriefBranch, escapePath(path)), nil
		}
	}
	return "", &codehost.Error{Message: fmt.Sprintf("could not commit a brief in %s: %s keeps moving; try again later", s, codehost.BriefBranch)}
}

// appendBrief makes one attempt, and reports whether it lost a race.
func (s session) appendBrief(ctx context.Context, file *gh.TreeEntry) (lost bool, err error) {
	tip, err := s.briefTip(ctx)
	if err != nil {
		return false, err
	}
	tree, err := s.writeTree(ctx, tip.Tree, []*gh.TreeEntry{file})
	if err != nil || tree == tip.Tree {
		return false, err
	}
	commit, err := s.writeCommit(ctx, tip.ID, tree, "Record "+file.GetPath()+"\n\n[skip ci]\n")
	if err != nil {
		return false, err
	}
	var refusal error
	if ref := reference(codehost.BriefBranch, commit.ID); tip.ID == "" {
		_, _, refusal = s.Git.CreateRef(ctx, s.owner, s.name, ref)
	} else {
		_, _, refusal = s.Git.UpdateRef(ctx, s.owner, s.name, ref, false)
	}
	// A lost race and a branch rule get the same answer. Only after a race has the branch moved.
	if status := answered(refusal); status == http.StatusUnprocessableEntity || status == http.StatusConflict {
		if now, err := s.briefTip(ctx); err != nil || now.ID != tip.ID {
			return true, err
		}
	}
	return false, s.fail(ctx, writingBranch(codehost.BriefBranch), refusal)
}

// briefTip returns the zero commit until the branch exists.
func (s session) briefTip(ctx context.Context) (codehost.Commit, error) {
	head, err := s.head(ctx, codehost.BriefBranch)
	if errors.Is(err, codehost.ErrNotFound) {
		return codehost.Commit{}, nil
	} else if err != nil {
		return codehost.Commit{}, err
	}
	return s.commit(ctx, head)
}
