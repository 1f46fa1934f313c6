package doctor

import (
	"context"
	"fmt"

	"github.com/saturday/saturday/shared/backend/source"
	"github.com/saturday/saturday/shared/llm/sourcetools"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// sources reads each outside source once. Some are about a repository, so it needs a checkout.
func (l Laptop) sources(ctx context.Context) (results []Result) {
	if len(l.Settings.Sources) == 0 {
		return nil
	}
	err := l.atHead(ctx, func(checkout *git.Repo, code *snapshot.Snapshot) error {
		about := source.Subject{Repo: checkout.ID(), Code: code, Now: l.Now()}
		probed, err := sourcetools.Probe(ctx, l.Sources, l.Sources.Names(about.Repo), about, l.Mask)
		for _, s := range probed {
			switch {
			case s.Down != "":
				results = append(results, failure(fmt.Errorf("%s cannot be read: %s", s.Name, s.Down), "mend its address or its key in the settings, or remove it")...)
			case l.Settings.Sources[s.Name].Search > 0:
				results = append(results, ok("%s is web search, which costs money and was not tried", s.Name)...)
			default:
				results = append(results, ok("%s answers", s.Name)...)
			}
		}
		return err
	})
	if err != nil {
		return warning("the outside sources were not tried", "run doctor in a checkout that has a commit")
	}
	return results
}
