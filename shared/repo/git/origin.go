package git

import (
	"strings"
)

// normalise turns every spelling of a remote's address into "host/path" in lower case, without
// credentials, port or ".git". It returns "" for a remote that is a local path.
//
// It does not use net/url, which refuses passwords that git accepts.
func normalise(remote string) string {
	remote = strings.ToLower(strings.TrimSpace(remote))
	scheme, rest, isURL := strings.Cut(remote, "://")
	var host, path string
	if isURL {
		rest = rest[strings.LastIndexByte(rest, '@')+1:]
		rest, _, _ = strings.Cut(rest, "?")
		host, path, _ = strings.Cut(rest, "/")
		if port := strings.LastIndexByte(host, ':'); port > strings.LastIndexByte(host, ']') {
			host = host[:port]
		}
	} else { // user@host:path
		host, path, _ = strings.Cut(remote[strings.LastIndexByte(remote, '@')+1:], ":")
	}
	path = strings.Trim(strings.TrimSuffix(strings.Trim(path, "/"), ".git"), "/")
	// A host of one letter is a Windows drive, and "name::address" calls a remote helper.
	if scheme == "file" || len(host) < 2 || path == "" || strings.ContainsAny(host, `/\`) || path[0] == ':' {
		return ""
	}
	switch host {
	case "ssh.github.com", "www.github.com":
		host = "github.com"
	case "altssh.gitlab.com":
		host = "gitlab.com"
	}
	return host + "/" + path
}
