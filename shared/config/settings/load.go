package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/config/strictyaml"
)

// FileName is the name of the settings file in Saturday's home.
const FileName = "settings.yaml"

// Home returns the absolute path of the folder where Saturday keeps settings and records. It does not create it.
func Home(getenv func(string) string) (string, error) {
	home := homeOn(runtime.GOOS, getenv)
	if home == "" {
		return "", &config.Error{File: "SATURDAY_HOME", Message: "this user has no home folder; set the variable to a folder for Saturday's records"}
	}
	return filepath.Abs(home)
}

func homeOn(goos string, getenv func(string) string) string {
	under := func(variable string, names ...string) string {
		if getenv(variable) == "" {
			return ""
		}
		return filepath.Join(getenv(variable), filepath.Join(names...))
	}
	user := "HOME"
	if goos == "windows" {
		user = "USERPROFILE"
	}
	switch named := getenv("SATURDAY_HOME"); {
	case strings.HasPrefix(named, "~/"): // as left by crontabs and service files, which expand nothing
		return under(user, named[2:])
	case named != "":
		return named
	case goos == "windows":
		return under("LOCALAPPDATA", "saturday")
	case goos == "darwin":
		return under(user, "Library", "Application Support", "saturday")
	case filepath.IsAbs(getenv("XDG_DATA_HOME")):
		return under("XDG_DATA_HOME", "saturday")
	}
	return under(user, ".local", "share", "saturday")
}

// Load reads the settings file in home, if there is one, and then the environment.
func Load(home string, getenv func(string) string) (Settings, error) {
	file, data := filepath.Join(home, FileName), []byte(nil)
	found := false
	for _, name := range []string{FileName, "settings.yml"} {
		path := filepath.Join(home, name)
		read, err := os.ReadFile(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case err != nil:
			return Settings{}, &config.Error{File: path, Message: fmt.Sprintf("cannot be read (%v); check SATURDAY_HOME and the file's permissions", errors.Unwrap(err))}
		case found:
			return Settings{}, &config.Error{File: path, Message: FileName + " is there too; merge them into one"}
		}
		file, data, found = path, read, true
	}
	return Parse(file, data, getenv)
}

// Parse reads the text of a settings file, and then the environment. Every error is a *config.Error.
func Parse(file string, data []byte, getenv func(string) string) (Settings, error) {
	doc := defaults()
	source, err := strictyaml.Read(file, data, &doc, advice)
	if err != nil {
		return Settings{}, err
	}
	if err := doc.override(source, getenv); err != nil {
		return Settings{}, err
	}
	if err := doc.check(source); err != nil {
		return Settings{}, err
	}
	return doc.settings(), nil
}

func advice(key string) string {
	key = strings.ToLower(key)
	for _, ending := range []string{"key", "token", "secret", "password", "passphrase"} {
		if strings.HasSuffix(key, ending) {
			return "is a secret, and secrets are not settings; remove it, and set SATURDAY_MODEL_KEY, SATURDAY_RESEND_KEY or SATURDAY_GITHUB_TOKEN in the environment"
		}
	}
	switch key {
	case "ignore", "protected", "lint", "checks", "auto_ship", "skip":
		return "belongs to one repository; move it to that repository's .saturday/config.yaml"
	case "recipients":
		return `is not a key; write "to" under "mail"`
	case "endpoint", "base_url":
		return `is not a key; did you mean "model_url"?`
	}
	return ""
}
