package wire

import (
	"context"
	"errors"

	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/safety/signing"
)

// Keys returns a set of signing keys, and makes it on first use.
func (h *Home) Keys(ctx context.Context, name vault.Name) (signing.Keys, error) {
	text, err := h.key(ctx, name)
	if err != nil {
		return signing.Keys{}, err
	}
	return signing.ParseKeys(text)
}

// peopleKey is never rotated: a new one would count everybody twice.
func (h *Home) peopleKey(ctx context.Context) (string, error) { return h.key(ctx, vault.PeopleKey) }

// key reads a secret that a laptop makes on first use. A stack's come from setup.
func (h *Home) key(ctx context.Context, name vault.Name) (string, error) {
	text, err := h.Vault.Get(ctx, name)
	if errors.Is(err, vault.ErrNotSet) && h.Stack == nil {
		if err = h.Vault.Create(ctx, name, signing.NewKeys().Encode()); err == nil || errors.Is(err, vault.ErrExists) {
			return h.Vault.Get(ctx, name)
		}
	}
	return text, err
}
