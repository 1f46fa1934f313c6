package record

import (
	"context"
	"strings"
)

// minShort is the shortest start of an id that is looked for after the repository's tag.
const minShort = 3

// Matching lists the keys of the records that a person may mean by text: the key itself if there is one, or else all that it starts.
func Matching[T any, P pointer[T]](ctx context.Context, db *DB, text string) (keys []string, err error) {
	if exact, err := Find[T, P](ctx, db, text); exact != nil && err == nil {
		return []string{text}, nil
	}
	all, err := List[T, P](ctx, db, "")
	for _, one := range all {
		if Starts(one.key(), text) {
			keys = append(keys, one.key())
		}
	}
	return keys, err
}

// Starts reports whether text is the start of an id, or of its part after the repository's tag. Letter case does not count.
func Starts(id, text string) bool {
	id, text = strings.ToLower(id), strings.ToLower(text)
	_, own, _ := strings.Cut(id, "-")
	return strings.HasPrefix(id, text) || (len(text) >= minShort && strings.HasPrefix(own, text))
}
