package wire

import (
	"context"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/llm/model"
)

// machineVariables are those that git, the test runners and the network need, and that hold no secret.
func machineVariables() []string {
	return []string{
		"PATH", "HOME", "LANG", "XDG_CONFIG_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR", "HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy",
		"AWS_PROFILE", "AWS_REGION", "CLAUDE_CONFIG_DIR",
	}
}

// Unattended is how to start Saturday with no shell.
type Unattended struct {
	// Variables are NAME=VALUE, and hold none of Saturday's secrets.
	Variables []string
	// Secrets are those that only this shell has. They must be stored before a schedule can use them.
	Secrets map[vault.Name]string
}

// Unattended sorts this shell's variables, given as NAME=VALUE, into settings and secrets.
func (h *LocalHome) Unattended(environ []string) Unattended {
	getenv := h.system.Getenv
	u := Unattended{Variables: []string{"SATURDAY_HOME=" + h.Dir}, Secrets: map[vault.Name]string{}}
	secrets := vault.Names()
	for _, entry := range environ {
		variable, _, _ := strings.Cut(entry, "=")
		secrets = append(secrets, vault.ForSources([]string{variable})...)
	}
	for _, name := range secrets {
		if value := vault.Trim(getenv(name.Variable())); value != "" {
			u.Secrets[name] = value
		}
	}
	for _, name := range h.Settings.Providers(model.Provider.TakesKey) {
		own, usual := vault.ModelKeyOf(name), model.ProviderOf(name).KeyVariable
		if usual != "" && vault.Trim(getenv(usual)) != "" && u.Secrets[own]+u.Secrets[vault.ModelKey] == "" {
			u.Secrets[own] = getenv(usual)
		}
	}
	for _, variable := range slices.Concat(machineVariables(), settings.Variables()) {
		if value := getenv(variable); value != "" {
			u.Variables = append(u.Variables, variable+"="+value)
		}
	}
	return u
}

// LocalDespiteSettings opens a home whose settings file has a mistake, with only the variables' settings.
// Use it only to tell the owner of that mistake.
func LocalDespiteSettings(ctx context.Context, system System) (*LocalHome, error) {
	owner, err := settings.Parse(settings.FileName, nil, system.Getenv)
	if err != nil {
		return nil, err
	}
	h, err := LocalRecords(ctx, system)
	if err == nil {
		h.Settings = owner
	}
	return h, err
}
