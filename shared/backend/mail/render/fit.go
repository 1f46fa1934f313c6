package render

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	htmltemplate "html/template"
	"mime/quotedprintable"
	"strings"
	"sync"
	texttemplate "text/template"
	"time"

	"github.com/saturday/saturday/shared/backend/mail"
)

// maxBytes bounds both bodies as they are sent. With the headers that is under 80 KB, well short of where Gmail clips.
const maxBytes = 76_000

// maxCards is more than could ever fit, and bounds the search.
const maxCards = 20

//go:embed email.html
var htmlSource string

//go:embed email.txt
var textSource string

var (
	htmlBody = sync.OnceValue(func() *htmltemplate.Template {
		// The template's indents would only make the email larger.
		lines := strings.Split(htmlSource, "\n")
		for i, line := range lines {
			lines[i] = strings.TrimSpace(line)
		}
		return htmltemplate.Must(htmltemplate.New("html").Parse(strings.Join(lines, "\n")))
	})
	textBody = sync.OnceValue(func() *texttemplate.Template {
		return texttemplate.Must(texttemplate.New("text").Parse(strings.ReplaceAll(textSource, "\r\n", "\n")))
	})
)

// sizeLimits says how much of everything an email may show. The confirmation page shows the rest.
type sizeLimits struct {
	cards    int
	runes    int // of one text
	snippets int // of one part of a finding
	lines    int // of one block of code
	items    int // of one list
	// quoteLines is for a finding's first quote. Any of its lines may be the faulty one, so it is cut last.
	quoteLines int
}

// shrinkingLimits lists ever smaller emails. Detail is cut first, and only then findings, the least severe first.
func shrinkingLimits(cards int) []sizeLimits {
	const whole = 60
	cards = min(cards, maxCards)
	all := []sizeLimits{{cards, 1200, 4, 8, 10, whole}, {cards, 600, 2, 5, 5, whole}, {cards, 400, 1, 3, 3, whole}}
	for n := cards; n > 0; n -= max(1, n/8) {
		all = append(all, sizeLimits{n, 300, 1, 3, 1, whole})
	}
	return append(all, sizeLimits{min(cards, 1), 90, 1, 1, 1, 1}, sizeLimits{0, 90, 1, 1, 1, 1})
}

// fit writes the fullest email that is small enough.
func fit(subject string, at time.Time, cards int, compose func(sizeLimits) page) (mail.Message, error) {
	for _, limit := range shrinkingLimits(cards) {
		p := compose(limit)
		var html, text strings.Builder
		if err := errors.Join(htmlBody().Execute(&html, p), textBody().Execute(&text, p)); err != nil {
			return mail.Message{}, fmt.Errorf("writing the email: %w", err)
		}
		if sentSize(html.String()+text.String()) <= maxBytes {
			return mail.Message{Subject: dated(subject, at), HTML: html.String(), Text: text.String(), Date: at}, nil
		}
	}
	return mail.Message{}, errors.New("the email's links alone are too long to send; check the address of the pages, SATURDAY_URL")
}

// sentSize is the size in quoted-printable, which triples every byte beyond ASCII.
func sentSize(body string) int {
	var sent bytes.Buffer
	w := quotedprintable.NewWriter(&sent)
	_, _ = w.Write([]byte(body)) // a buffer takes everything
	_ = w.Close()
	return sent.Len()
}
