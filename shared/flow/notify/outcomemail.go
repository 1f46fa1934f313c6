package notify

import (
	"cmp"
	"context"
	"time"

	"github.com/saturday/saturday/shared/backend/mail"
	"github.com/saturday/saturday/shared/backend/mail/render"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/safety/signing"
)

// Outcomes returns the handler that emails the owner what became of a Yes.
func (p Mailer) Outcomes() flow.EffectHandler {
	return flow.EffectHandler{Layer: switches.Email, Limit: 20 * time.Second, Do: func(_ context.Context, e *record.Effect) (flow.Result, error) {
		return func(ctx context.Context, tx *record.Tx) error {
			o, err := record.Find[record.Outcome](ctx, p.DB, e.Subject)
			if o == nil {
				return err
			}
			repo, err := p.DB.Repo(ctx, o.Repo)
			if err != nil {
				return err
			}
			tx.Delete(o)
			return p.Queue(ctx, tx, o.Key, o.Repo, func(links render.Links) (mail.Message, error) {
				return render.Notice(outcomeNote(o, cmp.Or(repo.Name, repo.ID), e.Created, links), links)
			})
		}, nil
	}}
}

func outcomeNote(o *record.Outcome, repo string, at time.Time, links render.Links) render.Note {
	note := render.Note{
		Subject: o.Heading + ": " + o.Title, Heading: o.Heading, At: at,
		Paragraphs: append([]string{"You said Yes to “" + o.Title + "” in " + repo + "."}, o.Paragraphs...),
	}
	if o.URL != "" {
		note.Buttons = append(note.Buttons, render.Button{Label: "Open on GitHub", URL: o.URL})
	}
	if o.Extend != "" {
		note.Buttons = append(note.Buttons, render.Button{Label: "Extend it or leave it", URL: links(o.Extend, signing.Extend)})
	}
	if o.Retry != "" {
		note.Buttons = append(note.Buttons, render.Button{Label: "Try again", URL: links(o.Retry, signing.Yes)}, render.Button{Label: "No", URL: links(o.Retry, signing.No)})
	}
	return note
}
