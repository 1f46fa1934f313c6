package mailtest

import (
	"errors"
	"testing"

	"github.com/saturday/saturday/shared/backend/mail"
	"github.com/saturday/saturday/shared/testenv"
)

// Sample is a valid message.
func Sample() mail.Message {
	return mail.Message{From: "Saturday <s@example.com>", To: []string{"you@example.com"}, Subject: "Café", Text: "é = 1", HTML: "<p>é</p>"}
}

// Conform checks an unused sender against the contract of mail.Sender. count says how many emails went out.
func Conform(t *testing.T, sender mail.Sender, count func() int) {
	ctx := t.Context()
	testenv.Race(t, 50, nil, func(int) error {
		_, err := sender.Send(ctx, "run/1", Sample())
		return err
	})
	first, _ := sender.Send(ctx, "run/1", Sample())
	if other, err := sender.Send(ctx, "run:1", Sample()); err != nil || first == "" || other == first {
		t.Errorf("two keys gave %q and %q, %v", first, other, err)
	}
	for key, spoil := range map[string]func(*mail.Message){
		"run/1":   func(m *mail.Message) { m.Text = "different" },
		"subject": func(m *mail.Message) { m.Subject += "\r\nBcc: x@example.com" },
		"to":      func(m *mail.Message) { m.To[0] += "\nBcc: x@example.com" },
		"from":    func(m *mail.Message) { m.From = "" },
		"":        func(*mail.Message) {},
	} {
		message := Sample()
		spoil(&message)
		_, err := sender.Send(ctx, key, message)
		if refused, ok := errors.AsType[*mail.Error](err); !ok || !refused.Final {
			t.Errorf("key %q: got %v, want a final error", key, err)
		}
	}
	if count() != 2 {
		t.Errorf("%d emails went out, want 2", count())
	}
}
