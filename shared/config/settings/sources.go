package settings

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/config/strictyaml"
)

const maxSearches = 20

// Source is an outside source that topics may choose by its name. Exactly one of the first seven fields is set.
type Source struct {
	GitHub  []codehost.ItemKind `yaml:"github"`
	Feed    string              `yaml:"feed"`
	Pages   []string            `yaml:"pages"`
	Search  int                 `yaml:"search"`  // web searches a run
	SARIF   string              `yaml:"sarif"`   // a URL, an absolute path, or a path in the repository
	MCP     string              `yaml:"mcp"`     // an MCP server's URL
	Command repoconfig.Command  `yaml:"command"` // an MCP server on standard input and output

	// Repo is the owner/name whose GitHub activity is read, if not that of the repository under study.
	Repo string `yaml:"repo"`
	// Tools may be called by a model. Calls are made as they are written.
	Tools []string     `yaml:"tools"`
	Calls []SourceCall `yaml:"calls"`
	// Hosts may be reached by links and redirects, and Private are addresses or networks that hosts may resolve to.
	Hosts   []string `yaml:"hosts"`
	Private []string `yaml:"private"`
	// Auth names the variable of a bearer token. Env names one for each of a command's variables.
	Auth string            `yaml:"auth"`
	Env  map[string]string `yaml:"env"`
	// Only lists the repositories, as owner/name, that may choose the source. Empty means all.
	Only []string `yaml:"only"`
}

// SourceCall is an MCP tool with its arguments as JSON.
type SourceCall struct {
	Tool      string `yaml:"tool"`
	Arguments string `yaml:"arguments"`
}

// URLs lists the web addresses that the source names.
func (s Source) URLs() []string {
	urls := append([]string{s.Feed, s.MCP}, s.Pages...)
	if strings.Contains(s.SARIF, "://") {
		urls = append(urls, s.SARIF)
	}
	return slices.DeleteFunc(urls, func(u string) bool { return u == "" })
}

// Networks is Private, parsed. A lone address is a network of one.
func (s Source) Networks() (networks []netip.Prefix) {
	for _, text := range s.Private {
		if network, err := netip.ParsePrefix(text); err == nil {
			networks = append(networks, network)
		} else if address, err := netip.ParseAddr(text); err == nil {
			networks = append(networks, netip.PrefixFrom(address, address.BitLen()))
		}
	}
	return networks
}

var sourceName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z][a-z0-9-]{0,23}$`) })

func (c checker) sources(sources map[string]Source) error {
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		place, s := "sources."+name, sources[name]
		if !sourceName().MatchString(name) {
			return c.Errorf(place, "%q cannot name a source; use up to 24 lower-case letters, digits and dashes", name)
		}
		if err := cmp.Or(c.sourceKind(place, s), c.sourceAddresses(place, s), c.sourceGitHub(place, s), c.sourceMCP(place, s), c.sourceSecrets(place, s)); err != nil {
			return err
		}
	}
	return nil
}

func (c checker) sourceKind(place string, s Source) error {
	kinds := []bool{len(s.GitHub) > 0, s.Feed != "", len(s.Pages) > 0, s.Search != 0, s.SARIF != "", s.MCP != "", len(s.Command) > 0}
	if len(slices.DeleteFunc(kinds, func(set bool) bool { return !set })) != 1 {
		return c.Errorf(place, "%s needs exactly one of github, feed, pages, search, sarif, mcp and command", place)
	}
	if s.Search < 0 || s.Search > maxSearches {
		return c.Errorf(place+".search", "search is the number of web searches a run, from 1 to %d", maxSearches)
	}
	web, server := len(s.URLs()) > 0, s.MCP != "" || len(s.Command) > 0
	for _, key := range []struct {
		name string
		fits bool
	}{{"repo", len(s.GitHub) > 0}, {"tools", server}, {"calls", server}, {"env", len(s.Command) > 0}, {"hosts", web}, {"private", web}, {"auth", web}} {
		if c.Sets(place+"."+key.name) && !key.fits {
			return c.Errorf(place+"."+key.name, "%s has no effect on this kind of source; remove it", key.name)
		}
	}
	return nil
}

func (c checker) sourceAddresses(place string, s Source) error {
	for _, address := range s.URLs() {
		if err := c.url(place, address); err != nil {
			return err
		}
	}
	for i, host := range s.Hosts {
		if u, err := url.Parse("//" + host); err != nil || host == "" || u.Host != host || strings.Contains(host, "*") {
			return c.Errorf(strictyaml.Item(place+".hosts", i), "write each host alone and in full, like docs.example.com or example.com:8443")
		}
	}
	if len(s.Networks()) != len(s.Private) {
		return c.Errorf(place+".private", "private lists addresses or networks, like 10.1.2.3 or 10.0.0.0/8")
	}
	return nil
}

func (c checker) sourceGitHub(place string, s Source) error {
	known := []string{string(codehost.Issues), string(codehost.PullRequests), string(codehost.FailedRuns), string(codehost.Releases)}
	for i, kind := range s.GitHub {
		if !slices.Contains(known, string(kind)) {
			return c.Errorf(strictyaml.Item(place+".github", i), "github has no list %q; %s", kind, config.Suggest(string(kind), known))
		}
	}
	for _, name := range append([]string{s.Repo}, s.Only...) {
		if name != "" && !repoName().MatchString(name) {
			return c.Errorf(place, "%q is not a repository's name; write it as owner/name, with no host", name)
		}
	}
	return nil
}

func (c checker) sourceMCP(place string, s Source) error {
	if (s.MCP != "" || len(s.Command) > 0) && len(s.Tools)+len(s.Calls) == 0 {
		return c.Errorf(place, "%s lists no tools, and none is used unless listed; add tools or calls", place)
	}
	if len(s.Command) > 0 {
		if err := s.Command.Check(); err != nil {
			return c.Errorf(place+".command", "command: %v", err)
		}
	}
	for i, call := range s.Calls {
		var object map[string]json.RawMessage
		if call.Tool == "" || json.Unmarshal([]byte(cmp.Or(call.Arguments, "{}")), &object) != nil {
			return c.Errorf(strictyaml.Item(place+".calls", i), `a call has a tool, and arguments as JSON in quotes, like '{"channel": "dev"}'`)
		}
	}
	return nil
}

// sourceSecrets never repeats a value, which may be the secret itself.
func (c checker) sourceSecrets(place string, s Source) error {
	const remedy = "%s must name a variable that starts with SATURDAY_SOURCE_, such as SATURDAY_SOURCE_SLACK; the value itself does not go in the settings"
	if _, ok := vault.ForSource(s.Auth); !ok && s.Auth != "" {
		return c.Errorf(place+".auth", remedy, "auth")
	}
	for _, key := range slices.Sorted(maps.Keys(s.Env)) {
		if _, ok := vault.ForSource(s.Env[key]); !ok {
			return c.Errorf(place+".env."+key, remedy, key)
		}
	}
	return nil
}
