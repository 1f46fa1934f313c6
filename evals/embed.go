// Package evals holds the suites that come with Saturday, so that an installed program has them too.
// It imports nothing of Saturday's. The folders below it that are not suites hold end-to-end tests.
package evals

import (
	"embed"
	"io/fs"
	"slices"
)

//go:embed research build briefing
var suites embed.FS

// Names lists the built-in suites.
func Names() []string { return []string{"research", "build", "briefing"} }

// Suite returns the files of a built-in suite, if there is one of that name.
func Suite(name string) (fs.FS, bool) {
	files, err := fs.Sub(suites, name)
	return files, err == nil && slices.Contains(Names(), name)
}
