package setup

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/app/doctor"
	"github.com/saturday/saturday/shared/backend/mail/render"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/config/stack"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/safety/signing"
)

func (w *wizard) createSwitches(ctx context.Context) error {
	created, err := w.Switches.Create(ctx)
	if err == nil && len(created) > 0 {
		w.did("Created %d switches. Merging, auto-ship and evolution start off.", len(created))
	}
	return err
}

func (w *wizard) checkModels(ctx context.Context) error {
	if err := w.Services.CheckModels(ctx, w.owner); err != nil {
		w.missing("%v", err)
	} else if w.owner.For(settings.Research).Model == "" {
		w.warn("No model is named, so runs only check the docs against the code. To name one, give --model.")
	}
	if model.ProviderOf(w.owner.Model).Auth == model.AWSCredentials && w.owner.Model != w.before.Model {
		w.warn("A bedrock/ model needs the stack's Bedrock parameter to be yes. To set it, run make deploy GUIDED=1.")
	}
	return nil
}

// importRejections copies the laptop's Nos on watched repositories. A finding that the stack already has is
// left unchanged, so a No that was undone stays undone.
func (w *wizard) importRejections(ctx context.Context) error {
	if w.Laptop == nil {
		return nil
	}
	rejected, err := w.Laptop.Findings(ctx, "", finding.Declined)
	if err != nil {
		return err
	}
	imported := 0
	for _, f := range rejected {
		if !slices.ContainsFunc(w.owner.Repos, func(r settings.Repo) bool { return w.Services.RepoID(w.owner, r.Name) == f.Repo }) {
			continue
		}
		var known *record.Finding
		err := w.DB.Update(ctx, func(tx *record.Tx) (err error) {
			if known, err = record.Find[record.Finding](ctx, w.DB, f.ID); known == nil && err == nil {
				f.Meta = record.Meta{}
				tx.Put(f)
			}
			return err
		})
		if err != nil {
			return err
		}
		if known == nil {
			imported++
		}
	}
	if imported > 0 {
		w.did("Findings that you said No to on this machine, now copied to the stack: %d.", imported)
	}
	return nil
}

func (w *wizard) checkBudget(ctx context.Context) error {
	slots, err := stack.ParseSchedule(w.Outputs.Schedule, w.Outputs.TimeZone)
	if err != nil {
		w.missing("a schedule that works: %v. Deploy again.", err)
		return nil
	}
	known, err := record.List[record.Repo](ctx, w.DB, "")
	if err != nil {
		return err
	}
	for _, r := range doctor.Budget(w.owner, known, slots, w.Now()) {
		if r.Status != doctor.OK {
			w.warn("%s; %s.", r.Detail, r.Remedy)
		}
	}
	return nil
}

// testEmail is sent the same way as a briefing. Its link also tests the pages and the link key.
func (w *wizard) testEmail(ctx context.Context) error {
	if w.NoTestEmail {
		return nil
	}
	key, err := vault.Optional(ctx, w.Vault, vault.ResendKey)
	if key == "" || len(w.owner.Mail.To) == 0 {
		return err
	}
	if err := switches.Allow(ctx, w.Switches, switches.Email); err != nil {
		w.warn("No test email was sent, and nothing was resumed: %v.", err)
		return nil
	}
	keys, err := vault.SigningKeys(ctx, w.Vault, vault.LinkKeys)
	if err != nil {
		return err
	}
	linker := signing.Linker{Base: w.Outputs.Pages(w.owner.URL), Keys: keys, Life: w.owner.LinkLife}
	links := func(subject string, action signing.Action) string { return linker.URL(w.Now(), "", subject, action) }
	message, err := render.Notice(render.Note{
		Subject: "Saturday can reach you", Heading: "This is a test", At: w.Now(),
		Paragraphs: []string{fmt.Sprintf("Briefings from the stack %s will be sent to this address. If a run finds nothing, no email is sent.", w.Stack)},
		Buttons:    []render.Button{{Label: "Open the dashboard", URL: links("", signing.Dashboard)}},
	}, links)
	if err != nil {
		return err
	}
	message.From, message.To = w.owner.Mail.Sender(), w.owner.Mail.To
	if _, err := w.Services.Resend(w.owner, key).Send(ctx, "setup-"+rand.Text(), message); err != nil {
		w.missing("a test email that goes through: %v", err)
		return ctx.Err()
	}
	w.did("Resend accepted a test email to %s.", strings.Join(message.To, ", "))
	return nil
}
