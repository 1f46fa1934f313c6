package web

import (
	"context"
	"net/http"
	"time"

	"github.com/saturday/saturday/shared/backend/mail"
	"github.com/saturday/saturday/shared/backend/mail/render"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/safety/signing"
)

type expiry struct {
	At     time.Time
	Action string
}

// renew serves an expired link. It shows nothing of its subject, and can only have a fresh one mailed to the owner.
func renew(ctx context.Context, v *visit) (page, error) {
	if v.field("do") != "renew" {
		return show("This link has expired", "expired.html", expiry{v.link.Expires, v.self("")}).withStatus(http.StatusGone), nil
	}
	key, write, err := v.freshEmail(ctx)
	if err != nil {
		return page{}, err
	}
	var caused []*record.Effect
	err = v.Env.DB.Update(ctx, func(tx *record.Tx) error {
		err := v.Mailer.Queue(ctx, tx, key, v.link.Repo, write)
		caused = tx.Effects()
		return err
	})
	if err != nil {
		return page{}, err
	}
	if switches.Allow(ctx, v.Env.Switches, switches.Email) != nil {
		return messagePage(http.StatusOK, "The fresh link cannot be sent yet", //nolint:nilerr // the page is the answer
			"Saturday is paused or its email is off, so the link will be sent once you turn it back on.",
			"Run `saturday resume`, or `saturday link` for the dashboard."), nil
	}
	v.Decider.Effects.Attempt(ctx, caused...)
	sent, err := record.Get[record.Mail](ctx, v.Env.DB, key)
	if err != nil {
		return page{}, err
	}
	return renewed(sent, len(caused) > 0), nil
}

// renewed says what became of the email with a fresh link. It is new unless an earlier request today queued it.
func renewed(email *record.Mail, isNew bool) page {
	const otherwise = "`saturday link` prints a link to the dashboard at any time."
	switch {
	case email.Abandoned != "":
		return messagePage(http.StatusBadGateway, "The fresh link could not be sent", "Saturday has given up on today’s email.", otherwise)
	case email.Accepted.IsZero():
		return messagePage(http.StatusBadGateway, "The fresh link has not been sent yet", "The mail service has not taken it. Saturday keeps trying.", otherwise)
	case email.Undelivered():
		return messagePage(http.StatusOK, "The fresh link is in the outbox", "No mail service is set up, so the email was saved on the computer that runs Saturday.", otherwise)
	case !isNew:
		return messagePage(http.StatusOK, "A fresh link was already sent today", "It went out on "+moment(email.Accepted)+", and Saturday sends only one a day.", otherwise)
	}
	return messagePage(http.StatusOK, "A fresh link is on its way", "It goes to the address that gets the briefings.", otherwise)
}

// freshEmail returns the email that replaces the link, and its key, which is the same all day.
func (v *visit) freshEmail(ctx context.Context) (key string, write func(render.Links) (mail.Message, error), err error) {
	link := v.link
	if link.Action == signing.Dashboard {
		link.Subject = "" // an emailed link never opens all repositories
	}
	keyFor := func(action signing.Action) string {
		return "fresh-" + record.NewID(link.Repo, link.Subject, string(action), day(v.now))
	}
	if link.Action == signing.Yes || link.Action == signing.No || link.Action == signing.Other {
		f, repo, err := v.finding(ctx)
		if err != nil {
			return "", nil, err
		}
		if f.State == finding.Waiting {
			return keyFor(""), func(links render.Links) (mail.Message, error) { return render.Finding(f.Finding, repo, v.now, links) }, nil
		}
	}
	return keyFor(link.Action), func(links render.Links) (mail.Message, error) {
		return render.Notice(render.Note{
			Subject: "A fresh link to Saturday", Heading: "Here is a fresh link", At: v.now,
			Paragraphs: []string{"Someone opened an expired link and asked for a new one. If that was not you, you can ignore this email."},
			Buttons:    []render.Button{{Label: "Open the page", URL: links(link.Subject, link.Action)}},
		}, links)
	}, nil
}
