package patch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/saturday/saturday/shared/repo/snapshot"
)

// Between returns the git diff that turns base into changed, byte for byte. It is empty if they are alike.
func Between(ctx context.Context, base, changed *snapshot.Snapshot) ([]byte, error) {
	var paths []string
	for _, e := range changed.Entries() {
		if old, _ := base.Stat(e.Path); old.ID != e.ID {
			paths = append(paths, e.Path)
		}
	}
	for _, e := range base.Entries() {
		if _, kept := changed.Stat(e.Path); !kept {
			paths = append(paths, e.Path)
		}
	}
	slices.Sort(paths)
	return Of(ctx, base, changed, paths)
}

// Of is Between for a caller that knows which paths may differ, and so need not compare the whole trees.
func Of(ctx context.Context, base, changed *snapshot.Snapshot, paths []string) ([]byte, error) {
	var out bytes.Buffer
	for _, path := range paths {
		before, err := load(ctx, base, path)
		if err != nil {
			return nil, err
		}
		after, err := load(ctx, changed, path)
		if err != nil {
			return nil, err
		}
		if before != after {
			out.WriteString(writeFile(before, after))
		}
	}
	return out.Bytes(), nil
}

// version is a file on one side of a diff. It is zero if there is no file.
type version struct {
	path, text string
	mode       Mode
}

func load(ctx context.Context, code *snapshot.Snapshot, path string) (version, error) {
	data, err := code.Bytes(ctx, path)
	if errors.Is(err, snapshot.ErrNotFound) {
		return version{}, nil
	}
	e, _ := code.Stat(path)
	modes := [...]Mode{snapshot.Regular: Regular, snapshot.Executable: Executable, snapshot.Symlink: Symlink, snapshot.Submodule: Submodule}
	return version{path, string(data), modes[e.Mode]}, err
}

func writeFile(before, after version) string {
	text := writeHeader(before.path, after.path, cmp.Or(before.mode, after.mode))
	if before.path == after.path && before.mode != after.mode {
		text += fmt.Sprintf("old mode %o\nnew mode %o\n", before.mode, after.mode)
	}
	if before.text == after.text {
		return text
	}
	if strings.Contains(before.text, "\x00") || strings.Contains(after.text, "\x00") {
		return text + fmt.Sprintf("Binary files %s and %s differ\n", side("a/", before.path), side("b/", after.path))
	}
	_, hunks, _ := strings.Cut(udiff.Unified("", "", before.text, after.text), "\n@@")
	return text + writeSides(before.path, after.path) + "@@" + hunks
}

// writeHeader takes an empty name for a file that does not exist; mode is stated only then.
func writeHeader(from, to string, mode Mode) string {
	text := gitHeader + quote("a/"+cmp.Or(from, to)) + " " + quote("b/"+cmp.Or(to, from)) + "\n"
	switch {
	case from == "":
		text += fmt.Sprintf("new file mode %o\n", mode)
	case to == "":
		text += fmt.Sprintf("deleted file mode %o\n", mode)
	}
	return text
}

func writeSides(from, to string) string {
	return "--- " + side("a/", from) + "\n+++ " + side("b/", to) + "\n"
}

func side(prefix, path string) string {
	name := quote(prefix + path)
	switch {
	case path == "":
		return devNull
	case strings.Contains(name, " "):
		return name + "\t" // as git does, to show where the name ends
	}
	return name
}

// quote writes a name that holds unusual bytes in git's C style.
func quote(name string) string {
	var out strings.Builder
	for _, c := range []byte(name) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			fmt.Fprintf(&out, `\%03o`, c)
		} else {
			out.WriteByte(c)
		}
	}
	if out.Len() == len(name) {
		return name
	}
	return `"` + out.String() + `"`
}
