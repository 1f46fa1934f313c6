package transcript

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"
)

// Compressed is how the name of a transcript ends once Codex has compressed it.
const Compressed = ".jsonl.zst"

// Folders returns where an agent keeps its transcripts, or nil if the agent is neither claude-code nor codex.
func Folders(agent string, getenv func(string) string) []string {
	home := func(variable, name string) string {
		return cmp.Or(getenv(variable), filepath.Join(cmp.Or(getenv("HOME"), getenv("USERPROFILE"), "~"), name))
	}
	switch agent {
	case "claude-code":
		return []string{filepath.Join(home("CLAUDE_CONFIG_DIR", ".claude"), "projects")}
	case "codex":
		codex := home("CODEX_HOME", ".codex")
		return []string{filepath.Join(codex, "sessions"), filepath.Join(codex, "archived_sessions")}
	}
	return nil
}

// ReadFolder reads the transcripts under a folder that have changed since a time. It passes over other files.
func ReadFolder(folder string, since time.Time) (all []Transcript, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || (!strings.HasSuffix(name, ".jsonl") && !strings.HasSuffix(name, Compressed)) {
			return err
		}
		if info, err := entry.Info(); err != nil || info.ModTime().Before(since) {
			return err
		}
		one, err := ReadFile(filepath.Join(folder, name))
		if err == nil {
			all = append(all, one)
		} else if !errors.Is(err, ErrUnknown) {
			return err
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("reading the transcripts in %s: %w", folder, err)
	}
	return all, nil
}

// ReadFile reads one transcript, which may be compressed.
func ReadFile(name string) (Transcript, error) {
	file, err := os.Open(name)
	if err != nil {
		return Transcript{}, err
	}
	defer file.Close()
	var in io.Reader = file
	if strings.HasSuffix(name, Compressed) {
		plain, err := zstd.NewReader(file)
		if err != nil {
			return Transcript{}, fmt.Errorf("%s: %w", name, err)
		}
		defer plain.Close()
		in = plain
	}
	read, err := Read(in)
	if err != nil {
		return Transcript{}, fmt.Errorf("%s: %w", name, err)
	}
	return read, nil
}
