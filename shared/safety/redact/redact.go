// Package redact keeps credentials away from models, briefings and commits. IsFile recognises
// credential files by name, and a Masker finds secrets in any other text.
package redact

import (
	"path"
	"slices"
	"strings"
)

// Mask is what stands in place of a secret, once on each line that the secret covered.
const Mask = "[masked secret]"

// Masker hides secrets in text.
type Masker interface {
	// Mask replaces each secret with the constant Mask and keeps the number of lines, so the result
	// differs from text exactly when text holds a secret. Pass whole files: a few lines out of the
	// middle of a key do not look like one.
	Mask(text string) string
}

// IsFile reports whether the file at this path is, by its name, one that holds credentials.
// Templates such as .env.example are not, nor is source code such as credentials.go.
func IsFile(file string) bool {
	file = strings.ToLower(strings.ReplaceAll(file, `\`, "/"))
	folder, name := path.Split(path.Clean(file))
	name = strings.TrimRight(name, "~")
	for _, backup := range []string{".bak", ".backup", ".old", ".orig"} {
		name = strings.TrimSuffix(name, backup)
	}
	return (isEnv(name) || isKey(name) || isCredentials(name) || isToolLogin(path.Base(folder), name)) && !isTemplate(name)
}

func isEnv(name string) bool {
	switch path.Ext(name) {
	case ".env", ".envrc", ".flaskenv":
		return true
	case ".js", ".mjs", ".cjs", ".ts", ".go", ".py", ".md":
		return false
	}
	return hasPrefix(name, ".env.", ".env-", ".env_", ".dev.vars")
}

func isKey(name string) bool {
	switch path.Ext(name) {
	case ".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".keytab", ".kdbx":
		return true
	case "":
		return hasPrefix(name, "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519") ||
			strings.HasPrefix(name, "ssh_host_") && strings.HasSuffix(name, "_key")
	}
	return name == "secring.gpg"
}

func isCredentials(name string) bool {
	switch name {
	case ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".my.cnf", ".htpasswd", ".git-credentials",
		".dockercfg", ".s3cfg", ".boto", ".vault-token", ".secrets", ".credentials.json", "terraform.tfvars":
		return true
	}
	ext := path.Ext(name)
	stem := strings.TrimSuffix(name, ext)
	switch ext {
	case ".tfstate", ".kubeconfig", ".secret":
		return true
	case ".json":
		if hasPrefix(stem, "client_secret", "service-account", "service_account", "serviceaccountkey") {
			return true
		}
		fallthrough
	case "", ".yaml", ".yml", ".toml", ".ini", ".csv", ".properties", ".tfvars":
		return stem == "credentials" || stem == "secrets" || stem == "kubeconfig" || strings.HasSuffix(stem, "_credentials")
	}
	return false
}

// isToolLogin recognises files with ordinary names that hold secrets in a tool's own folder.
func isToolLogin(folder, name string) bool {
	switch folder {
	case ".ssh":
		return path.Ext(name) != ".pub" && name != "known_hosts" && name != "config"
	case ".kube":
		return name == "config"
	case ".docker":
		return name == "config.json"
	}
	return false
}

func isTemplate(name string) bool {
	words := strings.FieldsFunc(name, func(r rune) bool { return r == '.' || r == '-' || r == '_' })
	if isKey(name) {
		return false // example.com.key is a real key
	}
	return slices.ContainsFunc(words, func(word string) bool {
		switch word {
		case "example", "examples", "sample", "template", "tmpl", "tpl", "dist", "defaults", "schema":
			return true
		}
		return false
	})
}

func hasPrefix(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
