package github

import "strings"

// RepoID returns the id of a repository, written as owner/name or as its id, on the GitHub at apiURL.
// It is the id that a checkout of that repository has.
func RepoID(apiURL, name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	if strings.Count(name, "/") != 1 {
		return name
	}
	return strings.ToLower(New(Options{APIURL: apiURL}).host()) + "/" + name
}
