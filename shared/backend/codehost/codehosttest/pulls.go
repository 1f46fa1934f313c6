package codehosttest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// PullRequest is a pull request as it stands.
type PullRequest struct {
	Issue
	Branch, Head, Base string
	Open, Draft        bool
	MergeCommit        string   // "" unless it was merged
	Comments           []string // in its conversation
}

// pull is what a pull request has beyond an issue.
type pull struct {
	branch, base  string
	head, baseTip string // follow the branches while it is open
	draft         bool
	reads         int // since either branch moved
	closed        *time.Time
	merge         string
	conversation  []remark
	reviews       []remark
	onLines       []remark
}

// PullRequests returns the pull requests, oldest first.
func (r *Repo) PullRequests() []PullRequest {
	defer r.hub.lock()()
	var pulls []PullRequest
	for _, t := range where(r.threads, isPull) {
		p := r.follow(t)
		view := PullRequest{Issue: t.Issue, Branch: p.branch, Head: p.head, Base: p.base, Open: p.closed == nil, Draft: p.draft, MergeCommit: p.merge}
		for _, said := range p.conversation {
			view.Comments = append(view.Comments, said.Body)
		}
		pulls = append(pulls, view)
	}
	return pulls
}

func isPull(t *thread) bool { return t.Pull != nil }

// follow brings an open pull request up to date with its branches.
func (r *Repo) follow(t *thread) *pull {
	p := t.Pull
	if p.closed == nil {
		head, baseTip := cmp.Or(r.tip(p.branch), p.head), cmp.Or(r.tip(p.base), p.baseTip)
		if head != p.head || baseTip != p.baseTip {
			p.head, p.baseTip, p.reads = head, baseTip, 0
		}
	}
	return p
}

func (r *Repo) pull(number int) *thread {
	if number < 1 || number > len(r.threads) || !isPull(r.threads[number-1]) {
		return nil
	}
	r.follow(r.threads[number-1])
	return r.threads[number-1]
}

func onPull(serve func(*Repo, call, *thread) reply) func(*Repo, call) reply {
	return func(r *Repo, c call) reply {
		if t := r.pull(int(c.number("number"))); t != nil {
			return serve(r, c, t)
		}
		return notFound()
	}
}

// act does something to a pull request on a test's behalf.
func (r *Repo) act(number int, do func(*thread)) {
	defer r.hub.lock()()
	t := r.pull(number)
	if t == nil {
		r.check(fmt.Errorf("there is no pull request %d", number))
		return
	}
	do(t)
	t.Updated = r.hub.now()
}

// Close closes a pull request without merging it.
func (r *Repo) Close(number int) { r.act(number, r.close) }

func (r *Repo) close(t *thread) {
	t.State, t.Updated, t.Pull.closed = "closed", r.hub.now(), new(r.hub.now())
}

// Retarget points a pull request at another base branch.
func (r *Repo) Retarget(number int, base string) {
	r.act(number, func(t *thread) { t.Pull.base = base })
}

type side struct {
	Ref  string       `json:"ref"`
	SHA  string       `json:"sha"`
	Repo embeddedRepo `json:"repo"`
}

// listedPull is what a list gives; wholePull adds the rest. Neither names the merge commit.
type listedPull struct {
	Issue
	State    string     `json:"state"`
	Draft    bool       `json:"draft"`
	Head     side       `json:"head"`
	Base     side       `json:"base"`
	Updated  time.Time  `json:"updated_at"`
	ClosedAt *time.Time `json:"closed_at"`
	MergedAt *time.Time `json:"merged_at"`
}

type wholePull struct {
	listedPull
	Merged       bool  `json:"merged"`
	Mergeable    *bool `json:"mergeable"`
	ChangedFiles int   `json:"changed_files"`
}

func (r *Repo) listedPull(t *thread) listedPull {
	p := t.Pull
	listed := listedPull{t.Issue, t.State, p.draft, side{p.branch, p.head, embeddedRepo{ID: r.Number}}, side{p.base, p.baseTip, embeddedRepo{ID: r.Number}}, t.Updated, p.closed, nil}
	if p.merge != "" {
		listed.MergedAt = p.closed
	}
	return listed
}

func (r *Repo) wholePull(t *thread) wholePull {
	return wholePull{listedPull: r.listedPull(t), Merged: t.Pull.merge != "", ChangedFiles: len(r.changedFiles(t.Pull))}
}

func (r *Repo) getPull(_ call, t *thread) reply {
	whole, p := r.wholePull(t), t.Pull
	if p.reads++; p.closed == nil && p.reads > r.hub.config.Undecided {
		whole.Mergeable = new(r.mergeTree(p.baseTip, p.head) != "")
	}
	return found(whole)
}

func (r *Repo) listPulls(c call) reply {
	_, branch, filtered := strings.Cut(c.query("head"), ":") // GitHub ignores a head with no owner
	var pulls []listedPull
	for _, t := range where(r.listed(c), isPull) {
		if !filtered || t.Pull.branch == branch {
			r.follow(t)
			pulls = append(pulls, r.listedPull(t))
		}
	}
	return found(page(c, pulls))
}

func (r *Repo) createPull(c call) reply {
	ask, ok := decode[struct {
		Title, Body, Head, Base string
		Draft                   bool
	}](c)
	p := &pull{branch: ask.Head, base: ask.Base, head: r.tip(ask.Head), baseTip: r.tip(ask.Base), draft: ask.Draft}
	switch {
	case !ok || !acceptable(ask.Title, ask.Body) || p.head == "" || p.baseTip == "":
		return invalid("Validation Failed")
	case r.descends(p.baseTip, p.head):
		return invalid("No commits between " + p.base + " and " + p.branch)
	case slices.ContainsFunc(r.threads, func(t *thread) bool { return isPull(t) && t.State == "open" && t.Pull.branch == p.branch }):
		return invalid("A pull request already exists for " + p.branch)
	}
	t := r.newThread("pull", ask.Title, ask.Body)
	t.Pull = p
	return encode(http.StatusCreated, r.wholePull(t))
}
