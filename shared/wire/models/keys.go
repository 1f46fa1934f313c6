package models

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/safety/privatefile"
)

// Machine is the owner's own machine. There a flag or a variable can name any model, so a key that is stored in a file
// is tied to one recipient. On a stack, setup refuses a change that would move a key.
type Machine struct {
	Home   string
	Getenv func(string) string
	// ReadOnly leaves a key that has not been used yet untied.
	ReadOnly bool
}

// key returns the key for a provider, or "" if it has none and needs none.
func (n Named) key(ctx context.Context, provider model.Provider) (string, error) {
	asking, own := n.Settings.Recipient(provider.Name), vault.ModelKeyOf(provider.Name)
	usual := ""
	if n.Machine != nil && provider.KeyVariable != "" {
		usual = vault.Trim(n.Machine.Getenv(provider.KeyVariable))
	}
	names := []vault.Name{own, vault.ModelKey}
	if usual != "" && len(n.Settings.Providers(model.Provider.TakesKey)) > 1 {
		names = names[:1] // the owner may have meant the general key for the other provider
	}
	withheld := ""
	for _, name := range names {
		key, err := vault.Optional(ctx, n.Vault, name)
		if err != nil {
			return "", err
		} else if key == "" {
			continue
		}
		recipient, note, err := n.recipientOf(name, key, asking)
		if err != nil || recipient == asking {
			return key, err
		}
		withheld = cmp.Or(withheld, note)
	}
	if usual == "" && provider.Auth == model.RequiredKey {
		return "", n.noKey(provider, withheld)
	}
	return usual, nil
}

func (n Named) noKey(provider model.Provider, withheld string) error {
	variable := vault.ModelKeyOf(provider.Name).Variable()
	if n.general().Provider == provider.Name {
		variable = vault.ModelKey.Variable()
	}
	return mistake("%s/ needs a key: set %s or %s%s", provider.Name, variable, provider.KeyVariable, withheld)
}

func (n Named) general() settings.Recipient {
	return cmp.Or(n.settledGeneral, n.Settings.GeneralKeyRecipient())
}

// recipientOf says whom a key is for. The note explains that to an owner who expected it to go elsewhere.
func (n Named) recipientOf(name vault.Name, key string, asking settings.Recipient) (to settings.Recipient, note string, err error) {
	if to = asking; name == vault.ModelKey {
		to = n.general()
	}
	if m := n.Machine; m != nil && vault.Trim(m.Getenv(name.Variable())) == "" {
		if to, err = m.tie(name, key, to); to.Provider != "" {
			return to, fmt.Sprintf("; the stored %s is for %s, and goes nowhere else unless you remove %s", name, to, m.record(name)), err
		}
	}
	if to.Provider == "" {
		return to, "; with two vendors, each needs a key of its own", err
	}
	return to, "", err
}

// tie is a record of whom a stored key is for. A new key has another digest, and is tied afresh.
type tie struct {
	Digest string `json:"sha256"`
	settings.Recipient
}

func (m Machine) record(name vault.Name) string {
	return filepath.Join(m.Home, "key-recipients", string(name)+".json")
}

// tie returns the recipient of a stored key. On first use that is the one that the settings file names, or else current.
func (m Machine) tie(name vault.Name, key string, current settings.Recipient) (settings.Recipient, error) {
	path, digest := m.record(name), fmt.Sprintf("%x", sha256.Sum256([]byte(key)))
	var recorded tie
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &recorded)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return settings.Recipient{}, mistake("cannot read %s, which says whom the stored %s is for: %v; remove the file", path, name, err)
	}
	if recorded.Digest == digest {
		return recorded.Recipient, nil
	}
	filed, err := settings.Load(m.Home, func(string) string { return "" })
	if err != nil {
		filed = settings.Settings{} // the file is valid only with the variables, so it names nobody by itself
	}
	named := filed.Recipient(current.Provider)
	if name == vault.ModelKey {
		named = filed.GeneralKeyRecipient()
	}
	if named.Provider == "" || named.Provider == current.Provider && named.Address == "" {
		named = current
	}
	if named.Provider == "" || m.ReadOnly {
		return named, nil
	}
	if data, err = json.Marshal(tie{digest, named}); err != nil {
		return named, err
	}
	return named, privatefile.Replace(filepath.Dir(path), filepath.Base(path), data)
}
