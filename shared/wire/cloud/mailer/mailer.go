// Package mailer wires a function's mail: links to the stack's pages, and Resend.
package mailer

import (
	"context"
	"errors"
	"sync"

	"github.com/saturday/saturday/shared/backend/mail"
	"github.com/saturday/saturday/shared/backend/mail/resend"
	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/config/stack"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/notify"
	"github.com/saturday/saturday/shared/safety/signing"
	"github.com/saturday/saturday/shared/wire/cloud"
)

// New returns the stack's mailer. It reads no secret until one is needed.
func New(f *cloud.Function, env flow.Env, owner settings.Settings) notify.Mailer {
	a := &adapters{Function: f, owner: owner}
	return notify.Mailer{Env: env, Linker: a.linker, Sender: a.sender, From: owner.Mail.Sender(), To: owner.Mail.To}
}

type adapters struct {
	*cloud.Function
	owner settings.Settings

	mu      sync.Mutex
	outputs stack.Outputs
}

func (a *adapters) sender(ctx context.Context) (mail.Sender, error) {
	if len(a.owner.Mail.To) == 0 {
		return nil, errors.New("the settings name no recipient; run saturday setup")
	}
	key, err := a.Vault.Get(ctx, vault.ResendKey)
	return resend.New(a.HTTP, a.owner.Mail.ResendURL, key), err
}

func (a *adapters) linker(ctx context.Context) (_ signing.Linker, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.outputs.URL == "" {
		if a.outputs, err = a.Params.Outputs(ctx); err != nil {
			return signing.Linker{}, err
		}
	}
	keys, err := vault.SigningKeys(ctx, a.Vault, vault.LinkKeys)
	return signing.Linker{Base: a.outputs.Pages(a.owner.URL), Keys: keys, Life: a.owner.LinkLife}, err
}
