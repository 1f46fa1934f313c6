// Package local is the vault.Vault of a laptop: an environment variable if it is set, and otherwise
// a file that only the owner can read.
package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/safety/privatefile"
)

// Vault reads variables and keeps files.
type Vault struct {
	dir    string
	getenv func(string) string
}

// New returns the vault whose files are in dir, which the first write creates.
func New(dir string, getenv func(string) string) *Vault { return &Vault{dir: dir, getenv: getenv} }

// Get implements vault.Vault.
func (v *Vault) Get(ctx context.Context, name vault.Name) (string, error) {
	if err := cmp.Or(ctx.Err(), name.Check()); err != nil {
		return "", err
	}
	if value := v.variable(name); value != "" {
		return value, nil
	}
	path := filepath.Join(v.dir, string(name))
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%w: set %s, or put it in %s", vault.ErrNotSet, name.Variable(), path)
	}
	if err != nil {
		return "", err
	}
	value, err := vault.Prepare(name, string(data))
	if err != nil {
		return "", fmt.Errorf("%s: %w; save it as UTF-8 or remove the file", path, err)
	}
	return value, nil
}

// Create implements vault.Vault.
func (v *Vault) Create(ctx context.Context, name vault.Name, value string) error {
	if v.variable(name) != "" {
		return fmt.Errorf("%s: %w", name.Variable(), vault.ErrExists)
	}
	err := v.write(ctx, name, value, privatefile.Create)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s: %w", name, vault.ErrExists)
	}
	return err
}

// Put implements vault.Vault. It refuses a value that a variable would hide.
func (v *Vault) Put(ctx context.Context, name vault.Name, value string) error {
	if set := v.variable(name); set != "" && set != vault.Trim(value) {
		return fmt.Errorf("%s is set and would hide the new value; unset it first", name.Variable())
	}
	return v.write(ctx, name, value, privatefile.Replace)
}

func (v *Vault) variable(name vault.Name) string { return vault.Trim(v.getenv(name.Variable())) }

func (v *Vault) write(ctx context.Context, name vault.Name, value string, save func(dir, name string, data []byte) error) error {
	value, err := vault.Prepare(name, value)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	if err := save(v.dir, string(name), []byte(value+"\n")); err != nil {
		return fmt.Errorf("save the secret %s in %s: %w", name, v.dir, err)
	}
	return nil
}
