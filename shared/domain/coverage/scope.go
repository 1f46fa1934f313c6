package coverage

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact"
)

// Scope is the files that a topic is about.
type Scope []snapshot.Entry

// ScopeOf selects a topic's files, less those that are ignored, secret or plainly not text.
// Vendored code counts only where the repository's own topic names it.
func ScopeOf(code *snapshot.Snapshot, t topic.Topic, ignore []string) Scope {
	entries := code.Entries()
	if len(t.Paths) > 0 {
		entries = code.Glob(t.Paths...)
	}
	ignored := map[string]bool{}
	if len(ignore) > 0 {
		for _, e := range code.Glob(ignore...) {
			ignored[e.Path] = true
		}
	}
	var scope, vendored Scope
	for _, e := range entries {
		switch {
		case e.Mode != snapshot.Regular && e.Mode != snapshot.Executable:
		case e.Size == 0 || ignored[e.Path] || redact.IsFile(e.Path) || media(e.Path):
		case e.Size > snapshot.MaxFileBytes || !utf8.ValidString(e.Path): // no model can open it, or spell its name
		case snapshot.Vendored(e.Path):
			vendored = append(vendored, e)
		default:
			scope = append(scope, e)
		}
	}
	if len(scope) == 0 && len(t.Paths) > 0 && strings.HasPrefix(t.File, ".saturday/") {
		return vendored
	}
	return scope
}

func media(file string) bool {
	return slices.Contains([]string{
		".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".svg", ".pdf", ".mp3", ".mp4", ".woff", ".woff2", ".ttf", ".zip", ".gz", ".jar",
	}, strings.ToLower(path.Ext(file)))
}

// Digest changes when any file in the scope does, or the brief that it is read under.
func (s Scope) Digest(brief string) string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%s\x00", brief)
	for _, e := range s {
		fmt.Fprintf(sum, "%s\x00%s\x00", e.Path, e.ID)
	}
	return hex.EncodeToString(sum.Sum(nil)[:12])
}
