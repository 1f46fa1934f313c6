// Package jobapi carries calls between a GitHub Actions job and its stack.
//
//	Authenticator   decides whether a token is that of one of Saturday's own jobs    auth.go
//	Server          admits a caller, and only then reads its request                 server.go
//	Client          makes a call with a new token, and repeats one that failed       client.go
//
// Endpoints and Remote (jobs.go) are the two ends of a job.API, for any kind of job.
package jobapi

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/safety/jobidentity"
)

// ErrForbidden refuses a valid token from a job that is not Saturday's.
var ErrForbidden = errors.New("this job may not call the gatekeeper")

// Authenticator admits jobs. It asks the code host about a repository once, so make a new one every minute or so.
type Authenticator struct {
	// Verify checks a token's signature, issuer, audience and times.
	Verify func(ctx context.Context, token string) (jobidentity.Job, error)
	// Watched returns the id of a repository, given as owner/name, if the owner's settings list it.
	Watched    func(name string) (id string, listed bool)
	Repository func(ctx context.Context, id string) (codehost.Repository, error)

	mu    sync.Mutex
	known map[string]codehost.Repository
}

// Admit returns the caller if it is a run of one of these workflows, dispatched on the default branch of a
// watched repository.
func (a *Authenticator) Admit(ctx context.Context, token string, workflows []string) (job.Caller, error) {
	who, err := a.Verify(ctx, token)
	if err != nil {
		return job.Caller{}, err
	}
	id, listed := a.Watched(who.Repository)
	if !listed {
		return job.Caller{}, fmt.Errorf("%w: the stack does not watch its repository", ErrForbidden)
	}
	repo, err := a.repository(ctx, id)
	if err != nil {
		return job.Caller{}, err
	}
	if why := objection(who, repo, workflows); why != "" {
		return job.Caller{}, fmt.Errorf("%w: %s", ErrForbidden, why)
	}
	return job.Caller{Repo: id, Run: who.Run, Attempt: who.Attempt}, nil
}

func objection(who jobidentity.Job, repo codehost.Repository, workflows []string) string {
	ref := "refs/heads/" + repo.DefaultBranch
	isOurs := func(file string) bool { return who.Workflow == repo.Name+"/.github/workflows/"+file+"@"+ref }
	switch {
	case who.RepositoryID != repo.ID:
		return "its repository has the name of a watched one, but another id"
	case who.Ref != ref:
		return "it does not run on the default branch"
	case !slices.ContainsFunc(workflows, isOurs), who.JobWorkflow != "" && who.JobWorkflow != who.Workflow:
		return "it belongs to another workflow"
	case who.Event != "workflow_dispatch":
		return "it was not started by a dispatch"
	case who.Run <= 0 || who.Attempt <= 0:
		return "its token names no run"
	}
	return ""
}

func (a *Authenticator) repository(ctx context.Context, id string) (codehost.Repository, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if repo, known := a.known[id]; known {
		return repo, nil
	}
	repo, err := a.Repository(ctx, id)
	if err != nil {
		return repo, err
	}
	if a.known == nil {
		a.known = map[string]codehost.Repository{}
	}
	a.known[id] = repo
	return repo, nil
}
