package learn

import (
	"context"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/backend/mail"
	"github.com/saturday/saturday/shared/backend/mail/render"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/notify"
	"github.com/saturday/saturday/shared/safety/signing"
)

// Notifier emails the owner when a proposal changes state. It skips a state that the proposal has already left, and
// delays an offer until the evolve switch is on.
func Notifier(post notify.Mailer) flow.EffectHandler {
	return flow.EffectHandler{Layer: switches.Email, Limit: 20 * time.Second, Do: func(ctx context.Context, e *record.Effect) (flow.Result, error) {
		id, state, _ := strings.Cut(e.Subject, "/")
		p, err := record.Get[record.Proposal](ctx, post.DB, id)
		if err != nil || string(p.State) != state {
			return nil, err
		}
		if p.State == record.ProposalOffered && switches.Allow(ctx, post.Switches, switches.Evolve) != nil {
			return nil, &flow.RetryAt{At: post.Now().Add(time.Hour)}
		}
		return func(ctx context.Context, tx *record.Tx) error {
			return post.Queue(ctx, tx, "evolve-"+id+"-"+state, p.Repo, func(links render.Links) (mail.Message, error) {
				return render.Notice(note(p, links), links)
			})
		}, nil
	}}
}

func note(p *record.Proposal, links render.Links) render.Note {
	n := render.Note{
		Subject: Heading(p.State) + ": " + p.Title, Heading: Heading(p.State), At: p.Since,
		Paragraphs: append([]string{"This is about “" + p.Title + "” in " + p.Repo + "."}, Detail(p)...),
		Buttons:    []render.Button{{Label: "See the proposal", URL: links(p.ID, signing.Evolve)}},
	}
	if p.State == record.ProposalOffered {
		n.Buttons[0].Label = "Say Yes or No"
	}
	if p.Change.URL != "" {
		n.Buttons = append(n.Buttons, render.Button{Label: "Open on GitHub", URL: p.Change.URL})
	}
	return n
}
