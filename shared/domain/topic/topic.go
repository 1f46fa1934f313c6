// Package topic reads the briefs that tell the researcher what to look at, why, and how often.
package topic

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/config/pathglob"
	"github.com/saturday/saturday/shared/config/strictyaml"
)

const (
	// Drift is the topic that needs no model: it checks the docs against the code.
	Drift = "drift"
	// Changes names the review of what changed since the last run. No file may take the name.
	Changes = "changes"

	// DefaultEvery is the cadence of a topic that states none.
	DefaultEvery = 7 * 24 * time.Hour
)

// Topic is one subject of research.
type Topic struct {
	Name     string
	Brief    string        // Markdown, without the front matter
	Every    time.Duration // how long after a pass the next is due
	Paths    []string      // patterns; none means the whole repository
	Priority int           // higher goes first
	Sources  []string      // names of outside sources in the owner's settings
	Digest   bool          // gathers from sources instead of auditing code
	File     string

	source strictyaml.Source
}

//go:embed builtin/*.md
var builtin embed.FS

// Builtin holds the topics that every repository gets, as NAME.md.
func Builtin() fs.FS {
	files, _ := fs.Sub(builtin, "builtin") // fails only on a malformed name
	return files
}

// Find returns the topic with a name, in any letter case. The error is a *config.Error.
func Find(topics []Topic, name string) (Topic, error) {
	var names []string
	for _, t := range topics {
		if strings.EqualFold(t.Name, strings.TrimSpace(name)) {
			return t, nil
		}
		names = append(names, t.Name)
	}
	return Topic{}, &config.Error{File: "--topic", Message: fmt.Sprintf("unknown topic %q; %s", name, config.Suggest(name, names))}
}

// CheckPaths refuses a pattern that matches none of a repository's paths, because a mistyped filter would look
// like a clean audit. The patterns of a built-in topic are exempt, also in a repository's copy of it: they list
// what any repository might have.
func (t Topic) CheckPaths(paths []string) error {
	exempt := builtinPaths(t.Name)
	for i, pattern := range t.Paths {
		if slices.Contains(exempt, pattern) || pathglob.MatchesAny(pattern, paths) {
			continue
		}
		remedy := "write it from the repository's root, or remove it"
		if nearest := pathglob.Nearest(pattern, paths); nearest != "" {
			remedy = fmt.Sprintf("did you mean %q?", nearest)
		}
		return &config.Error{
			File:    t.File,
			Line:    t.source.Line(strictyaml.Item("paths", i)),
			Message: fmt.Sprintf("paths: %q matches no committed file; %s", pattern, remedy),
		}
	}
	return nil
}

func builtinPaths(name string) []string {
	text, err := fs.ReadFile(Builtin(), name+".md")
	if err != nil {
		return nil
	}
	original, err := Parse(name+".md", string(text))
	if err != nil {
		return nil
	}
	return original.Paths
}
