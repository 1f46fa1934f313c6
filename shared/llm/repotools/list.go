package repotools

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/repo/snapshot"
)

const listRows = 200

type listArguments struct {
	Path string `json:"path,omitempty" jsonschema:"a folder, or a glob such as src/**/*.go; the root by default"`
	Skip int    `json:"skip,omitempty" jsonschema:"how many rows to skip, to page through a long list"`
}

func (x Explorer) list(_ context.Context, a listArguments) (string, error) {
	code, where := x.Code(), Clean(a.Path)
	var rows []string
	if where == "" || code.IsDir(where) {
		rows = folder(code.Entries(), where)
	} else {
		for _, e := range code.Glob(where) {
			rows = append(rows, row(e))
		}
	}
	if len(rows) == 0 {
		return "", fmt.Errorf("nothing matches %s; use ** to look in every folder", where)
	}
	if a.Skip >= len(rows) {
		return "", fmt.Errorf("skip=%d is past the end: the list has %d rows", a.Skip, len(rows))
	}
	return page(rows, max(a.Skip, 0)), nil
}

// Outline shows files within a budget of rows: all of them if they fit, else the first ones and the folders of the rest.
func Outline(entries []snapshot.Entry, rows int) string {
	var lines []string
	shown := len(entries)
	if shown > rows {
		shown = rows * 3 / 4
	}
	for _, e := range entries[:shown] {
		lines = append(lines, row(e))
	}
	if rest := slices.Clone(entries[shown:]); len(rest) > 0 {
		slices.SortFunc(rest, func(a, b snapshot.Entry) int { return strings.Compare(a.Path, b.Path) })
		lines = append(lines, fmt.Sprintf("and %d more, in:", len(rest)))
		folders := folder(rest, "")
		lines = append(lines, folders[:min(len(folders), rows-shown)]...)
	}
	return strings.Join(lines, "\n")
}

// folder lists what is directly in dir. Entries are sorted, so a subfolder's files are together.
func folder(entries []snapshot.Entry, dir string) []string {
	if dir != "" {
		dir += "/"
	}
	var rows []string
	current, count := "", 0
	for _, e := range entries {
		rest, inside := strings.CutPrefix(e.Path, dir)
		name, _, nested := strings.Cut(rest, "/")
		switch {
		case !inside:
		case !nested:
			rows, current = append(rows, row(e)), ""
		case name == current:
			count++
			rows[len(rows)-1] = fmt.Sprintf("%s%s/ (%d files)", dir, name, count)
		default:
			rows, current, count = append(rows, dir+name+"/ (1 file)"), name, 1
		}
	}
	return rows
}

func row(e snapshot.Entry) string {
	switch e.Mode {
	case snapshot.Symlink:
		return e.Path + " (symlink)"
	case snapshot.Submodule:
		return e.Path + " (submodule)"
	default:
		return fmt.Sprintf("%s (%d KB)", e.Path, (e.Size+1023)/1024)
	}
}

func page(rows []string, skip int) string {
	end := min(skip+listRows, len(rows))
	text := strings.Join(rows[skip:end], "\n")
	if end < len(rows) {
		text += fmt.Sprintf("\n[Cut here: %d more. Go on with skip=%d.]", len(rows)-end, end)
	}
	return text
}
