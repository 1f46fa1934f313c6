package faults

import (
	"context"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/codehost/codehosttest"
	"github.com/saturday/saturday/shared/backend/codehost/github"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// hub is a code host, with what people, CI and the invariants do there.
type hub interface {
	codeHost
	issues() (bodies []string)
	pulls() []codehost.PullRequest
	dispatches() []dispatch
	endRun(run int64)
	passChecks(commit string)
	mergeByHand(number int)
}

type dispatch struct {
	run   int64
	build string
}

// gitHub is the real client against the stand-in that runs real git. It is slow, and keeps memHub honest.
type gitHub struct {
	*github.Client
	repo    *codehosttest.Repo
	scratch string
}

func newGitHub(w *world) hub {
	server := codehosttest.Serve(w.t)
	server.Configure(func(c *codehosttest.Config) { c.Now = w.clock })
	return gitHub{repo: server.Add("acme/shop", shop()), scratch: w.t.TempDir(), Client: github.New(github.Options{
		APIURL: server.URL, Token: server.Tokens, Now: w.clock, Sleep: func(context.Context, time.Duration) error { return nil },
	})}
}

func (g gitHub) Snapshot(ctx context.Context, repo, commit string) (*snapshot.Snapshot, error) {
	return g.Client.Snapshot(ctx, repo, commit, g.scratch)
}

func (g gitHub) issues() (bodies []string) {
	for _, issue := range g.repo.Issues() {
		bodies = append(bodies, issue.Body)
	}
	return bodies
}

func (g gitHub) pulls() (all []codehost.PullRequest) {
	for _, p := range g.repo.PullRequests() {
		all = append(all, codehost.PullRequest{Number: p.Number, Head: p.Head, Open: p.Open, Merged: p.MergeCommit != ""})
	}
	return all
}

func (g gitHub) dispatches() (all []dispatch) {
	for _, d := range g.repo.Dispatches() {
		all = append(all, dispatch{d.Run, d.Inputs[job.Input]})
	}
	return all
}

func (g gitHub) endRun(run int64)         { g.repo.SetRun(run, "failure") }
func (g gitHub) passChecks(commit string) { g.repo.Check(commit, "test", "success") }
func (g gitHub) mergeByHand(number int)   { g.repo.Merge(number) }
