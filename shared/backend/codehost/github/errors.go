package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/safety/escape"
)

// action describes a call, for its error message.
type action struct {
	doing    string         // completes "could not ..."
	writes   bool           // if the response is lost, the call may still have taken effect
	remedies map[int]string // by status, in place of the usual one
}

func reading(what string) action { return action{doing: "read " + what} }

// fail explains err, which may be nil. GitHub answers 404 for a hidden repository too, so a thing counts as
// absent only once the repository itself has been read.
func (s session) fail(ctx context.Context, a action, err error) error {
	if err == nil {
		return nil
	}
	a.doing += " in " + s.String()
	failure := a.explain(err)
	if failure.Status == http.StatusNotFound {
		if _, err := s.repository(ctx); err != nil {
			return err
		}
		failure.Cause = codehost.ErrNotFound
	}
	return failure
}

func (a action) explain(err error) *codehost.Error {
	failure := &codehost.Error{}
	if known, ok := errors.AsType[*codehost.Error](err); ok {
		*failure = *known
	} else if answer, ok := errors.AsType[*gh.ErrorResponse](err); ok {
		failure = a.refusal(answer)
	} else {
		if request, ok := errors.AsType[*url.Error](err); ok {
			err = request.Err // the address may be a signed link, or hold a one-time code
		}
		failure.Message = fmt.Sprintf("GitHub's response was missing or cut short (%v); try again later", err)
		failure.Cause, failure.Unknown = err, a.writes
	}
	failure.Message = "could not " + a.doing + ": " + failure.Message
	return failure
}

func (a action) refusal(answer *gh.ErrorResponse) *codehost.Error {
	status, words := answer.Response.StatusCode, said(answer)
	failure := &codehost.Error{Status: status, Message: fmt.Sprintf("GitHub answered %d (%s)", status, words)}
	remedy := a.remedies[status]
	switch {
	case status >= http.StatusInternalServerError || status == http.StatusRequestTimeout:
		failure.Unknown, remedy = a.writes, "try again later"
	case status == http.StatusConflict && strings.Contains(words, "Repository is empty"):
		failure.Final, failure.Cause, remedy = true, codehost.ErrEmpty, "push a first commit"
	case status == http.StatusConflict:
		remedy = cmp.Or(remedy, "try again later")
	case status == http.StatusUnauthorized:
		failure.Final, remedy = true, cmp.Or(remedy, "the token is wrong or has expired; replace it")
	case status == http.StatusForbidden:
		failure.Final, remedy = true, cmp.Or(remedy, "check the permissions of the token or the App, and that the repository is not archived")
	default:
		failure.Final = true
	}
	if remedy != "" {
		failure.Message += "; " + remedy
	}
	if needs := answer.Response.Header.Get("X-Accepted-GitHub-Permissions"); needs != "" && (status == http.StatusForbidden || status == http.StatusNotFound) {
		failure.Message += " (the call needs " + escape.Line(needs) + ")"
	}
	return failure
}

// said returns GitHub's own message, on one short line.
func said(answer *gh.ErrorResponse) string {
	words := cmp.Or(answer.Message, http.StatusText(answer.Response.StatusCode))
	for _, detail := range answer.Errors {
		words += ": " + cmp.Or(detail.Message, detail.Field+" "+detail.Code)
	}
	return escape.Line(escape.Cut(words, 300))
}

// answered returns the status of a refusal, or 0 for any other error and for none.
func answered(err error) int {
	if answer, ok := errors.AsType[*gh.ErrorResponse](err); ok {
		return answer.Response.StatusCode
	}
	return 0
}
