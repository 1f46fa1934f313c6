// Package infra holds the files that describe Saturday to other services.
package infra

import _ "embed" // for the directives below

// StateMachine is the definition of a run for Step Functions, before template.yaml names its functions.
//
//go:embed scout.asl.json
var StateMachine string

// GitHubApp is the manifest from which setup creates the GitHub App.
//
//go:embed github-app.json
var GitHubApp string
