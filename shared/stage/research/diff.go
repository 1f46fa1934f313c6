package research

import (
	"cmp"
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
	return agent.NewReadingTool("diff", "Show how a file changed since the last audit. Ask for several files in one turn.",
		func(ctx context.Context, a diffArguments) (agent.Output, error) {
			return c.diff(ctx, now, repotools.Clean(a.Path))
		})
}

func (c *Changes) diff(ctx context.Context, now repotools.Explorer, file string) (agent.Output, error) {
	lines, err := now.Lines(ctx, file)
	if err != nil {
		return agent.Output{}, err
	}
	before, err := c.Before()
	if err != nil {
		return agent.Output{}, errors.New("the commit that was last audited can no longer be had; read the changed files instead")
	}
	old := ""
	if _, existed := before.Stat(file); existed {
		oldLines, err := repotools.Of(before, now.Mask).Lines(ctx, file)
		if err != nil {
			return agent.Output{}, err
		}
		old = strings.Join(oldLines, "\n") + "\n"
	}
	diff, err := udiff.ToUnified("before/"+file, file, old, udiff.Lines(old, strings.Join(lines, "\n")+"\n"), diffContext)
	if err != nil {
		return agent.Output{}, err
	}
	if len(diff) > diffBytes { // a diff that is cut covers none of the file
		return agent.Output{Text: fmt.Sprintf("%s\n[Cut here: %d more bytes. Read the file for the rest.]", strings.ToValidUTF8(diff[:diffBytes], ""), len(diff)-diffBytes)}, nil
	}
	whole := coverage.Read{Path: file, From: 1, To: len(lines), Lines: len(lines)}
	return agent.Output{Text: cmp.Or(diff, "Its text has not changed."), Shown: []coverage.Read{whole}}, nil
}
