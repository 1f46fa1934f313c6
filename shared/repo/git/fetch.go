package git

import (
	"context"
	"errors"
	"strings"
)

// online lets git reach the remote with the owner's own settings and credentials. Use it only where the owner asked for that.
func (r *Repo) online() runner { return r.git.with("GIT_ALLOW_PROTOCOL=https:http:ssh:git:file") }

// DefaultBranch asks origin for its default branch. It returns "" if there is no origin.
func (r *Repo) DefaultBranch(ctx context.Context) (string, error) {
	if _, err := r.git.line(ctx, "config", "--get", "remote.origin.url"); exitedWith(err, 1) {
		return "", nil
	}
	out, err := r.online().line(ctx, "ls-remote", "--symref", "origin", "HEAD")
	if err != nil {
		return "", err
	}
	target, named := strings.CutPrefix(out, "ref: refs/heads/")
	if !named {
		return "", errors.New("origin has no default branch")
	}
	branch, _, _ := strings.Cut(target, "\t")
	return branch, nil
}

// FetchDefault fetches origin's default branch, and returns its name here, such as origin/main, with its commit.
// It changes no local branch and no file of the working tree. With no origin it takes main, master or HEAD as they are.
func (r *Repo) FetchDefault(ctx context.Context) (branch, commit string, err error) {
	if branch, err = r.DefaultBranch(ctx); err != nil {
		return "", "", err
	}
	if branch == "" {
		for _, branch := range []string{"main", "master"} {
			if commit, err := r.BranchHead(ctx, branch); err == nil {
				return branch, commit, nil
			}
		}
		commit, err = r.Head(ctx)
		return "", commit, err
	}
	tracking := "refs/remotes/origin/" + branch
	_, err = r.online().line(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc",
		"origin", "+refs/heads/"+branch+":"+tracking)
	if err == nil {
		commit, err = r.Resolve(ctx, tracking)
	}
	return "origin/" + branch, commit, err
}

// BranchHead returns the commit of a local branch, or else of a remote one such as origin/main.
func (r *Repo) BranchHead(ctx context.Context, branch string) (string, error) {
	commit, err := r.Resolve(ctx, "refs/heads/"+branch)
	if errors.Is(err, ErrUnknownCommit) {
		return r.Resolve(ctx, "refs/remotes/"+branch)
	}
	return commit, err
}
