// Package mail is the contract for sending email. The adapters are mail/outbox and mail/resend;
// mail/mailtest has a stand-in for Resend and the suite that both pass.
package mail

import (
	"context"
	"fmt"
	netmail "net/mail"
	"strings"
	"time"
	"unicode"
)

// Resend's limits, which every sender applies.
const (
	maxRecipients = 50
	maxKey        = 256
)

// Message is an email with an HTML body, a text body or both.
type Message struct {
	From    string    `json:"from"`
	To      []string  `json:"to"`
	Subject string    `json:"subject"`
	HTML    string    `json:"html"`
	Text    string    `json:"text"`
	Date    time.Time `json:"date"`
}

// Sender sends email, and is safe for concurrent use.
type Sender interface {
	// Send hands over a message once for each key. A repeat returns the first id and sends nothing;
	// a different message under a used key is refused. Resend forgets a key after 24 hours, so
	// callers keep their own record too. Every error is an *Error.
	Send(ctx context.Context, key string, message Message) (id string, err error)
}

// Error is a failed send. Unless it is Final, try again with the same key and the same message.
type Error struct {
	// Message says what happened and, where there is one, the remedy.
	Message string
	// Final means that repeating cannot help until the owner changes something.
	Final bool
	// RetryAfter is how long the service asked for, or 0.
	RetryAfter time.Duration
	// Unknown means that an email under this key may have been accepted.
	Unknown bool
}

func (e *Error) Error() string { return e.Message }

// Check refuses, with a final *Error, what no sender can take.
func Check(key string, m Message) error {
	unprintable := func(r rune) bool { return r < ' ' || r > '~' }
	switch {
	case key == "" || len(key) > maxKey || key != strings.TrimSpace(key) || strings.ContainsFunc(key, unprintable):
		return refuse("an email's key must be 1 to %d printable ASCII characters, not %.60q", maxKey, key)
	case len(m.To) == 0 || len(m.To) > maxRecipients:
		return refuse("an email needs 1 to %d recipients, not %d; check the mail settings", maxRecipients, len(m.To))
	case strings.TrimSpace(m.Subject) == "" || strings.ContainsFunc(m.Subject, unicode.IsControl):
		return refuse("an email's subject must be one line of text, not %.60q", m.Subject)
	case m.HTML == "" && m.Text == "":
		return refuse("the email has no body")
	}
	for _, address := range append([]string{m.From}, m.To...) {
		if _, err := netmail.ParseAddress(address); err != nil || strings.ContainsFunc(address, unicode.IsControl) {
			return refuse("%q is not an email address; write it like you@example.com or Name <you@example.com>", address)
		}
	}
	return nil
}

func refuse(format string, args ...any) error {
	return &Error{Message: fmt.Sprintf(format, args...), Final: true}
}
