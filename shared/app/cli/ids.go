package cli

import (
	"cmp"
	"context"

	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/wire"
)

// lookup lists the ids of one kind of record that some text may stand for.
type lookup func(ctx context.Context, db *record.DB, text string) ([]string, error)

var (
	findingIDs  lookup = record.Matching[record.Finding]
	buildIDs    lookup = record.Matching[record.Build]
	runIDs      lookup = record.Matching[record.Run]
	proposalIDs lookup = record.Matching[record.Proposal]
)

// fullID completes the start of an id, trying each kind in turn. Text that matches nothing is returned as it is,
// for the command to refuse in its own words.
func fullID(ctx context.Context, db *record.DB, text string, kinds ...lookup) (string, error) {
	for _, kind := range kinds {
		switch ids, err := kind(ctx, db, text); {
		case err != nil:
			return "", err
		case len(ids) == 1:
			return ids[0], nil
		case len(ids) > 1:
			return "", usagef("%s is the start of %d ids, such as %s and %s; give more of it", text, len(ids), ids[0], ids[1])
		}
	}
	return text, nil
}

// patternIDs is the lookup for patterns, which are worked out from corrections and have no record.
func patternIDs(home *wire.Home) lookup {
	return func(ctx context.Context, db *record.DB, text string) (ids []string, err error) {
		repos, err := record.List[record.Repo](ctx, db, "")
		for _, repo := range repos {
			found, unreadable := home.Patterns().ForRepo(ctx, repo.ID)
			err = cmp.Or(err, unreadable)
			for _, pattern := range found.Patterns {
				if record.Starts(pattern.ID, text) {
					ids = append(ids, pattern.ID)
				}
			}
		}
		return ids, err
	}
}
