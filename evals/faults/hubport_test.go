package faults

import (
	"context"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/decision"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/repo/history"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// codeHost is all that the flow asks of GitHub.
type codeHost interface {
	decision.Tracker
	job.Workflows
	fix.Branches
	fix.Pulls
	Head(ctx context.Context, repo string) (string, error)
	Snapshot(ctx context.Context, repo, commit string) (*snapshot.Snapshot, error)
}

// codePort is the flow.Code of a process.
type codePort struct{ hub hubPort }

func (c codePort) Head(ctx context.Context, repo *record.Repo) (string, error) {
	return c.hub.Head(ctx, repo.ID)
}

func (c codePort) OpenHistory(context.Context, *record.Repo, string) history.Source { return nil }

func (c codePort) Open(ctx context.Context, repo *record.Repo, commit string) (*snapshot.Snapshot, func(), error) {
	code, err := c.hub.Snapshot(ctx, repo.ID, commit)
	return code, func() { _ = code.Close() }, err
}

// hubPort is the codeHost of a process.
type hubPort struct{ *process }

func (h hubPort) Tracks(repo string) bool { return h.host.Tracks(repo) }

func (h hubPort) Repository(ctx context.Context, repo string) (codehost.Repository, error) {
	return call(h.process, op{"github", "Repository", reads}, func() (codehost.Repository, error) { return h.host.Repository(ctx, repo) })
}

func (h hubPort) Head(ctx context.Context, repo string) (string, error) {
	return call(h.process, op{"github", "Head", reads}, func() (string, error) { return h.host.Head(ctx, repo) })
}

func (h hubPort) Snapshot(ctx context.Context, repo, commit string) (*snapshot.Snapshot, error) {
	return call(h.process, op{"github", "Snapshot", reads}, func() (*snapshot.Snapshot, error) { return h.host.Snapshot(ctx, repo, commit) })
}

func (h hubPort) FindIssue(ctx context.Context, repo, marker string, since time.Time) (string, error) {
	return call(h.process, op{"github", "FindIssue", reads}, func() (string, error) { return h.host.FindIssue(ctx, repo, marker, since) })
}

func (h hubPort) OpenIssue(ctx context.Context, repo, title, body string) (string, error) {
	return call(h.process, op{"github", "OpenIssue", once}, func() (string, error) { return h.host.OpenIssue(ctx, repo, title, body) })
}

func (h hubPort) Dispatch(ctx context.Context, repo, workflow string, inputs map[string]string) (int64, error) {
	return call(h.process, op{"github", "Dispatch", writes}, func() (int64, error) { return h.host.Dispatch(ctx, repo, workflow, inputs) })
}

func (h hubPort) Run(ctx context.Context, repo string, id int64) (codehost.Run, error) {
	return call(h.process, op{"github", "Run", reads}, func() (codehost.Run, error) { return h.host.Run(ctx, repo, id) })
}

func (h hubPort) CreateTree(ctx context.Context, repo, base string, changes []snapshot.Change) (string, error) {
	return call(h.process, op{"github", "CreateTree", writes}, func() (string, error) { return h.host.CreateTree(ctx, repo, base, changes) })
}

func (h hubPort) CreateCommit(ctx context.Context, repo string, n codehost.NewCommit) (codehost.Commit, error) {
	return call(h.process, op{"github", "CreateCommit", writes}, func() (codehost.Commit, error) { return h.host.CreateCommit(ctx, repo, n) })
}

func (h hubPort) CreateBranch(ctx context.Context, repo, branch, commit string) error {
	return h.do(op{"github", "CreateBranch", writes}, func() error { return h.host.CreateBranch(ctx, repo, branch, commit) })
}

func (h hubPort) BranchHead(ctx context.Context, repo, branch string) (string, error) {
	return call(h.process, op{"github", "BranchHead", reads}, func() (string, error) { return h.host.BranchHead(ctx, repo, branch) })
}

func (h hubPort) Commit(ctx context.Context, repo, commit string) (codehost.Commit, error) {
	return call(h.process, op{"github", "Commit", reads}, func() (codehost.Commit, error) { return h.host.Commit(ctx, repo, commit) })
}

func (h hubPort) OpenPullRequest(ctx context.Context, repo string, n codehost.NewPullRequest) (codehost.PullRequest, error) {
	return call(h.process, op{"github", "OpenPullRequest", writes}, func() (codehost.PullRequest, error) { return h.host.OpenPullRequest(ctx, repo, n) })
}

func (h hubPort) FindPullRequest(ctx context.Context, repo, branch string) (codehost.PullRequest, error) {
	return call(h.process, op{"github", "FindPullRequest", reads}, func() (codehost.PullRequest, error) { return h.host.FindPullRequest(ctx, repo, branch) })
}

func (h hubPort) PullRequest(ctx context.Context, repo string, number int) (codehost.PullRequest, error) {
	return call(h.process, op{"github", "PullRequest", reads}, func() (codehost.PullRequest, error) { return h.host.PullRequest(ctx, repo, number) })
}

func (h hubPort) Files(ctx context.Context, repo string, number int) (codehost.Files, error) {
	return call(h.process, op{"github", "Files", reads}, func() (codehost.Files, error) { return h.host.Files(ctx, repo, number) })
}

func (h hubPort) Checks(ctx context.Context, repo, commit string) ([]codehost.Check, error) {
	return call(h.process, op{"github", "Checks", reads}, func() ([]codehost.Check, error) { return h.host.Checks(ctx, repo, commit) })
}

func (h hubPort) Reviews(ctx context.Context, repo string, number int) ([]codehost.Review, error) {
	return call(h.process, op{"github", "Reviews", reads}, func() ([]codehost.Review, error) { return h.host.Reviews(ctx, repo, number) })
}

func (h hubPort) Comment(ctx context.Context, repo string, number int, key, body string) error {
	return h.do(op{"github", "Comment", writes}, func() error { return h.host.Comment(ctx, repo, number, key, body) })
}

func (h hubPort) Merge(ctx context.Context, repo string, m codehost.Merge) (codehost.MergeResult, error) {
	return call(h.process, op{"github", "Merge", writes}, func() (codehost.MergeResult, error) { return h.host.Merge(ctx, repo, m) })
}

func (h hubPort) ClosePullRequest(ctx context.Context, repo string, number int) error {
	return h.do(op{"github", "ClosePullRequest", writes}, func() error { return h.host.ClosePullRequest(ctx, repo, number) })
}
