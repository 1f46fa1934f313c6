// Package job is the protocol between Saturday and its jobs. A job is a process that runs a repository's code, so it
// is not trusted: it holds no write token and no record. A task is the record that it works on, such as a build.
//
//	API, Session   a job claims its task, reports progress and submits a result          api.go
//	Gatekeeper     answers those calls, and keeps the lease and the spend                gatekeeper.go
//	Kind           describes one kind of task, changes its state and settles its cost    kind.go
//	               starts its job here or in GitHub Actions, and notices a dead one      start.go
//	               retries its steps, and gives up on them                               retry.go
//
// Package jobapi carries the same calls over HTTP. To add a kind, start from toy_test.go, and add it to TestConformance.
package job

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/saturday/saturday/shared/domain/money"
)

// API is all that a job can ask. Each kind has its own assignment A, progress P and result R, which are JSON objects.
// Every call is safe to repeat. Spent is the task's total, including the worst case of a call that is about to be made.
type API[A, P, R any] interface {
	// Claim gives a task to the first job that asks for it.
	Claim(ctx context.Context, c Credential) (Claim[A], error)
	// Report renews the job's lease and stores its progress.
	Report(ctx context.Context, c Credential, spent money.Amount, progress P) (Reply, error)
	// Submit ends the job.
	Submit(ctx context.Context, c Credential, spent money.Amount, result R) error
}

// Why a call is refused. Repeating it cannot help, and these texts are safe in a public log.
var (
	ErrNotYours   = errors.New("no task with this id is open to this job")
	ErrBadRequest = errors.New("the request is malformed or too large")
	// ErrNothingToDo is ErrNotYours at the claim, as a duplicate or a re-run gets. It is no failure.
	ErrNothingToDo = fmt.Errorf("%w: another run has it, or it is over", ErrNotYours)
)

// Credential names a task. Token is a secret that the job makes up, and then shows with every call.
type Credential struct{ ID, Token string }

// Claim answers a successful claim.
type Claim[A any] struct {
	Assignment A     `json:"assignment"`
	Reply      Reply `json:"orders"`
}

// Reply tells a job whether to go on.
type Reply struct {
	// Stop says why the job must make no more calls to a model, if so.
	Stop string `json:"stop,omitempty"`
}

// StopError is the reason that a job was given for stopping. The job should still submit.
type StopError string

func (s StopError) Error() string { return string(s) }

// Session is a job's hold on the task that it has claimed.
type Session[A, P, R any] struct {
	api        API[A, P, R]
	credential Credential
	atClaim    Reply
}

// Begin claims a task with a new token.
func Begin[A, P, R any](ctx context.Context, api API[A, P, R], id string) (*Session[A, P, R], A, error) {
	credential := Credential{id, rand.Text()}
	claim, err := api.Claim(ctx, credential)
	if errors.Is(err, ErrNotYours) {
		err = ErrNothingToDo
	}
	return &Session[A, P, R]{api, credential, claim.Reply}, claim.Assignment, err
}

// Report sends progress, and returns a StopError if the job must stop.
func (s *Session[A, P, R]) Report(ctx context.Context, spent money.Amount, progress P) error {
	if s.atClaim.Stop != "" { // it was lent no model key, so it cannot go on even if the switch is back on
		return StopError(s.atClaim.Stop)
	}
	reply, err := s.api.Report(ctx, s.credential, spent, progress)
	if err == nil && reply.Stop != "" {
		return StopError(reply.Stop)
	}
	return err
}

// Submit ends the job.
func (s *Session[A, P, R]) Submit(ctx context.Context, spent money.Amount, result R) error {
	return s.api.Submit(ctx, s.credential, spent, result)
}
