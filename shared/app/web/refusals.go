package web

import (
	"net/http"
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
		"Its signature is not valid, so nothing was done. Mail programs sometimes shorten a long link, or add to its end.",
		"Press the button in the email itself, or run `saturday link` for the dashboard.")
}

func unknownKey() page {
	return messagePage(http.StatusForbidden, "This link’s key is not in use here",
		"It was signed by another installation of Saturday, or with a key that has since been retired. Nothing was done.", newLink)
}

func unknownAction() page {
	return messagePage(http.StatusNotFound, "This link does nothing here", "The link is valid, but this version of Saturday has no page for it.", newLink)
}

func notFound() page {
	return messagePage(http.StatusNotFound, "There is no record of this", "The link is valid, but what it refers to is not stored here.", newLink)
}

func crossOrigin() page {
	return messagePage(http.StatusForbidden, "That form came from another site", "Nothing was done. Open the link yourself, and confirm on Saturday’s own page.")
}

func wrongMethod() page {
	return messagePage(http.StatusMethodNotAllowed, "This page does not accept that kind of request", "Nothing was done. Open the link in a browser.")
}

func badForm() page {
	return messagePage(http.StatusBadRequest, "The form could not be read", "It was incomplete or far too long, and nothing was done. Go back and try again.")
}

func serverError() page {
	return messagePage(http.StatusInternalServerError, "Something went wrong",
		"The cause is in Saturday’s log. It is safe to try again: your answer will not be recorded twice.")
}
