// Package adopt keeps the prompts and built-in topics that the owner has taken from searches.
package adopt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/improve/edit"
)

// Why a winner is not adopted.
var (
	ErrForeign = errors.New("not one of Saturday's prompts or built-in topics")
	ErrInUse   = errors.New("in use already")
	ErrStale   = errors.New("not the version that the search measured")
)

// History lists the adoptions of one home, oldest first. They override Saturday's built-in files.
type History struct {
	Adoptions []*record.Adoption
	builtin   []harness.File
}

// Load reads the history, which starts empty.
func Load(ctx context.Context, db *record.DB, builtin harness.Harness) (History, error) {
	all, err := record.List[record.Adoption](ctx, db, "")
	return History{all, builtin.Files()}, err
}

// Check returns why a file cannot be used. It runs on every load, since an upgrade can change a locked section.
func (h History) Check(f harness.File) error {
	shipped, ok := edit.Text(h.builtin, f.Path)
	if !ok {
		return fmt.Errorf("%s is %w", f.Path, ErrForeign)
	}
	return edit.WellFormed(shipped, f)
}

// Overlay returns the adopted files that pass Check.
func (h History) Overlay() []harness.File {
	var overlay harness.Harness
	for _, a := range h.Adoptions {
		overlay = overlay.With(slices.DeleteFunc(slices.Clone(a.Files), func(f harness.File) bool { return h.Check(f) != nil })...)
	}
	return overlay.Files()
}

// Add adopts what a winner changed. The files that it was measured against must be those in use now.
func (h History) Add(tx *record.Tx, search string, at time.Time, incumbent, winner []harness.File) error {
	changed := edit.Changed(incumbent, winner)
	current := harness.New(h.builtin...).With(h.Overlay()...).Files()
	for _, f := range changed {
		if err := h.Check(f); err != nil {
			return err
		}
		measured, _ := edit.Text(incumbent, f.Path)
		switch now, _ := edit.Text(current, f.Path); now {
		case measured:
		case f.Text:
			return fmt.Errorf("this version of %s is %w", f.Path, ErrInUse)
		default:
			return fmt.Errorf("%s, as it is in use, is %w", f.Path, ErrStale)
		}
	}
	tx.Put(&record.Adoption{Place: len(h.Adoptions), Search: search, At: at, Files: changed})
	return nil
}

// Latest returns the adoption that an undo would delete, or nil.
func (h History) Latest() *record.Adoption {
	if len(h.Adoptions) == 0 {
		return nil
	}
	return h.Adoptions[len(h.Adoptions)-1]
}
