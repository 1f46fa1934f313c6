package wire

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/saturday/saturday/shared/backend/blob/dir"
	"github.com/saturday/saturday/shared/backend/store/sqlite"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/backend/vault/local"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/decision"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/safety/signing"
	"github.com/saturday/saturday/shared/wire/models"
)

// LocalHome is the home on this machine. Its scouts, builds and searches run in this process.
type LocalHome struct {
	*Home
	// Dir is $SATURDAY_HOME.
	Dir  string
	Code flow.Code

	store   *sqlite.Store
	worker  worker
	tracker decision.Tracker // nil unless the owner has given a GitHub token
	remote  fix.Remote       // likewise
}

// Local opens the home on this machine, creating it if necessary.
func Local(ctx context.Context, system System) (*LocalHome, error) {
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
	if token, err := vault.Optional(ctx, h.Vault, vault.GitHubToken); err != nil {
		return nil, errors.Join(err, h.Close())
	} else if token != "" {
		client := h.withToken(token)
		h.tracker, h.remote = client, client
	}
	return h, nil
}

// LocalRecords is Local without the settings. Use it only to read records and set switches.
func LocalRecords(ctx context.Context, system System) (*LocalHome, error) {
	root, err := settings.Home(system.Getenv)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(root, 0o700); err != nil {
		return nil, fmt.Errorf("creating Saturday's home: %w; set SATURDAY_HOME to a folder that you can write to", err)
	}
	database := filepath.Join(root, "saturday.db")
	if err := checkNotLost(root, database); err != nil {
		return nil, err
	}
	backend, err := sqlite.Open(ctx, database)
	if err != nil {
		return nil, err
	}
	home := &Home{
		Target: LocalTarget(root),
		Env:    flow.Env{DB: record.Open(backend), Blobs: dir.New(root), Switches: switches.Stored(backend), Now: system.Now},
		Vault:  keyCreatingVault{local.New(filepath.Join(root, "secrets"), system.Getenv)},
		Mask:   Mask(), system: system,
		machine: &models.Machine{Home: root, Getenv: system.Getenv},
	}
	h := &LocalHome{Home: home, Dir: root, Code: checkouts{}, store: backend}
	h.worker.home, h.Env.Workers = h, &h.worker
	return h, nil
}

// checkNotLost refuses a home that has been used and whose database is empty or missing. SQLite would take it for a
// new one, and every answer would be forgotten without a word.
func checkNotLost(root, database string) error {
	briefings := filepath.Join(root, "briefings")
	if written, _ := os.ReadDir(briefings); len(written) == 0 {
		return nil
	}
	problem := "is empty"
	if info, err := os.Stat(database); errors.Is(err, fs.ErrNotExist) {
		problem = "is missing"
	} else if err != nil || info.Size() > 0 {
		return err
	}
	return fmt.Errorf("%s %s, although this home has been used, so its findings and your answers are lost; "+
		"restore it from a backup, or move %s away to start afresh", database, problem, briefings)
}

// Close releases the home's database.
func (h *LocalHome) Close() error {
	h.worker.close()
	return h.store.Close()
}

// keyCreatingVault generates Saturday's own keys on first use, because this machine has no setup step.
type keyCreatingVault struct{ vault.Vault }

func (v keyCreatingVault) Get(ctx context.Context, name vault.Name) (string, error) {
	text, err := v.Vault.Get(ctx, name)
	if errors.Is(err, vault.ErrNotSet) && (name == vault.LinkKeys || name == vault.SealKeys || name == vault.PeopleKey) {
		if err = v.Create(ctx, name, signing.NewKeys().Encode()); err == nil || errors.Is(err, vault.ErrExists) {
			return v.Vault.Get(ctx, name)
		}
	}
	return text, err
}

// RegisterRepo records where a checkout is, so that one which was never scouted can have corrections.
func (h *LocalHome) RegisterRepo(ctx context.Context, checkout *git.Repo) error {
	return h.Env.DB.Update(ctx, func(tx *record.Tx) error {
		repo, err := record.Find[record.Repo](ctx, h.Env.DB, record.Tag(checkout.ID()))
		if repo == nil && err == nil {
			tx.Put(&record.Repo{ID: checkout.ID(), Name: checkout.Name(), Dir: checkout.Root(), Added: h.Env.Now()})
		}
		return err
	})
}
