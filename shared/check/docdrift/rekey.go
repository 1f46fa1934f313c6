package docdrift

import (
	"path"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// KeyNow returns the key that an earlier finding has among today's. A relative link points elsewhere once its
// document moves to another folder, which changes the key although the broken line is the same.
func (Engine) KeyNow(code *snapshot.Snapshot, earlier finding.Finding, today []finding.Finding) string {
	if slices.ContainsFunc(today, func(f finding.Finding) bool { return f.Key == earlier.Key }) {
		return earlier.Key
	}
	for _, old := range earlier.Evidence {
		if _, stayed := code.Stat(old.Path); stayed || old.Quote == "" {
			continue
		}
		sameLine := func(e finding.Evidence) bool { return e.Quote == old.Quote && path.Base(e.Path) == path.Base(old.Path) }
		for _, f := range today {
			if withoutFolder(f.Key) == withoutFolder(earlier.Key) && slices.ContainsFunc(f.Evidence, sameLine) {
				return f.Key
			}
		}
	}
	return earlier.Key
}

func withoutFolder(key string) string {
	kind, subject, _ := strings.Cut(key, ":")
	return kind + ":" + path.Base(subject)
}
