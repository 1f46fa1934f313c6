package record

import (
	"crypto/sha256"
	"encoding/base32"
	"strings"
	"time"
)

// Tag is the short name of a repository that starts the keys of its records.
func Tag(repo string) string { return digest(6, repo) }

// Prefix selects the records of one repository for List, or of all when repo is empty.
func Prefix(repo string) string {
	if repo == "" {
		return ""
	}
	return Tag(repo) + "-"
}

// RunID names the run of a repository in a slot. It is also a valid name for a Step Functions execution.
func RunID(repo string, slot time.Time) string {
	return Prefix(repo) + slot.UTC().Format("20060102T150405Z")
}

// NewID derives an opaque id for a record of a repository. The same origin gives the same id, so a step that is
// repeated writes the same records.
func NewID(repo string, origin ...string) string { return Prefix(repo) + digest(8, origin...) }

func digest(length int, parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:length])
}
