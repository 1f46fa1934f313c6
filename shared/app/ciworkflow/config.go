package ciworkflow

import (
	"strconv"
	"strings"

	"github.com/saturday/saturday/shared/config/repoconfig"
)

// Additions returns the lines to append to a configuration so that it has the linter and checks that were found.
// A key that it sets already, even to nothing, is left alone.
func (p Project) Additions(existing []byte) (string, error) {
	if _, err := repoconfig.Parse(repoconfig.File, existing); err != nil {
		return "", err
	}
	var entries []string
	if p.Lint != "" {
		entries = append(entries, "lint: "+p.Lint+"\n")
	}
	if len(p.Checks) > 0 {
		entry := "checks:\n"
		for _, name := range p.Checks {
			entry += "  - " + strconv.Quote(name) + "\n"
		}
		entries = append(entries, entry)
	}
	const heading = "\n# Found by saturday init --github.\n"
	added := heading
	for _, entry := range entries {
		if _, err := repoconfig.Parse(repoconfig.File, []byte(string(existing)+added+entry)); err == nil { // a key may not be set twice
			added += entry
		}
	}
	switch {
	case added == heading:
		return "", nil
	case strings.Contains(string(existing), "\r\n"):
		return strings.ReplaceAll(added, "\n", "\r\n"), nil
	}
	return added, nil
}
