// Package setup gives a deployed stack what a deploy cannot: its settings, secrets and switches.
// It is safe to repeat. An existing value is kept unless the request asks to change it.
package setup

import (
	"context"
	"fmt"
	"time"

	"github.com/saturday/saturday/shared/app/doctor"
	"github.com/saturday/saturday/shared/backend/mail"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/config/stack"
	"github.com/saturday/saturday/shared/domain/record"
)

// Settings holds the text of a stack's settings.
type Settings interface {
	// Read returns "" for a stack that has none.
	Read(ctx context.Context) (string, error)
	Write(ctx context.Context, text string) error
}

// Board is the stack's switches.
type Board interface {
	switches.Board
	// Create makes those that are absent, and changes none that exists.
	Create(ctx context.Context) ([]switches.Name, error)
}

// Resend is a Resend account.
type Resend interface {
	mail.Sender
	Check(ctx context.Context) error
}

// Services calls outside services, using the settings as drafted so far.
type Services interface {
	Resend(owner settings.Settings, key string) Resend
	// CheckModels says why a stage's model could not be called. It calls none.
	CheckModels(ctx context.Context, owner settings.Settings) error
	// RepoID is the id of a repository that the settings name.
	RepoID(owner settings.Settings, name string) string
	// ConvertManifest exchanges the code that ends GitHub's manifest flow for the App's secret.
	ConvertManifest(ctx context.Context, owner settings.Settings, code string) (secret string, err error)
	// App checks the form of the App's secret, and signs in with it.
	App(owner settings.Settings, secret string) (app doctor.App, installURL string, err error)
}

// Terminal asks the owner.
type Terminal interface {
	Ask(ctx context.Context, question string) (string, error)
	// AskSecret shows nothing of the answer.
	AskSecret(ctx context.Context, question string) (string, error)
	// AskPassphrase returns the hash of a new passphrase.
	AskPassphrase(ctx context.Context) (string, error)
}

// Request is what the command line asked for.
type Request struct {
	// Text, if not nil, replaces the settings. Edits are then made in order.
	Text  *string
	Edits []Edit
	// Watch and Drop are repositories, as owner/name.
	Watch, Drop []string
	// Rotate adds a new signing key, and keeps the old ones for checking. Replace discards a secret for a new one.
	Rotate, Replace []vault.Name
	// CreateApp starts GitHub's manifest flow even with no terminal, for the organisation Org if that is named.
	CreateApp bool
	Org       string
	// App is the secret of an App that exists already.
	App string
	// Here is the repository of the surrounding checkout, to suggest.
	Here        string
	NoTestEmail bool
}

// UsageError is an error in what the owner asked for.
type UsageError struct{ error }

func usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// Report is what setup did, and what remains to do.
type Report struct {
	Done     []string `json:"done"`
	Warnings []string `json:"warnings"`
	// Missing is what the stack still needs, each with its remedy.
	Missing []string `json:"missing"`
}

// Setup is one stack and the means to set it up.
type Setup struct {
	Stack    stack.Name
	Outputs  stack.Outputs
	Settings Settings
	Vault    vault.Vault
	Switches Board
	DB       *record.DB
	Services Services
	// Laptop holds the rejections to import. It is nil if there are no records here.
	Laptop *record.DB
	// Terminal is nil if nobody is there to ask.
	Terminal Terminal
	Getenv   func(string) string
	Now      func() time.Time
	// Say reports each step as it happens.
	Say func(line string)
}

// wizard holds the state of one run of setup.
type wizard struct {
	Setup
	Request
	report Report
	// stored is the text of the stack's current settings, and text is the draft. before and owner are their parsed forms.
	stored, text  string
	before, owner settings.Settings
}

// Run carries out every step that it can. A value that it cannot obtain is reported as missing, not as an error.
func (s Setup) Run(ctx context.Context, request Request) (Report, error) {
	w := &wizard{Setup: s, Request: request, report: Report{Done: []string{}, Warnings: []string{}, Missing: []string{}}}
	for _, step := range []func(context.Context) error{
		w.checkRequest, w.draftSettings, w.askSettings, w.modelKeys, w.storeSettings, w.createSwitches,
		w.generateKeys, w.resendKey, w.passphrase, w.sourceSecrets, w.githubApp, w.installations,
		w.checkModels, w.importRejections, w.checkBudget, w.testEmail,
	} {
		if err := step(ctx); err != nil {
			return w.report, err
		}
	}
	return w.report, nil
}

func (w *wizard) did(format string, args ...any) { w.note(&w.report.Done, "", format, args) }
func (w *wizard) warn(format string, args ...any) {
	w.note(&w.report.Warnings, "Warning: ", format, args)
}
func (w *wizard) missing(format string, args ...any) {
	w.note(&w.report.Missing, "Missing: ", format, args)
}

func (w *wizard) note(list *[]string, label, format string, args []any) {
	line := fmt.Sprintf(format, args...)
	*list = append(*list, line)
	w.Say(label + line)
}
