package testrun

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// network is how the owner's package managers reach their indexes. It holds no credentials.
type network struct {
	env   []string
	files []string // certificates and local indexes that env refers to
}

const (
	addressVariables = `HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy
		GOPROXY GOSUMDB GONOSUMDB GONOPROXY GOPRIVATE GOINSECURE PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_TRUSTED_HOST PIP_NO_INDEX
		PIP_DEFAULT_TIMEOUT UV_INDEX UV_INDEX_URL UV_DEFAULT_INDEX UV_EXTRA_INDEX_URL UV_NATIVE_TLS UV_PYTHON_INSTALL_MIRROR
		npm_config_registry NPM_CONFIG_REGISTRY npm_config_proxy npm_config_https_proxy YARN_REGISTRY YARN_NPM_REGISTRY_SERVER
		COREPACK_NPM_REGISTRY COREPACK_INTEGRITY_KEYS CARGO_HTTP_PROXY`
	fileVariables = `SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE REQUESTS_CA_BUNDLE GIT_SSL_CAINFO NODE_EXTRA_CA_CERTS
		PIP_CERT PIP_FIND_LINKS UV_FIND_LINKS npm_config_cafile CARGO_HTTP_CAINFO`
)

var (
	// login matches the user and password in an address, which for a proxy may lack a scheme.
	login   = regexp.MustCompile(`(^|://|[\s,|])[^/\s,|]+@`)
	setting = regexp.MustCompile(`(?m)^[ \t]*([\w@:.-]+?)[ \t]*=[ \t]*"?([^"\r\n]*)`)
)

// readNetwork takes the settings from the owner's environment, or else from the files of Go, pip and npm.
// Those files are never shown to set-up, because they also hold tokens.
func readNetwork(getenv func(string) string) (n network) {
	home := getenv("HOME")
	config, library := cmp.Or(getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), filepath.Join(home, "Library", "Application Support")
	saved := map[string]string{}
	readSettings(saved, func(key string) string { return key }, filepath.Join(config, "go", "env"), filepath.Join(library, "go", "env"), getenv("GOENV"))
	readSettings(saved, func(key string) string { return "PIP_" + strings.ToUpper(strings.ReplaceAll(key, "-", "_")) },
		"/etc/pip.conf", filepath.Join(home, ".pip", "pip.conf"), filepath.Join(config, "pip", "pip.conf"), filepath.Join(library, "pip", "pip.conf"), getenv("PIP_CONFIG_FILE"))
	readSettings(saved, func(key string) string { return "npm_config_" + strings.ReplaceAll(key, "https-", "https_") }, filepath.Join(home, ".npmrc"))
	if getenv("NPM_CONFIG_REGISTRY") != "" {
		delete(saved, "npm_config_registry")
	}

	values := map[string]string{"CARGO_NET_OFFLINE": "false"}
	for name := range strings.FieldsSeq(addressVariables + " " + fileVariables) {
		values[name] = cmp.Or(getenv(name), saved[name])
	}
	for name, value := range saved {
		if strings.HasPrefix(name, "npm_config_@") && strings.HasSuffix(name, ":registry") {
			values[name] = value
		}
	}
	for name := range strings.FieldsSeq(fileVariables) {
		for file := range strings.FieldsSeq(values[name]) {
			n.addFile(strings.TrimPrefix(file, "file://"))
		}
		n.addFile(values[name]) // one path with spaces in it
	}
	values["GOPROXY"] = cmp.Or(values["GOPROXY"], "https://proxy.golang.org,direct")
	// Modules that the owner has already downloaded, private ones included, need neither the network nor a login.
	gopath, _, _ := strings.Cut(cmp.Or(getenv("GOPATH"), saved["GOPATH"], filepath.Join(home, "go")), string(os.PathListSeparator))
	modules := filepath.Join(cmp.Or(getenv("GOMODCACHE"), saved["GOMODCACHE"], filepath.Join(gopath, "pkg", "mod")), "cache", "download")
	for name, value := range values {
		if value != "" {
			n.env = append(n.env, name+"="+withoutLogins(value))
		}
	}
	if n.addFile(modules) {
		n.env = append(n.env, "GOPROXY=file://"+modules+","+withoutLogins(values["GOPROXY"]))
	}
	return n
}

func (n *network) addFile(name string) bool {
	if _, err := os.Stat(name); err != nil || !filepath.IsAbs(name) {
		return false
	}
	n.files = append(n.files, name)
	return true
}

// cargoConfig is the part of Cargo's configuration that names indexes. Cargo cannot take it from the environment.
type cargoConfig struct {
	Source     map[string]cargoIndex `toml:"source,omitempty"`
	Registries map[string]cargoIndex `toml:"registries,omitempty"`
}

type cargoIndex struct {
	ReplaceWith string `toml:"replace-with,omitempty"`
	Registry    string `toml:"registry,omitempty"`
	Index       string `toml:"index,omitempty"`
}

// cargoMirrors returns the owner's configuration of Cargo with nothing in it but the indexes, or "" if it names none.
func cargoMirrors(getenv func(string) string) string {
	data, _ := os.ReadFile(filepath.Join(cmp.Or(getenv("CARGO_HOME"), filepath.Join(getenv("HOME"), ".cargo")), "config.toml"))
	var config cargoConfig
	if toml.Unmarshal(data, &config) != nil {
		return ""
	}
	for _, indexes := range []map[string]cargoIndex{config.Source, config.Registries} {
		for name, i := range indexes {
			indexes[name] = cargoIndex{i.ReplaceWith, withoutLogins(i.Registry), withoutLogins(i.Index)}
		}
	}
	data, _ = toml.Marshal(config) // strings always encode
	return string(data)
}

func withoutLogins(addresses string) string { return login.ReplaceAllString(addresses, "$1") }

// readSettings reads the "key = value" lines of each file that exists. Later files win.
func readSettings(into map[string]string, variable func(key string) string, files ...string) {
	for _, file := range files {
		data, _ := os.ReadFile(file)
		for _, match := range setting.FindAllStringSubmatch(string(data), -1) {
			into[variable(match[1])] = strings.TrimSpace(match[2])
		}
	}
}
