// Package repotools gives a model read-only tools over a snapshot and its history.
// They cannot open a secret file, and they mask the secrets in what they show.
package repotools

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/repo/history"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact"
)

// Explorer is a model's view of the code.
type Explorer struct {
	// Code returns the snapshot to look at. It is a function because a build's edits replace the snapshot.
	Code func() *snapshot.Snapshot
	Mask redact.Masker
	// History leads to the snapshot's commit. It is nil if there is none.
	History history.Source
	// Base is the commit that changes are measured from. It may be empty.
	Base string
}

// Of explores a snapshot that does not change.
func Of(code *snapshot.Snapshot, mask redact.Masker) Explorer {
	return Explorer{Code: func() *snapshot.Snapshot { return code }, Mask: mask}
}

// Tools returns list, read and search, and with a history also diff, log, blame and read_old.
func (x Explorer) Tools() []agent.Tool {
	tools := []agent.Tool{
		agent.NewTool("list", "List a folder, or the files that match a glob, with their sizes.", x.list),
		agent.NewReadingTool("read", fmt.Sprintf(
			"Read a file with line numbers. It shows up to %d lines and says so when there is more. Read several files in one turn.", readLines), x.read),
		agent.NewTool("search", "Find the lines that match a regular expression (RE2, one line at a time).", x.search),
	}
	if x.History != nil {
		tools = append(tools, x.historyTools()...)
	}
	return tools
}

// Lines returns a file's lines as a model may see them.
func (x Explorer) Lines(ctx context.Context, file string) ([]string, error) {
	code := x.Code()
	if redact.IsFile(file) {
		return nil, fmt.Errorf("%s may hold secrets and cannot be read", file)
	}
	text, err := code.Text(ctx, file)
	switch {
	case errors.Is(err, snapshot.ErrNotFound) && code.IsDir(file):
		return nil, fmt.Errorf("%s is a folder; list it", file)
	case errors.Is(err, snapshot.ErrNotFound):
		return nil, fmt.Errorf("there is no file %s%s", file, namesakes(code, file))
	case err != nil:
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(x.Mask.Mask(text), "\n"), "\n"), nil
}

// namesakes helps a model that guessed the folder wrong.
func namesakes(code *snapshot.Snapshot, file string) string {
	var found []string
	for _, e := range code.Entries() {
		if strings.EqualFold(path.Base(e.Path), path.Base(file)) && len(found) < 5 {
			found = append(found, e.Path)
		}
	}
	if len(found) == 0 {
		return ""
	}
	return "; files of that name: " + strings.Join(found, ", ")
}

// Clean turns the ways a model writes a path into the snapshot's own. The root is the empty string.
func Clean(file string) string {
	return strings.TrimPrefix(path.Clean("/"+strings.TrimSpace(file)), "/")
}

// clip shortens a line that would flood the prompt, such as minified code.
func clip(line string, bytes int) string {
	if len(line) <= bytes {
		return line
	}
	return fmt.Sprintf("%s [line cut; %d more bytes]", strings.ToValidUTF8(line[:bytes], ""), len(line)-bytes)
}
