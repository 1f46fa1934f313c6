package faults

import (
	"context"
	"crypto/sha1"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// memHub is a GitHub in memory, with one repository under any name. As on the real one, asking twice opens two
// issues and starts two runs, but makes one commit, branch, pull request and merge.
type memHub struct {
	trees    map[string]files
	commits  map[string]codehost.Commit
	branches map[string]string
	green    map[string]bool
	bodies   []string
	requests []codehost.PullRequest
	started  []dispatch
	over     map[int64]bool
}

func newMemHub(*world) hub {
	h := &memHub{trees: map[string]files{}, commits: map[string]codehost.Commit{}, green: map[string]bool{}, over: map[int64]bool{}}
	root := snapshot.FromFiles(shop()).Commit()
	h.trees[root], h.commits[root], h.branches = shop(), codehost.Commit{ID: root, Tree: root}, map[string]string{"main": root}
	return h
}

func (h *memHub) Repository(context.Context, string) (codehost.Repository, error) {
	return codehost.Repository{Private: true}, nil
}

func (h *memHub) Tracks(string) bool { return true }

func (h *memHub) Head(context.Context, string) (string, error) { return h.branches["main"], nil }

func (h *memHub) Snapshot(_ context.Context, _, commit string) (*snapshot.Snapshot, error) {
	return snapshot.FromFiles(h.trees[h.commits[commit].Tree]), nil
}

func address(kind string, number int) string {
	return fmt.Sprintf("https://github.test/acme/shop/%s/%d", kind, number)
}

func (h *memHub) FindIssue(_ context.Context, _, marker string, _ time.Time) (string, error) {
	if i := slices.IndexFunc(h.bodies, func(body string) bool { return strings.HasPrefix(body, marker) }); i >= 0 {
		return address("issues", i+1), nil
	}
	return "", nil
}

func (h *memHub) OpenIssue(_ context.Context, _, _, body string) (string, error) {
	h.bodies = append(h.bodies, body)
	return address("issues", len(h.bodies)), nil
}

func (h *memHub) Dispatch(_ context.Context, _, _ string, inputs map[string]string) (int64, error) {
	run := int64(len(h.started) + 1)
	h.started = append(h.started, dispatch{run, inputs[job.Input]})
	return run, nil
}

func (h *memHub) Run(_ context.Context, _ string, id int64) (codehost.Run, error) {
	return codehost.Run{ID: id, Attempt: 1, Done: h.over[id], Conclusion: "failure"}, nil
}

func (h *memHub) CreateTree(_ context.Context, _, base string, changes []snapshot.Change) (string, error) {
	tree := maps.Clone(h.trees[h.commits[base].Tree])
	for _, change := range changes {
		if tree[change.Path] = string(change.Data); change.Delete {
			delete(tree, change.Path)
		}
	}
	id := snapshot.FromFiles(tree).Commit()
	h.trees[id] = tree
	return id, nil
}

func (h *memHub) CreateCommit(ctx context.Context, repo string, n codehost.NewCommit) (codehost.Commit, error) {
	tree, err := h.CreateTree(ctx, repo, n.Base, n.Changes)
	id := fmt.Sprintf("%x", sha1.Sum(fmt.Append(nil, tree, n.Base, n.Message, n.At)))
	h.commits[id] = codehost.Commit{ID: id, Tree: tree, Parents: []string{n.Base}, Message: n.Message}
	return h.commits[id], err
}

func (h *memHub) CreateBranch(_ context.Context, _, branch, commit string) error {
	if at, taken := h.branches[branch]; taken && at != commit {
		return codehost.ErrBranchTaken
	}
	h.branches[branch] = commit
	return nil
}

func (h *memHub) BranchHead(_ context.Context, _, branch string) (string, error) {
	if at, found := h.branches[branch]; found {
		return at, nil
	}
	return "", codehost.ErrNotFound
}

func (h *memHub) Commit(_ context.Context, _, commit string) (codehost.Commit, error) {
	return h.commits[commit], nil
}

func (h *memHub) OpenPullRequest(ctx context.Context, repo string, n codehost.NewPullRequest) (codehost.PullRequest, error) {
	if pull, err := h.FindPullRequest(ctx, repo, n.Branch); err == nil {
		return pull, nil
	}
	number := len(h.requests) + 1
	h.requests = append(h.requests, codehost.PullRequest{
		Number: number, URL: address("pull", number), Branch: n.Branch, Head: h.branches[n.Branch], Base: "main", Open: true, Mergeable: new(true),
	})
	return h.requests[number-1], nil
}

func (h *memHub) FindPullRequest(_ context.Context, _, branch string) (codehost.PullRequest, error) {
	if i := slices.IndexFunc(h.requests, func(p codehost.PullRequest) bool { return p.Branch == branch }); i >= 0 {
		return h.requests[i], nil
	}
	return codehost.PullRequest{}, codehost.ErrNotFound
}

func (h *memHub) PullRequest(_ context.Context, _ string, number int) (codehost.PullRequest, error) {
	return h.requests[number-1], nil
}

func (h *memHub) Files(_ context.Context, _ string, number int) (codehost.Files, error) {
	head := h.commits[h.requests[number-1].Head]
	changed, before := codehost.Files{Head: head.ID}, h.trees[h.commits[head.Parents[0]].Tree]
	for path, text := range h.trees[head.Tree] {
		if before[path] != text {
			changed.List = append(changed.List, codehost.File{Path: path, Status: "modified", Added: 1, Deleted: 1})
			changed.Stated++
		}
	}
	return changed, nil
}

func (h *memHub) Checks(_ context.Context, _, commit string) ([]codehost.Check, error) {
	if !h.green[commit] {
		return nil, nil
	}
	return []codehost.Check{{Name: "test", State: codehost.Passed}}, nil
}

func (h *memHub) Reviews(context.Context, string, int) ([]codehost.Review, error) { return nil, nil }

func (h *memHub) Comment(context.Context, string, int, string, string) error { return nil }

func (h *memHub) Merge(_ context.Context, _ string, m codehost.Merge) (codehost.MergeResult, error) {
	switch pull := h.requests[m.Number-1]; {
	case pull.Head != m.Head:
		return codehost.MergeResult{Outcome: codehost.HeadMoved}, nil
	case !pull.Open && !pull.Merged:
		return codehost.MergeResult{Outcome: codehost.NotMergeable, Reason: "it is closed"}, nil
	}
	h.mergeByHand(m.Number)
	return codehost.MergeResult{Outcome: codehost.Merged, Commit: m.Head}, nil
}

func (h *memHub) ClosePullRequest(_ context.Context, _ string, number int) error {
	h.requests[number-1].Open = false
	return nil
}

func (h *memHub) issues() []string              { return h.bodies }
func (h *memHub) pulls() []codehost.PullRequest { return h.requests }
func (h *memHub) dispatches() []dispatch        { return h.started }
func (h *memHub) endRun(run int64)              { h.over[run] = true }
func (h *memHub) passChecks(commit string)      { h.green[commit] = true }

func (h *memHub) mergeByHand(number int) {
	pull := &h.requests[number-1]
	pull.Open, pull.Merged, h.branches["main"] = false, true, pull.Head
}
