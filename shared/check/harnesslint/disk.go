package harnesslint

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/saturday/saturday/shared/repo/snapshot"
)

// OnDisk lists the harness files in a working tree, for Facts. Those meant for one machine are left out.
func OnDisk(tree fs.FS) (files []string, err error) {
	for _, pattern := range []string{
		"AGENTS.md", "CLAUDE.md", claudeSettings, ".saturday/*.{yaml,yml}", ".saturday/topics/*.[mM][dD]",
		".agents/skills/*/SKILL.md", ".claude/skills/*/SKILL.md", ".claude/hooks/*",
	} {
		found, err := doublestar.Glob(tree, pattern, doublestar.WithFilesOnly())
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	return slices.DeleteFunc(files, func(name string) bool {
		return strings.HasPrefix(path.Base(name), ".") || strings.Contains(path.Base(name), ".local.")
	}), nil
}

func uncommitted(code *snapshot.Snapshot, onDisk []string) (gaps []Gap) {
	for _, name := range onDisk {
		if _, committed := code.Stat(name); !committed && !behindLink(code, name) {
			gaps = append(gaps, Gap{
				Uncommitted, name, name + " is not under version control, so no run sees it.",
				"Commit it. If git ignores it, fix .gitignore first.",
			})
		}
	}
	return gaps
}
