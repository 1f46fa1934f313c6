// Package wire picks the adapters for the command line, and puts the flow together from them.
package wire

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/saturday/saturday/shared/backend/blob/dir"
	"github.com/saturday/saturday/shared/backend/store/sqlite"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/backend/vault/local"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/decision"
	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/safety/redact/gitleaks"
)

// System is what the process is given from outside.
type System struct {
	Getenv func(string) string
	Now    func() time.Time
	HTTP   *http.Client
}

// Home is one place where Saturday keeps its records, with the owner's settings for it.
type Home struct {
	Target Target
	// Stack is set for a deployed stack. It runs its own work, so its home has no Dir and no Code.
	Stack *Stack
	// Dir is $SATURDAY_HOME.
	Dir      string
	Settings settings.Settings
	Env      flow.Env
	Vault    vault.Vault
	Code     flow.Code
	Mask     redact.Masker

	system  System
	tracker decision.Tracker
	close   func() error
}

// Mask returns the masker of secrets. It loads its rules on first use.
func Mask() redact.Masker { return gitleaks.New() }

// Local opens the laptop's home, and creates it if need be.
func Local(ctx context.Context, system System) (*Home, error) {
	root, err := settings.Home(system.Getenv)
	if err != nil {
		return nil, err
	}
	owner, err := settings.Load(root, system.Getenv)
	if err != nil {
		return nil, err
	}
	h, err := LocalRecords(ctx, system)
	if err != nil {
		return nil, err
	}
	h.Settings = owner
	if err := h.connectGitHub(ctx); err != nil {
		return nil, errors.Join(err, h.Close())
	}
	return h, nil
}

// LocalRecords opens the laptop's home without its settings, so it serves only to read records and set switches.
func LocalRecords(ctx context.Context, system System) (*Home, error) {
	root, err := settings.Home(system.Getenv)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(root, 0o700); err != nil {
		return nil, fmt.Errorf("creating Saturday's home: %w; set SATURDAY_HOME to a folder that you can write to", err)
	}
	backend, err := sqlite.Open(ctx, filepath.Join(root, "saturday.db"))
	if err != nil {
		return nil, err
	}
	return &Home{
		Target: LocalTarget(root), Dir: root,
		Env:   flow.Env{DB: record.Open(backend), Blobs: dir.New(root), Switches: switches.Stored(backend), Now: system.Now},
		Vault: local.New(filepath.Join(root, "secrets"), system.Getenv),
		Code:  checkouts{}, Mask: Mask(), system: system, close: backend.Close,
	}, nil
}

// Close releases the home's database.
func (h *Home) Close() error { return h.close() }
