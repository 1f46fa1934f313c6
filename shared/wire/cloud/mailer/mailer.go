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

// New returns the stack's post. It reads no secret until one is needed.
func New(f *cloud.Function, desk flow.Env, owner settings.Settings) notify.Mailer {
	o := &office{Function: f, owner: owner}
	return notify.Mailer{Env: desk, Linker: o.linker, Sender: o.sender, From: owner.Mail.Sender(), To: owner.Mail.To}
}

type office struct {
	*cloud.Function
	owner settings.Settings

	mu      sync.Mutex
	outputs stack.Outputs
}

func (o *office) sender(ctx context.Context) (mail.Sender, error) {
	if len(o.owner.Mail.To) == 0 {
		return nil, errors.New("the settings name nobody to write to; run saturday setup")
	}
	key, err := o.Vault.Get(ctx, vault.ResendKey)
	return resend.New(o.HTTP, o.owner.Mail.ResendURL, key), err
}

func (o *office) linker(ctx context.Context) (signing.Linker, error) {
	base, err := o.base(ctx)
	if err != nil {
		return signing.Linker{}, err
	}
	text, err := o.Vault.Get(ctx, vault.LinkKeys)
	if err != nil {
		return signing.Linker{}, err
	}
	keys, err := signing.ParseKeys(text)
	return signing.Linker{Base: base, Keys: keys, Life: o.owner.LinkLife}, err
}

func (o *office) base(ctx context.Context) (_ string, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.outputs.URL == "" {
		o.outputs, err = o.Params.Outputs(ctx)
	}
	return o.outputs.Pages(o.owner.URL), err
}
