package fix

import (
	"context"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/decision"
)

// Cached returns a planner for one request about several findings. It reads each switch, and asks the code host about
// each repository, only once. It is not safe for concurrent use.
func (p Planner) Cached() decision.Builds {
	p.Switches = cachedBoard{p.Switches, map[switches.Name]bool{}}
	if ask, known := p.SetUp, map[string]string{}; ask != nil {
		p.SetUp = func(ctx context.Context, repo *record.Repo) (string, error) {
			return remember(known, repo.ID, func() (string, error) { return ask(ctx, repo) })
		}
	}
	return p
}

type cachedBoard struct {
	switches.Board
	known map[switches.Name]bool
}

func (b cachedBoard) On(ctx context.Context, name switches.Name) (bool, error) {
	return remember(b.known, name, func() (bool, error) { return b.Board.On(ctx, name) })
}

func remember[K comparable, V any](known map[K]V, key K, read func() (V, error)) (V, error) {
	if value, found := known[key]; found {
		return value, nil
	}
	value, err := read()
	if err == nil {
		known[key] = value
	}
	return value, err
}
