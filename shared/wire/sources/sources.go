// Package sources picks the adapter for each outside source in the owner's settings.
package sources

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/backend/codehost/github"
	"github.com/saturday/saturday/shared/backend/source"
	"github.com/saturday/saturday/shared/backend/source/activity"
	"github.com/saturday/saturday/shared/backend/source/fetch"
	"github.com/saturday/saturday/shared/backend/source/mcp"
	"github.com/saturday/saturday/shared/backend/source/sarif"
	"github.com/saturday/saturday/shared/backend/source/site"
	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/config/settings"
)

// Named are the sources that the owner named.
type Named struct {
	Settings settings.Settings
	Vault    vault.Vault
	GitHub   activity.Lister
	// Getenv is set only on a laptop. Without it no program is started and no local file is read.
	Getenv func(string) string
}

// Names implements source.Catalogue.
func (n Named) Names(repo string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(n.Settings.Sources)), func(name string) bool {
		only := n.Settings.Sources[name].Only
		return len(only) > 0 && !slices.ContainsFunc(only, func(one string) bool { return strings.EqualFold(n.repoID(one), repo) })
	})
}

// Open implements source.Catalogue.
func (n Named) Open(ctx context.Context, repo, name string) (source.Source, error) {
	s, ok := n.Settings.Sources[name]
	if !ok {
		return nil, errors.New("the owner's settings do not define it; add it under sources, or take it out of the topic")
	}
	if !slices.Contains(n.Names(repo), name) {
		return nil, errors.New("the owner's settings allow it only for other repositories; add this one under its key only, or take it out of the topic")
	}
	secrets, err := n.secrets(ctx, s)
	if err != nil {
		return nil, err
	}
	opened, err := n.adapter(s, secrets)
	if err != nil {
		return nil, err
	}
	// Some servers take their key in the query, and the SDK's errors repeat the whole address.
	if _, query, found := strings.Cut(s.MCP, "?"); found {
		secrets[s.MCP] = query
	}
	return redactingSource{opened, secrets}, nil
}

func (n Named) repoID(name string) string { return github.RepoID(n.Settings.GitHub.APIURL, name) }

// secrets reads the values of a source's variables.
func (n Named) secrets(ctx context.Context, s settings.Source) (map[string]string, error) {
	values := map[string]string{}
	for _, variable := range append(slices.Sorted(maps.Values(s.Env)), s.Auth) {
		name, ok := vault.ForSource(variable)
		if !ok {
			continue // no auth; the settings admit nothing else
		}
		var err error
		if values[variable], err = n.Vault.Get(ctx, name); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (n Named) adapter(s settings.Source, secrets map[string]string) (source.Source, error) {
	client := fetch.New(fetch.Network{}, fetch.Bounds{URLs: s.URLs(), Hosts: s.Hosts, Private: s.Networks()}, secrets[s.Auth])
	switch {
	case n.Getenv == nil && (len(s.Command) > 0 || filepath.IsAbs(s.SARIF)):
		return nil, errors.New("it needs a program or a file on a laptop; give a stack a URL instead")
	case len(s.GitHub) > 0:
		return activity.Source{Host: n.GitHub, Repo: n.repoID(s.Repo), Kinds: s.GitHub}, nil
	case s.Feed != "":
		return site.Feed{Client: client, URL: s.Feed}, nil
	case len(s.Pages) > 0:
		return site.Pages{Client: client, URLs: s.Pages}, nil
	case s.Search > 0:
		return source.Search(s.Search), nil
	case s.SARIF != "":
		return leads(s, client), nil
	}
	server := mcp.Server{URL: s.MCP, HTTP: client.HTTP(), Command: s.Command, Tools: s.Tools}
	for _, call := range s.Calls {
		server.Calls = append(server.Calls, mcp.Call(call))
	}
	if len(s.Command) > 0 {
		server.Env = n.environment(s, secrets)
	}
	return server, nil
}

// environment is what a program needs in order to start, and the variables that the owner listed.
func (n Named) environment(s settings.Source, secrets map[string]string) (env []string) {
	for _, key := range strings.Fields("PATH HOME LANG TMPDIR SYSTEMROOT USERPROFILE APPDATA LOCALAPPDATA TEMP PATHEXT") {
		if value := n.Getenv(key); value != "" {
			env = append(env, key+"="+value)
		}
	}
	for key, variable := range s.Env {
		env = append(env, key+"="+secrets[variable])
	}
	return env
}

func leads(s settings.Source, client *fetch.Client) source.Source {
	return sarif.Source{Read: func(ctx context.Context, about source.Subject) ([]byte, error) {
		switch {
		case len(s.URLs()) > 0:
			answer, err := client.Get(ctx, s.SARIF)
			return answer.Body, err
		case filepath.IsAbs(s.SARIF):
			return os.ReadFile(s.SARIF)
		case about.Code == nil:
			return nil, fmt.Errorf("%s is a path in a repository, and none is open", s.SARIF)
		}
		data, err := about.Code.Bytes(ctx, filepath.ToSlash(filepath.Clean(s.SARIF)))
		if err != nil {
			return nil, fmt.Errorf("%w; commit the file, or give its absolute path or URL", err)
		}
		return data, nil
	}}
}
