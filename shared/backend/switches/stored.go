package switches

import (
	"context"
	"errors"

	"github.com/saturday/saturday/shared/backend/store"
)

const partition = "switches"

// Stored keeps the switches among the records. One that was never set is as Name.StartsOn says.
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
	// A conflict means that another caller finished, so the loop ends when they all have.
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
