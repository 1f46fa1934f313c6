// Package infra holds the files that describe Saturday to other services.
package infra

import _ "embed" // for the directives below

// GitHubApp is the manifest from which setup creates the GitHub App.
//
//go:embed github-app.json
var GitHubApp string
