package wire

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/saturday/saturday/shared/backend/mail"
	"github.com/saturday/saturday/shared/backend/mail/outbox"
	"github.com/saturday/saturday/shared/backend/mail/resend"
	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/flow/notify"
)

// Mailer sends through Resend if there is a key for it, and otherwise into the outbox.
func (h *LocalHome) Mailer() notify.Mailer {
	mailer := notify.Mailer{Env: h.Env, Linker: h.Linker, Sender: h.sender, From: h.Settings.Mail.Sender(), To: h.Settings.Mail.To}
	mailer.Outbox = func(ctx context.Context) bool {
		_, err := h.Vault.Get(ctx, vault.ResendKey)
		return err != nil
	}
	if len(mailer.To) == 0 {
		mailer.To = []string{"owner@localhost"}
	}
	return mailer
}

func (h *LocalHome) sender(ctx context.Context) (mail.Sender, error) {
	key, err := h.Vault.Get(ctx, vault.ResendKey)
	switch {
	case errors.Is(err, vault.ErrNotSet):
		return outbox.New(filepath.Join(h.Dir, "outbox")), nil
	case err != nil:
		return nil, err
	case len(h.Settings.Mail.To) == 0:
		return nil, errors.New("there is a Resend key but no recipient; set SATURDAY_MAIL_TO, or mail.to in settings.yaml")
	}
	return resend.New(h.system.HTTP, h.Settings.Mail.ResendURL, key), nil
}
