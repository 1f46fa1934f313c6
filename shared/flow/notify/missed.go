package notify

import (
	"context"
	"fmt"
	"time"

	"github.com/saturday/saturday/shared/backend/mail"
	"github.com/saturday/saturday/shared/backend/mail/render"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/safety/signing"
)

// AlertMissed queues one email for each scheduled repository whose run is overdue by more than grace.
// Silence would otherwise read as a clean week.
func (p Mailer) AlertMissed(ctx context.Context, grace time.Duration) error {
	return p.DB.Update(ctx, func(tx *record.Tx) error {
		repos, err := record.List[record.Repo](ctx, p.DB, "")
		for _, repo := range repos {
			last := repo.LastActive()
			if err != nil || repo.Late(p.Now()) <= grace {
				continue
			}
			err = p.Queue(ctx, tx, "missed-"+record.RunID(repo.ID, last), repo.ID, func(links render.Links) (mail.Message, error) {
				return render.Notice(render.Note{
					Subject: repo.Name + ": the weekly audit was missed", Heading: "The weekly audit was missed", At: p.Now(),
					Paragraphs: []string{
						fmt.Sprintf("Saturday did not audit %s for %d days after %s, so its silence does not mean that the code is clean.",
							repo.Name, p.Now().Sub(last)/(24*time.Hour), last.Format("2 January")),
						"If the machine was not switched off, install the schedule again with `saturday schedule` in the checkout.",
					},
					Buttons: []render.Button{{Label: "Open the dashboard", URL: links("", signing.Dashboard)}},
				}, links)
			})
		}
		return err
	})
}
