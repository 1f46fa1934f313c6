package record

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/backend/store"
	"github.com/saturday/saturday/shared/domain/finding"
)

// Format is the version of every stored record and document. Adding a field keeps it. Any other change
// raises it, adds a migration below, and adds a fixture of the new version beside the old ones in testdata.
const Format = 1

// migration rewrites the data of one kind of record from one format to the next.
type migration func(kind string, data json.RawMessage) (json.RawMessage, error)

// migrations lists the steps between formats: the first leads from 1 to 2. Records are migrated as they are read.
func migrations() []migration { return nil }

type envelope struct {
	Format int             `json:"format"`
	Data   json.RawMessage `json:"data"`
}

func encode[T any](value T) ([]byte, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return json.Marshal(envelope{Format: Format, Data: data})
}

func decode[T any, P pointer[T]](item store.Item) (P, error) {
	value, err := unwrap[T](item.Partition, item.Value, migrations())
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", item.Partition, item.Key, err)
	}
	P(value).meta().version = item.Version
	return value, nil
}

func unwrap[T any](kind string, stored []byte, steps []migration) (*T, error) {
	var e envelope
	err := json.Unmarshal(stored, &e)
	if err != nil || e.Format < 1 {
		return nil, fmt.Errorf("the stored data is damaged: %.40q", stored)
	}
	if e.Format > len(steps)+1 {
		return nil, fmt.Errorf("it was stored in format %d by a newer Saturday; upgrade to read it", e.Format)
	}
	for _, step := range steps[e.Format-1:] {
		if e.Data, err = step(kind, e.Data); err != nil {
			return nil, err
		}
	}
	value := new(T)
	if err := json.Unmarshal(e.Data, value); err != nil {
		return nil, err
	}
	finding.FillOrigins(value)
	return value, nil
}

// Save stores a document that is too large for a record, in the same versioned form.
func Save[T any](ctx context.Context, blobs blob.Store, key string, document T) error {
	data, err := encode(document)
	if err != nil {
		return err
	}
	return blobs.Put(ctx, key, data)
}

// Add stores a document in a folder, named by its content, and returns its key. A worker that has lost its
// lease can then never overwrite the document that a record points at.
func Add[T any](ctx context.Context, blobs blob.Store, folder string, document T) (key string, err error) {
	data, err := encode(document)
	if err != nil {
		return "", err
	}
	key = folder + "/" + digest(16, string(data)) + ".json"
	return key, blobs.Put(ctx, key, data)
}

// Load reads what Save or Add stored.
func Load[T any](ctx context.Context, blobs blob.Store, key string) (*T, error) {
	data, err := blobs.Get(ctx, key)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", key, err)
	}
	document, err := unwrap[T](key, data, migrations())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	return document, nil
}
