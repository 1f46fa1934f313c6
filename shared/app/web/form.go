package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/flow/decision"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/flow/learn"
)

// form is the part that all pages with a form have in common.
type form struct {
	// Action is the address that the form is posted to.
	Heading, Action string
	Guard           guard
	Error           *formError
}

// refuse shows p, the page that holds the form, again with the reason that its POST failed.
// An error that the visitor can do nothing about is returned instead.
func (f *form) refuse(p page, err error) (page, error) {
	if f.Error = asFormError(err); f.Error == nil {
		return page{}, err
	}
	return p.withStatus(f.Error.status), nil
}

// word is asFormError for any error. One that the visitor can do nothing about is logged.
func (v *visit) word(ctx context.Context, err error) *formError {
	if worded := asFormError(err); worded != nil {
		return worded
	}
	v.log(ctx, err)
	return &formError{status: http.StatusInternalServerError, Text: "Something went wrong; the cause is in Saturday’s log. It is safe to try again."}
}

// formError is an error that is worded for the visitor, and shown above the form.
type formError struct {
	status int
	Text   string
	// Field names the input at fault, if one is.
	Field string
}

func (e *formError) Error() string { return e.Text }

func conflict(text string) *formError { return &formError{status: http.StatusConflict, Text: text} }

// asFormError words an error that the visitor can do something about. It returns nil for any other.
func asFormError(err error) *formError {
	if worded, ok := errors.AsType[*formError](err); ok {
		return worded
	}
	if off, ok := errors.AsType[*switches.OffError](err); ok {
		return switchedOff(off)
	}
	if capped, ok := errors.AsType[*learn.MonthCapError](err); ok {
		return conflict("Nothing was done: " + capped.Error() + ".")
	}
	switch {
	case errors.Is(err, decision.ErrNoteNeeded):
		return &formError{http.StatusUnprocessableEntity, "Other needs a note. Say what should happen instead.", "note"}
	case errors.Is(err, decision.ErrNoteTooLong):
		return &formError{http.StatusUnprocessableEntity, fmt.Sprintf("That is too long. Shorten it to %d characters.", decision.MaxNote), "note"}
	case errors.Is(err, learn.ErrReasonNeeded):
		return &formError{http.StatusUnprocessableEntity, "That needs a reason. Nothing was done.", "note"}
	case errors.Is(err, decision.ErrOfferChanged):
		return conflict("What Confirm does has changed since you opened this page. Read it again, then confirm.")
	case errors.Is(err, decision.ErrRoundOver):
		return conflict("This was answered since you opened the page, and has been reopened. Confirm only if you want to answer it again.")
	case errors.Is(err, learn.ErrNoPattern), errors.Is(err, learn.ErrNoEdit), errors.Is(err, job.ErrMoved):
		return conflict("That has changed since you opened this page. Nothing was done.")
	}
	return nil
}

func switchedOff(off *switches.OffError) *formError {
	switch {
	case off.Err != nil:
		return &formError{status: http.StatusServiceUnavailable, Text: fmt.Sprintf("The %s switch cannot be read, so it counts as off. Try again shortly.", off.Name)}
	case off.Name == switches.All:
		return conflict("Saturday is paused. Resume it from an email’s pause link, from the dashboard, or with `saturday resume`.")
	default:
		return conflict(fmt.Sprintf("The %s switch is off. Turn it on from the dashboard, or with `saturday resume %[1]s`.", off.Name))
	}
}
