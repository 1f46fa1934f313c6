// Package repoconfig reads what a watched repository says about itself in .saturday/config.yaml. A repository can
// narrow what Saturday does; it can never choose a model, an endpoint or a recipient.
package repoconfig

import (
	"embed"
	"io/fs"
	"strings"

	"github.com/saturday/saturday/shared/config/pathglob"
	"github.com/saturday/saturday/shared/config/strictyaml"
)

// Where a repository keeps its configuration.
const (
	Dir  = ".saturday"
	File = Dir + "/config.yaml"
)

const defaultPerWeek = 3

// Config is a repository's configuration. All of it is optional.
type Config struct {
	Ignore    []string // patterns of paths that are not audited
	Protected []string // patterns of paths that no build may change, beyond the fixed ones
	Caps      Caps     // only those it sets; see Caps.Lower
	Lint      []string // a program and its arguments
	Setup     []string // installs what the tests need, once the owner has approved it
	Test      []string // runs tests, once the owner has approved it; {file} stands for one test file
	Checks    []string // CI checks that must pass before a merge
	AutoShip  AutoShip
	Skip      []string // topics turned off, in lower case

	source strictyaml.Source
}

// AutoShip says whether small, safe changes may ship unasked, and how many.
type AutoShip struct {
	Enabled bool `yaml:"enabled"`
	PerWeek int  `yaml:"per_week"`
}

// UnmarshalText lets "auto_ship: true" stand for the whole section.
func (a *AutoShip) UnmarshalText(text []byte) (err error) {
	a.Enabled, err = strictyaml.ParseBool(string(text))
	return err
}

type document struct {
	Ignore    []pathglob.Pattern `yaml:"ignore"`
	Protected []pathglob.Pattern `yaml:"protected"`
	Caps      Caps               `yaml:"caps"`
	Lint      Command            `yaml:"lint"`
	Setup     Command            `yaml:"setup"`
	Test      Command            `yaml:"test"`
	Checks    []string           `yaml:"checks"`
	AutoShip  AutoShip           `yaml:"auto_ship"`
	Skip      []string           `yaml:"skip"`
}

// Parse reads the text of a configuration file. Every error is a *config.Error.
func Parse(file string, data []byte) (Config, error) {
	doc := document{AutoShip: AutoShip{PerWeek: defaultPerWeek}}
	source, err := strictyaml.Read(file, data, &doc, advice)
	if err != nil {
		return Config{}, err
	}
	if source.Sets("caps.month") {
		return Config{}, source.Errorf("caps.month", "caps.month covers all repositories, so a single repository cannot set it; move it to $SATURDAY_HOME/settings.yaml, or lower caps.scout and caps.build here")
	}
	if err := doc.Caps.Check(source); err != nil {
		return Config{}, err
	}
	for i, command := range []Command{doc.Lint, doc.Setup, doc.Test} {
		if err := command.Check(); err != nil {
			key := []string{"lint", "setup", "test"}[i]
			return Config{}, source.Errorf(key, "%s: %v", key, err)
		}
	}
	if doc.AutoShip.PerWeek < 1 {
		return Config{}, source.Errorf("auto_ship.per_week", "auto_ship.per_week must be 1 or more; to ship nothing, write enabled: false")
	}
	for i, name := range doc.Skip {
		doc.Skip[i] = strings.ToLower(name)
	}
	return Config{
		Ignore: pathglob.Strings(doc.Ignore), Protected: pathglob.Strings(doc.Protected),
		Caps: doc.Caps, Lint: doc.Lint, Setup: doc.Setup, Test: doc.Test, Checks: doc.Checks, AutoShip: doc.AutoShip, Skip: doc.Skip,
		source: source,
	}, nil
}

func advice(key string) string {
	const owners = "is the owner's to choose, and a repository cannot set it; move it to $SATURDAY_HOME/settings.yaml"
	switch strings.ToLower(key) {
	case "model", "models", "provider":
		return owners + " as model, or use --model or SATURDAY_MODEL"
	case "model_url", "endpoint", "base_url", "api_url":
		return owners + " as model_url, or use SATURDAY_MODEL_URL"
	case "mail", "email", "to", "recipient", "recipients":
		return owners + " as mail.to, or use SATURDAY_MAIL_TO"
	case "effort", "stages", "prices", "url", "github", "repos", "stack", "link_life", "approved_lint", "sources", "connectors":
		return owners
	case "key", "api_key", "model_key", "resend_key", "token", "github_token":
		return "is a secret and never belongs in a repository; revoke it, and give the new one as SATURDAY_MODEL_KEY, SATURDAY_RESEND_KEY or SATURDAY_GITHUB_TOKEN"
	case "topics", "every", "paths", "priority":
		return "belongs in a topic; write each topic as " + Dir + "/topics/NAME.md"
	case "trust", "trusted":
		return "is the owner's to give, and a repository cannot set it; remove it and run saturday trust"
	case "exclude":
		return `is not a key; did you mean "ignore"?`
	}
	return ""
}

//go:embed starter
var starter embed.FS

// Starter holds the files that `saturday init` writes, by their paths below Dir.
func Starter() fs.FS {
	files, _ := fs.Sub(starter, "starter") // fails only on a malformed name
	return files
}
