package setup

import (
	"context"
	"slices"

	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/llm/model"
)

// modelKeys runs before the settings are stored, so that a key is never sent to another provider or address than the
// one it was given for. Nothing is stored unless every key may stay or has its replacement.
func (w *wizard) modelKeys(ctx context.Context) error {
	fresh := map[vault.Name]string{}
	general, providers := w.owner.GeneralKeyRecipient(), w.owner.Providers(model.Provider.TakesKey)
	for _, provider := range providers {
		if err := w.ownKey(ctx, provider, provider == general.Provider, fresh); err != nil {
			return err
		}
	}
	if general.Provider != "" || slices.Contains(w.Replace, vault.ModelKey) {
		if err := w.generalKey(ctx, general, fresh); err != nil {
			return err
		}
	}
	for _, name := range vault.Names() {
		if fresh[name] == "" {
			continue
		}
		if err := w.store(ctx, name, fresh[name]); err != nil {
			return err
		}
	}
	return nil
}

// ownKey finds the key that is stored under one provider's name. It is asked for only if the provider must have it.
func (w *wizard) ownKey(ctx context.Context, provider string, hasGeneral bool, fresh map[vault.Name]string) error {
	name, now := vault.ModelKeyOf(provider), w.owner.Recipient(provider)
	stored, err := vault.Optional(ctx, w.Vault, name)
	if err != nil {
		return err
	}
	needed := !hasGeneral && model.ProviderOf(provider).Auth == model.RequiredKey
	switch replace := slices.Contains(w.Replace, name); {
	case replace, stored == "" && w.variable(name) != "":
		fresh[name], err = w.obtainKey(ctx, name, provider)
	case stored == "" && needed && w.before.GeneralKeyRecipient() == now: // a second vendor has joined this one
		if fresh[name], err = vault.Optional(ctx, w.Vault, vault.ModelKey); fresh[name] == "" && err == nil {
			fresh[name], err = w.obtainKey(ctx, name, provider)
		}
	case stored == "" && needed:
		fresh[name], err = w.obtainKey(ctx, name, provider)
	}
	used := slices.Contains(w.before.Providers(model.Provider.TakesKey), provider)
	if moved := w.stored != "" && (!used || w.before.Recipient(provider) != now); err == nil && moved && stored != "" && fresh[name] == "" {
		return keyWouldMove(name)
	}
	return err
}

func (w *wizard) generalKey(ctx context.Context, now settings.Recipient, fresh map[vault.Name]string) error {
	stored, err := vault.Optional(ctx, w.Vault, vault.ModelKey)
	if err != nil {
		return err
	}
	replace := slices.Contains(w.Replace, vault.ModelKey)
	if now.Provider != "" {
		name := vault.ModelKeyOf(now.Provider)
		own, err := vault.Optional(ctx, w.Vault, name)
		switch {
		case err != nil:
			return err
		case own == "" && fresh[name] == "":
		case replace:
			return usagef("%s/ has a key of its own, which is used instead of model-key; give --replace %s", now.Provider, name)
		default:
			return nil
		}
	}
	if stored == "" || replace {
		if fresh[vault.ModelKey], err = w.obtainKey(ctx, vault.ModelKey, now.Provider); err != nil {
			return err
		}
	}
	if moved := w.stored != "" && w.before.GeneralKeyRecipient() != now; moved && stored != "" && fresh[vault.ModelKey] == "" {
		return keyWouldMove(vault.ModelKey)
	}
	return nil // checkModels reports a missing key
}

// obtainKey is obtain, with the vendor's usual variable as a second place to look.
func (w *wizard) obtainKey(ctx context.Context, name vault.Name, provider string) (string, error) {
	usual := model.ProviderOf(provider).KeyVariable
	if usual != "" && w.variable(name) == "" && !slices.Contains(w.Replace, name) {
		if key := vault.Trim(w.Getenv(usual)); key != "" {
			w.Say("Taking " + string(name) + " from " + usual + ".")
			return key, nil
		}
	}
	if name == vault.ModelKey {
		return w.obtain(ctx, name, "The model's API key")
	}
	return w.obtain(ctx, name, "The API key for "+provider+"/")
}

func keyWouldMove(name vault.Name) error {
	return usagef("the stored model key would go to another provider or address, so nothing was changed; "+
		"add --replace %s, and give the key again (any word, for a server that needs none)", name)
}
