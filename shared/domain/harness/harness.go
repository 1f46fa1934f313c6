// Package harness holds all the text that steers a model as one value: prompts, topics and the
// repository's own guidance. It is hashed into every run, and it is what evolution varies.
package harness

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// The folders of a harness. Any other file is guidance, under its path in the repository.
const (
	PromptDir  = "prompts/"
	BuiltinDir = "topics/"
	TopicDir   = ".saturday/topics/"
)

// File is one text of a harness.
type File struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

// Harness is an immutable set of files. The zero value is empty.
type Harness struct {
	texts map[string]string
}

// New makes a harness of files. Of two with one path, the later wins.
func New(files ...File) Harness { return Harness{}.With(files...) }

// With returns a harness in which files are added or replaced.
func (h Harness) With(files ...File) Harness {
	texts := make(map[string]string, len(h.texts)+len(files))
	maps.Copy(texts, h.texts)
	for _, f := range files {
		texts[f.Path] = f.Text
	}
	return Harness{texts}
}

// Files lists the harness by path.
func (h Harness) Files() []File {
	var files []File
	for _, p := range slices.Sorted(maps.Keys(h.texts)) {
		files = append(files, File{p, h.texts[p]})
	}
	return files
}

// Prompt returns the text of prompts/NAME.md.
func (h Harness) Prompt(name string) string { return h.texts[PromptDir+name+".md"] }

// Hash identifies the harness by its content.
func (h Harness) Hash() string {
	sum := sha256.New()
	for _, f := range h.Files() {
		fmt.Fprintf(sum, "%d:%s%d:%s", len(f.Path), f.Path, len(f.Text), f.Text)
	}
	return hex.EncodeToString(sum.Sum(nil)[:6])
}

// Prompts reads the prompts/*.md that a stage embeds.
func Prompts(embedded fs.FS) []File { return read(embedded, PromptDir+"*.md", PromptDir) }

// read takes files from an embedded folder, which cannot fail to be read.
func read(embedded fs.FS, pattern, dir string) []File {
	names, _ := fs.Glob(embedded, pattern)
	files := make([]File, len(names))
	for i, name := range names {
		data, _ := fs.ReadFile(embedded, name)
		files[i] = File{dir + path.Base(name), strings.ReplaceAll(string(data), "\r\n", "\n")}
	}
	return files
}
