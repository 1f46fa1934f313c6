package setup

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/safety/signing"
)

// checkRequest rejects an impossible request before anything is stored.
func (w *wizard) checkRequest(context.Context) error {
	for _, name := range w.Rotate {
		if name != vault.LinkKeys && name != vault.SealKeys {
			return usagef("--rotate takes link-keys or seal-keys, not %q; for another secret use --replace", name)
		}
	}
	for _, name := range w.Replace {
		switch {
		case name == vault.LinkKeys || name == vault.SealKeys || name == vault.PeopleKey:
		case name != vault.GitHubToken && name.Check() == nil:
			otherwise := name == vault.GitHubApp && (w.CreateApp || w.App != "")
			if w.Terminal == nil && w.variable(name) == "" && !otherwise {
				return usagef("--replace %s needs the new value; set %s, or run this in a terminal", name, name.Variable())
			}
		default: // the name is not echoed, since the owner may have typed the secret itself
			return usagef("--replace takes the name of a secret: link-keys, seal-keys, people-key, passphrase, resend-key, model-key, model-key-PROVIDER, github-app or source-NAME")
		}
	}
	return nil
}

func (w *wizard) variable(name vault.Name) string { return vault.Trim(w.Getenv(name.Variable())) }

// wanted reports whether a secret is to get a value: it has none, or its replacement was asked for.
func (w *wizard) wanted(ctx context.Context, name vault.Name) (bool, error) {
	if slices.Contains(w.Replace, name) {
		return true, nil
	}
	value, err := vault.Optional(ctx, w.Vault, name)
	return value == "" && err == nil, err
}

// store overwrites only what it was asked to, even if another setup is running.
func (w *wizard) store(ctx context.Context, name vault.Name, value string) error {
	put, verb := w.Vault.Create, "Stored"
	if slices.Contains(w.Replace, name) {
		put, verb = w.Vault.Put, "Replaced"
	}
	if err := put(ctx, name, value); errors.Is(err, vault.ErrExists) {
		return nil
	} else if err != nil {
		return err
	}
	w.did("%s %s.", verb, name)
	return nil
}

// obtain returns a secret from its variable or else from the owner, or "" if neither has it.
func (w *wizard) obtain(ctx context.Context, name vault.Name, question string) (string, error) {
	if value := w.variable(name); value != "" {
		w.Say("Taking " + string(name) + " from " + name.Variable() + ".")
		return value, nil
	}
	if w.Terminal == nil {
		return "", nil
	}
	value, err := w.Terminal.AskSecret(ctx, question)
	return vault.Trim(value), err
}

func (w *wizard) generateKeys(ctx context.Context) error {
	for _, name := range []vault.Name{vault.LinkKeys, vault.SealKeys, vault.PeopleKey} {
		fresh := signing.NewKeys().Encode()
		if name == vault.PeopleKey {
			fresh = rand.Text() + rand.Text()
		}
		wanted, err := w.wanted(ctx, name)
		if wanted {
			err = w.store(ctx, name, fresh)
		} else if err == nil && slices.Contains(w.Rotate, name) {
			err = w.rotate(ctx, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *wizard) rotate(ctx context.Context, name vault.Name) error {
	keys, err := vault.SigningKeys(ctx, w.Vault, name)
	if err != nil {
		return err
	}
	if err := w.Vault.Put(ctx, name, keys.Rotate().Encode()); err != nil {
		return err
	}
	w.did("Rotated %s. Whatever the older keys signed stays valid; use --replace to revoke it.", name)
	return nil
}

// resendKey stores a key only if Resend accepts it.
func (w *wizard) resendKey(ctx context.Context) error {
	if wanted, err := w.wanted(ctx, vault.ResendKey); !wanted {
		return err
	}
	for {
		key, err := w.obtain(ctx, vault.ResendKey, "Resend API key, from https://resend.com/api-keys")
		if err != nil {
			return err
		}
		if key == "" {
			w.missing("a Resend key; set %s.", vault.ResendKey.Variable())
			return nil
		}
		if err = w.Services.Resend(w.owner, key).Check(ctx); err == nil {
			return w.store(ctx, vault.ResendKey, key)
		}
		if w.variable(vault.ResendKey) != "" {
			w.missing("a Resend key that works; the one in %s was not stored: %v", vault.ResendKey.Variable(), err)
			return ctx.Err()
		}
		w.Say(err.Error())
	}
}

func (w *wizard) passphrase(ctx context.Context) error {
	if wanted, err := w.wanted(ctx, vault.Passphrase); !wanted {
		return err
	}
	var hash string
	var err error
	switch words := w.variable(vault.Passphrase); {
	case strings.HasPrefix(words, "$argon2id$"): // already hashed, as the local vault also allows
		hash = words
	case words != "":
		if hash, err = signing.HashPassphrase(words); err != nil {
			w.missing("a passphrase; %s was not stored: %v.", vault.Passphrase.Variable(), err)
			return nil
		}
	case w.Terminal == nil:
		w.missing("the passphrase that Yes needs; set %s.", vault.Passphrase.Variable())
		return nil
	default:
		w.Say("Each device asks for a passphrase before its first Yes, so that a forwarded email cannot approve anything.")
		if hash, err = w.Terminal.AskPassphrase(ctx); err != nil {
			return err
		}
	}
	return w.store(ctx, vault.Passphrase, hash)
}

// sourceSecrets stores the credentials of the outside sources in the settings.
func (w *wizard) sourceSecrets(ctx context.Context) error {
	names := vault.ForSources(w.owner.SourceVariables())
	for _, name := range w.Replace {
		if _, ofSource := vault.ForSource(name.Variable()); ofSource && !slices.Contains(names, name) {
			w.warn("No source in the settings names %s, so it was not stored.", name.Variable())
		}
	}
	for _, name := range names {
		if err := w.sourceSecret(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

func (w *wizard) sourceSecret(ctx context.Context, name vault.Name) error {
	if wanted, err := w.wanted(ctx, name); !wanted {
		return err
	}
	value, err := w.obtain(ctx, name, "The secret that a source calls "+name.Variable())
	if err != nil {
		return err
	}
	if value == "" {
		w.missing("a source's secret; set %s.", name.Variable())
		return nil
	}
	return w.store(ctx, name, value)
}
