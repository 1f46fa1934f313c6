// Package notify tells the owner what happened: it queues and sends emails, and commits each run's brief to GitHub.
package notify

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/backend/mail"
	"github.com/saturday/saturday/shared/backend/mail/render"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/safety/signing"
)

const (
	// keyLife is how long a mail service surely remembers an idempotency key. Resend's is 24 hours.
	keyLife = 23 * time.Hour
	// mailLife is when an email that could not be sent is too old to be worth it.
	mailLife = 14 * 24 * time.Hour
	// unconfirmedSuffix marks the notice about an email that may or may not have been sent.
	unconfirmedSuffix = "-doubt"
)

// Mailer renders an email once, stores it, and sends it once.
type Mailer struct {
	flow.Env
	// Linker is needed to queue an email, and Sender, From and To to send one.
	Linker func(context.Context) (signing.Linker, error)
	Sender func(context.Context) (mail.Sender, error)
	// Outbox, if set, reports that emails are only written to files, since no mail service is set up.
	Outbox func(context.Context) bool
	From   string
	To     []string
}

// Delivers reports whether an email would go to a mail service.
func (p Mailer) Delivers(ctx context.Context) bool { return p.Outbox == nil || !p.Outbox(ctx) }

// Queue adds an email to a transaction, unless there is one with that key already.
func (p Mailer) Queue(ctx context.Context, tx *record.Tx, key, repo string, render func(render.Links) (mail.Message, error)) error {
	if queued, err := record.Find[record.Mail](ctx, p.DB, key); queued != nil || err != nil {
		return err
	}
	linker, err := p.Linker(ctx)
	if err != nil {
		return err
	}
	message, err := render(func(subject string, action signing.Action) string { return linker.URL(p.Now(), repo, subject, action) })
	if err != nil {
		return err
	}
	stored, err := record.Add(ctx, p.Blobs, "mail/"+key, message)
	if err != nil {
		return err
	}
	tx.Put(&record.Mail{Key: key, Repo: repo, Subject: message.Subject, Message: stored}, record.NewEffect(record.SendMail, repo, key, p.Now()))
	return nil
}

// Handler sends queued emails.
func (p Mailer) Handler() flow.EffectHandler {
	return flow.EffectHandler{Layer: switches.Email, Limit: 20 * time.Second, Do: p.send}
}

func (p Mailer) send(ctx context.Context, e *record.Effect) (flow.Result, error) {
	switch {
	case p.Now().Sub(e.Created) > mailLife:
		return p.update(e, func(m *record.Mail) { m.Abandoned = "it could not be sent for two weeks: " + e.Error }), nil
	case !e.UnknownSince.IsZero() && p.Now().Sub(e.UnknownSince) > keyLife:
		return p.giveUpUnconfirmed(e), nil
	}
	sender, message, err := p.prepare(ctx, e.Subject)
	if err != nil {
		return nil, &flow.RetryAt{Cause: err, Undone: true}
	}
	receipt, err := sender.Send(ctx, e.Subject, *message)
	if failure, ok := errors.AsType[*mail.Error](err); ok {
		later := &flow.RetryAt{Cause: err, Undone: !failure.Unknown}
		if failure.RetryAfter > 0 {
			later.At = p.Now().Add(failure.RetryAfter)
		}
		return nil, later
	}
	return p.update(e, func(m *record.Mail) { m.Accepted, m.Receipt = p.Now(), receipt }), err
}

// prepare addresses an email only now, so that correcting the sender in the settings also fixes the queued emails.
func (p Mailer) prepare(ctx context.Context, key string) (mail.Sender, *mail.Message, error) {
	queued, err := record.Get[record.Mail](ctx, p.DB, key)
	if err != nil {
		return nil, nil, err
	}
	message, err := record.Load[mail.Message](ctx, p.Blobs, queued.Message)
	if err != nil {
		return nil, nil, err
	}
	message.From, message.To = p.From, p.To
	sender, err := p.Sender(ctx)
	return sender, message, err
}

func (p Mailer) update(e *record.Effect, change func(*record.Mail)) flow.Result {
	return func(ctx context.Context, tx *record.Tx) error {
		queued, err := record.Get[record.Mail](ctx, p.DB, e.Subject)
		if err == nil {
			change(queued)
			tx.Put(queued)
		}
		return err
	}
}

// giveUpUnconfirmed stops retrying an email that may have been sent, once the service would no longer detect
// a duplicate. It queues a short notice instead, so that the owner neither gets the email twice nor misses it.
func (p Mailer) giveUpUnconfirmed(e *record.Effect) flow.Result {
	return func(ctx context.Context, tx *record.Tx) error {
		queued, err := record.Get[record.Mail](ctx, p.DB, e.Subject)
		if err != nil {
			return err
		}
		queued.Abandoned = "it may have been sent, and trying again could have sent it twice"
		tx.Put(queued)
		if strings.HasSuffix(queued.Key, unconfirmedSuffix) {
			return nil
		}
		return p.Queue(ctx, tx, queued.Key+unconfirmedSuffix, e.Repo, func(links render.Links) (mail.Message, error) {
			return render.Notice(render.Note{
				Subject: "An email from Saturday may not have reached you", Heading: "One email may not have arrived", At: p.Now(),
				Paragraphs: []string{fmt.Sprintf("The mail service never confirmed that it sent “%s”. Everything in that email is on the dashboard.", queued.Subject)},
				Buttons:    []render.Button{{Label: "Open the dashboard", URL: links("", signing.Dashboard)}},
			}, links)
		})
	}
}
