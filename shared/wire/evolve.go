package wire

import (
	"context"
	"errors"

	"github.com/saturday/saturday/shared/flow/evolving"
	"github.com/saturday/saturday/shared/git"
	"github.com/saturday/saturday/shared/record"
	"github.com/saturday/saturday/shared/seal"
	"github.com/saturday/saturday/shared/vault"
)

// Harvester gathers corrections and cases from this home's records.
func (h *Home) Harvester() evolving.Harvester {
	return evolving.Harvester{Desk: h.Desk, Mask: h.Mask, PeopleKey: h.peopleKey}
}

// Sorter labels corrections with the model that is named for evolution.
func (h *Home) Sorter() evolving.Sorter {
	return evolving.Sorter{Desk: h.Desk, Models: h.Models(), Caps: h.Settings.Caps}
}

// Library lists patterns.
func (h *Home) Library() evolving.Library {
	return evolving.Library{Desk: h.Desk, Settings: h.Settings.Evolution}
}

// peopleKey is made on first use, and never rotated: a new one would count everybody twice.
func (h *Home) peopleKey(ctx context.Context) (string, error) {
	key, err := h.Vault.Get(ctx, vault.PeopleKey)
	if errors.Is(err, vault.ErrNotSet) && h.Stack == nil {
		if err = h.Vault.Create(ctx, vault.PeopleKey, seal.NewKeys().Encode()); err == nil || errors.Is(err, vault.ErrExists) {
			return h.Vault.Get(ctx, vault.PeopleKey)
		}
	}
	return key, err
}

// Know records where a checkout is, so that one which was never scouted can have corrections.
func (h *Home) Know(ctx context.Context, checkout *git.Repo) error {
	return h.Desk.DB.Update(ctx, func(tx *record.Tx) error {
		repo, err := record.Find[record.Repo](ctx, h.Desk.DB, record.Tag(checkout.ID()))
		if repo == nil && err == nil {
			if h.Stack != nil {
				return errors.New(h.Name + " does not watch " + checkout.ID() + "; add it to its repositories, or use --local")
			}
			tx.Put(&record.Repo{ID: checkout.ID(), Name: checkout.Name(), Dir: checkout.Root(), Added: h.Desk.Now()})
		}
		return err
	})
}
