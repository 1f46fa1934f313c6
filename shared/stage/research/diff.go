package research

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/repotools"
)

const (
	diffBytes   = 30_000
	diffContext = 8
)

type diffArguments struct {
	Path string `json:"path" jsonschema:"a changed file"`
}

func (c *Changes) tool(now repotools.Explorer) agent.Tool {
	return agent.NewTool("diff", "Show how a file changed since the last audit. Ask for several files in one turn.",
		func(ctx context.Context, a diffArguments) (string, error) {
			return c.diff(ctx, now, repotools.Clean(a.Path))
		})
}

func (c *Changes) diff(ctx context.Context, now repotools.Explorer, file string) (string, error) {
	lines, err := now.Lines(ctx, file)
	if err != nil {
		return "", err
	}
	before, err := c.Before()
	if err != nil {
		return "", errors.New("the commit that was last audited can no longer be had; read the changed files instead")
	}
	old := ""
	if _, existed := before.Stat(file); existed {
		oldLines, err := repotools.Of(before, now.Mask, nil).Lines(ctx, file)
		if err != nil {
			return "", err
		}
		old = strings.Join(oldLines, "\n") + "\n"
	}
	diff, err := udiff.ToUnified("before/"+file, file, old, udiff.Lines(old, strings.Join(lines, "\n")+"\n"), diffContext)
	if err != nil {
		return "", err
	}
	// A whole diff deals with the file, and one that is cut with none of it.
	sight := coverage.Read{Path: file, From: 1, Lines: len(lines)}
	if len(diff) <= diffBytes {
		sight.To = len(lines)
	}
	now.Shown(sight)
	switch {
	case diff == "":
		return "Its text has not changed.", nil
	case len(diff) > diffBytes:
		return fmt.Sprintf("%s\n[Cut here: %d more bytes. Read the file for the rest.]", strings.ToValidUTF8(diff[:diffBytes], ""), len(diff)-diffBytes), nil
	}
	return diff, nil
}
