// Package adopt keeps the prompts and built-in topics that the owner has taken from searches.
package adopt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/blob"
	"github.com/saturday/saturday/shared/harness"
	"github.com/saturday/saturday/shared/record"
	"github.com/saturday/saturday/shared/search/edit"
)

const key = "adopted.json"

// ErrForeign refuses a winner whose files are not Saturday's own.
var ErrForeign = errors.New("not one of Saturday's prompts or built-in topics")

// Adoption is the files taken from one search.
type Adoption struct {
	Search string         `json:"search"`
	At     time.Time      `json:"at"`
	Files  []harness.File `json:"files"`
}

// History is every adoption, oldest first, over the harness that Saturday ships.
type History struct {
	Adoptions []Adoption `json:"adoptions"`
	builtin   []harness.File
}

// Load reads the history, which starts empty.
func Load(ctx context.Context, blobs blob.Store, builtin harness.Harness) (*History, error) {
	h, err := record.Load[History](ctx, blobs, key)
	if errors.Is(err, blob.ErrNotFound) {
		h, err = &History{}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%w; remove that file from Saturday's home to go back to the built-in prompts", err)
	}
	h.builtin = builtin.Files()
	return h, nil
}

// Save stores the history.
func (h *History) Save(ctx context.Context, blobs blob.Store) error {
	return record.Save(ctx, blobs, key, h)
}

// Check says why a file may not be used. It is asked on every load, since an upgrade can change a locked section.
func (h *History) Check(f harness.File) error {
	shipped, ok := edit.Text(h.builtin, f.Path)
	if !ok {
		return fmt.Errorf("%s is %w", f.Path, ErrForeign)
	}
	return edit.WellFormed(shipped, f)
}

// Overlay is the adopted files that may be used. Where there is none, the built-in file stands.
func (h *History) Overlay() []harness.File {
	if h == nil {
		return nil
	}
	var overlay harness.Harness
	for _, a := range h.Adoptions {
		overlay = overlay.With(slices.DeleteFunc(slices.Clone(a.Files), func(f harness.File) bool { return h.Check(f) != nil })...)
	}
	return overlay.Files()
}

// Add adopts what a winner changed. The files that it was measured against must be those in use now.
func (h *History) Add(search string, at time.Time, incumbent, winner []harness.File) error {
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
			return fmt.Errorf("this version of %s is in use already", f.Path)
		default:
			return fmt.Errorf("%s has changed since that search, so its result no longer holds; search again", f.Path)
		}
	}
	h.Adoptions = append(h.Adoptions, Adoption{Search: search, At: at, Files: changed})
	return nil
}

// Undo takes back the latest adoption.
func (h *History) Undo() (Adoption, error) {
	last := len(h.Adoptions) - 1
	if last < 0 {
		return Adoption{}, errors.New("nothing is adopted, so there is nothing to undo")
	}
	undone := h.Adoptions[last]
	h.Adoptions = h.Adoptions[:last]
	return undone, nil
}
