// Package plugin is a plugin for coding agents. Its one skill makes the agent the proposer of a search.
package plugin

import "embed"

// Files holds the skill, under skills/.
//
//go:embed skills
var Files embed.FS
