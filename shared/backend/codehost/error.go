package codehost

import (
	"errors"
	"time"
)

// Failures that a caller may want to tell apart, with errors.Is.
var (
	// ErrNotFound says that the repository can be read, and does not hold the thing.
	ErrNotFound = errors.New("not found")
	// ErrNoAccess says that the repository does not exist, or is hidden from the token or the App.
	ErrNoAccess = errors.New("no access to the repository")
	// ErrEmpty says that the repository has no commit yet.
	ErrEmpty = errors.New("the repository is empty")
	// ErrBranchTaken says that a branch of that name points at another commit.
	ErrBranchTaken = errors.New("the branch exists")
	// ErrBranchForbidden says that the token may not start a branch at that commit. One cause is that the commit's
	// workflows differ from today's, which GitHub counts as writing a workflow.
	ErrBranchForbidden = errors.New("the branch may not be created")
)

// Error is a failed call. Its message gives the cause and the remedy, and holds no secret.
type Error struct {
	Message string
	Status  int       // of the answer; 0 if none came
	Final   bool      // retrying will not help
	Unknown bool      // the call may have taken effect: look before trying again
	RetryAt time.Time // when a rate limit ends; zero for other failures
	Cause   error     // may be nil
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.Cause }

// Permanent reports whether trying again is pointless until a person changes something.
func (e *Error) Permanent() bool { return e.Final }
