package repotools

import (
	"context"
	"errors"

	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact"
)

// DependencyTools are list, read and search over the source of the installed packages. Each call asks open for it.
func DependencyTools(open func() (*snapshot.Snapshot, error), mask redact.Masker) []agent.Tool {
	read := func(x Explorer, ctx context.Context, a readArguments) (string, error) {
		shown, err := x.read(ctx, a)
		return shown.Text, err // these lines are no part of the repository's coverage
	}
	search := func(x Explorer, ctx context.Context, a searchArguments) (string, error) {
		if Clean(a.In) == "" {
			return "", errors.New("say which package to search, with in")
		}
		return x.search(ctx, a)
	}
	return []agent.Tool{
		agent.NewTool("list_dependency", "Like list, for the installed packages' source. It lies below go/, node_modules/, site-packages/ or crates/.", over(open, mask, Explorer.list)),
		agent.NewTool("read_dependency", "Like read, for a file of an installed package. Use it to learn what a library really does. Its text cannot be cited as evidence.", over(open, mask, read)),
		agent.NewTool("search_dependency", "Like search, inside one installed package, which `in` must name.", over(open, mask, search)),
	}
}

func over[A any](open func() (*snapshot.Snapshot, error), mask redact.Masker, tool func(Explorer, context.Context, A) (string, error)) func(context.Context, A) (string, error) {
	return func(ctx context.Context, a A) (text string, err error) {
		agent.Unlocked(ctx, func() {
			var packages *snapshot.Snapshot
			if packages, err = open(); err == nil {
				text, err = tool(Of(packages, mask), ctx, a)
			}
		})
		return text, err
	}
}
