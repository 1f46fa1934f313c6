package switches

import (
	"context"
	"errors"

	"github.com/saturday/saturday/shared/backend/store"
)

const partition = "switches"

// Stored keeps the switches in the record store. One that was never set has the value of Name.StartsOn.
func Stored(backend store.Backend) Board { return stored{backend} }

type stored struct{ backend store.Backend }

func (s stored) On(ctx context.Context, name Name) (bool, error) {
	if err := name.Check(); err != nil {
		return false, err
	}
	item, err := s.backend.Get(ctx, partition, string(name))
	switch {
	case errors.Is(err, store.ErrNotFound):
		return name.StartsOn(), nil
	case err != nil:
		return false, err
	}
	return ParseWord(string(item.Value))
}

func (s stored) Set(ctx context.Context, name Name, on bool) error {
	if err := name.Check(); err != nil {
		return err
	}
	// A conflict means that another caller's write succeeded, so the loop cannot go on for ever.
	for {
		item, err := s.backend.Get(ctx, partition, string(name))
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		write := store.Write{Partition: partition, Key: string(name), Version: item.Version, Value: []byte(Word(on))}
		if err := s.backend.Commit(ctx, []store.Write{write}); !errors.Is(err, store.ErrConflict) {
			return err
		}
	}
}
