package web

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/saturday/saturday/shared/backend/switches"
)

// message is a page of a few sentences.
type message struct {
	Heading    string
	Paragraphs []string
}

func messagePage(status int, heading string, paragraphs ...string) page {
	return show(heading, "message.html", message{heading, paragraphs}).withStatus(status)
}

const newLink = "Use a link from your latest email, or run `saturday link` for a new one."

func noLink() page {
	return messagePage(http.StatusNotFound, "You need a link", "Saturday shows nothing without a signed link.", newLink)
}

func tampered() page {
	return messagePage(http.StatusForbidden, "This link has been altered",
		"Its seal does not match, so nothing was done. Mail programs sometimes cut a long link short, or add to its end.",
		"Press the button in the email itself, or run `saturday link` for the dashboard.")
}

func unknownKey() page {
	return messagePage(http.StatusForbidden, "This link’s key is not in use here",
		"It was sealed by another installation of Saturday, or with a key that has since been retired. Nothing was done.", newLink)
}

func unknownAction() page {
	return messagePage(http.StatusNotFound, "This link does nothing here", "Its seal holds, but this version of Saturday has no page for it.", newLink)
}

func notFound() page {
	return messagePage(http.StatusNotFound, "There is no record of this", "The link’s seal holds, but what it points at is not stored here.", newLink)
}

func crossOrigin() page {
	return messagePage(http.StatusForbidden, "That form came from another site", "Nothing was done. Open the link yourself, and confirm on Saturday’s own page.")
}

func wrongMethod() page {
	return messagePage(http.StatusMethodNotAllowed, "This page does not take that", "Nothing was done. Open the link in a browser.")
}

func badForm() page {
	return messagePage(http.StatusBadRequest, "The form could not be read", "It was incomplete or far too long, and nothing was done. Go back and try again.")
}

func serverError() page {
	return messagePage(http.StatusInternalServerError, "Something went wrong",
		"The cause is in Saturday’s log. It is safe to try again: an answer never counts twice.")
}

// formError is why a form is shown again. It is an error whose words are meant for the visitor.
type formError struct {
	status int
	Text   string
	// Field names the input at fault, if one is.
	Field string
}

func (o *formError) Error() string { return o.Text }

// switchedOff words a kill switch's refusal, or returns nil if err is none.
func switchedOff(err error) *formError {
	off, ok := errors.AsType[*switches.OffError](err)
	switch {
	case !ok:
		return nil
	case off.Err != nil:
		return &formError{status: http.StatusServiceUnavailable, Text: fmt.Sprintf("The %s switch cannot be read, so it counts as off. Try again shortly.", off.Name)}
	case off.Name == switches.All:
		return &formError{status: http.StatusConflict, Text: "Saturday is paused. Resume it from an email’s pause link, from the dashboard, or with `saturday resume`."}
	default:
		return &formError{status: http.StatusConflict, Text: fmt.Sprintf("The %s switch is off. Turn it on from the dashboard, or with `saturday resume %[1]s`.", off.Name)}
	}
}
