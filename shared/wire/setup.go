package wire

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/saturday/saturday/shared/app/doctor"
	"github.com/saturday/saturday/shared/app/setup"
	"github.com/saturday/saturday/shared/backend/awsstack/params"
	"github.com/saturday/saturday/shared/backend/codehost/github"
	"github.com/saturday/saturday/shared/backend/mail/resend"
	"github.com/saturday/saturday/shared/backend/store/sqlite"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/record"
)

// Setup sets up a stack's home from the laptop's home at root. The caller gives it a Terminal and a Say,
// and calls release afterwards.
func (h *RemoteHome) Setup(ctx context.Context, root string) (s setup.Setup, release func(), err error) {
	s = setup.Setup{
		Stack: h.Name, Outputs: h.Outputs, Settings: storedSettings{h.params}, Vault: h.Vault,
		Switches: h.switches, DB: h.Env.DB, Services: services{h}, Getenv: h.system.Getenv, Now: h.system.Now,
	}
	backend, release, err := existingRecords(ctx, root)
	if backend != nil {
		s.Laptop = record.Open(backend)
	}
	return s, release, err
}

// existingRecords opens the laptop's database. If there is none it makes none, and returns nil.
func existingRecords(ctx context.Context, root string) (backend *sqlite.Store, release func(), err error) {
	file := filepath.Join(root, "saturday.db")
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		return nil, func() {}, nil
	}
	if backend, err = sqlite.Open(ctx, file); err != nil {
		return nil, func() {}, err
	}
	return backend, func() { _ = backend.Close() }, nil
}

// AppSecret is the vault's form of a GitHub App that the owner made by hand.
func AppSecret(id int64, pem string) string { return github.Credentials{ID: id, PEM: pem}.Encode() }

type storedSettings struct{ params *params.Params }

func (s storedSettings) Read(ctx context.Context) (string, error) {
	text, err := s.params.SettingsText(ctx)
	if errors.Is(err, params.ErrNoSettings) {
		return "", nil
	}
	return text, err
}

func (s storedSettings) Write(ctx context.Context, text string) error {
	return s.params.PutSettings(ctx, text)
}

type services struct{ home *RemoteHome }

func (s services) Resend(owner settings.Settings, key string) setup.Resend {
	return resend.New(s.home.system.HTTP, owner.Mail.ResendURL, key)
}

func (s services) CheckModels(ctx context.Context, owner settings.Settings) error {
	named := s.home.modelsFor(owner)
	for _, stage := range settings.Stages() {
		if _, err := named.For(ctx, stage); err != nil {
			return err
		}
	}
	return nil
}

func (services) RepoID(owner settings.Settings, name string) string {
	return github.RepoID(owner.GitHub.APIURL, name)
}

func (s services) ConvertManifest(ctx context.Context, owner settings.Settings, code string) (string, error) {
	credentials, err := github.ConvertManifest(ctx, s.home.githubOptions(owner), code)
	return credentials.Encode(), err
}

func (s services) App(owner settings.Settings, secret string) (doctor.App, string, error) {
	credentials, err := github.ParseCredentials(secret)
	if err != nil {
		return nil, "", err
	}
	options := s.home.githubOptions(owner)
	app, err := github.NewApp(options, credentials)
	return installedApp{app, options}, credentials.InstallURL(), err
}
