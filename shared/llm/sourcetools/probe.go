package sourcetools

import (
	"context"

	"github.com/saturday/saturday/shared/backend/source"
	"github.com/saturday/saturday/shared/check/harnesslint"
	"github.com/saturday/saturday/shared/safety/redact"
)

// Probe reads some sources once and keeps nothing, to see which can be reached. Web search costs money, and is not tried.
func Probe(ctx context.Context, sources source.Catalogue, names []string, about source.Subject, mask redact.Masker) ([]harnesslint.Source, error) {
	t := Tools{Stored: &source.Documents{}, Names: names, Sources: sources, About: about, Mask: mask}
	if err := t.Gather(ctx); err != nil {
		return nil, err
	}
	probed := make([]harnesslint.Source, len(names))
	for i, name := range names {
		probed[i] = harnesslint.Source{Name: name, Down: t.Stored.Sources[name].Down}
	}
	return probed, nil
}
