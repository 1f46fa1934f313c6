package coverage

import (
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

// Unread is a file that no model has read as it is now, and why.
type Unread struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// maxDataBytes is the size above which a file of data is not worth a model's reading.
const maxDataBytes = 64 << 10

// ScopeOf selects a topic's files. It returns apart those that a model will not be shown, each with the reason.
// Empty files, and those that the repository ignores, are in neither.
func ScopeOf(code *snapshot.Snapshot, t topic.Topic, ignore []string) (scope Scope, leftOut []Unread) {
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
	entries = slices.DeleteFunc(entries, func(e snapshot.Entry) bool { return ignored[e.Path] || (e.Size == 0 && e.Mode != snapshot.Submodule) })
	// A repository's own topic that names nothing but vendored code means it.
	meansVendored := len(t.Paths) > 0 && strings.HasPrefix(t.File, ".saturday/") &&
		!slices.ContainsFunc(entries, func(e snapshot.Entry) bool { return !code.Vendored(e.Path) })
	for _, e := range entries {
		reason := whyLeftOut(e)
		if !meansVendored && code.Vendored(e.Path) {
			reason = "vendored code"
		}
		if reason == "" {
			scope = append(scope, e)
		} else {
			leftOut = append(leftOut, Unread{Path: strings.ToValidUTF8(e.Path, "\uFFFD"), Reason: reason})
		}
	}
	return scope, leftOut
}

func whyLeftOut(e snapshot.Entry) string {
	switch {
	case e.Mode == snapshot.Symlink:
		return "a symbolic link"
	case e.Mode == snapshot.Submodule:
		return "a submodule"
	case redact.IsFile(e.Path):
		return "may hold secrets"
	case e.Size > snapshot.MaxFileBytes:
		return fmt.Sprintf("larger than %d MB", snapshot.MaxFileBytes>>20)
	case !utf8.ValidString(e.Path):
		return "its name is not UTF-8"
	case snapshot.Generated(e.Path, ""):
		return "generated"
	}
	switch strings.ToLower(path.Ext(e.Path)) {
	case ".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".svg", ".pdf", ".mp3", ".mp4", ".woff", ".woff2", ".ttf", ".zip", ".gz", ".jar":
		return "an image, a font or an archive"
	case ".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".geojson", ".log", ".snap", ".po":
		if e.Size > maxDataBytes {
			return fmt.Sprintf("a data file over %d KB", maxDataBytes>>10)
		}
	}
	return ""
}
