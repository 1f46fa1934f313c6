package patch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/saturday/saturday/shared/repo/snapshot"
)

// ErrMismatch is the error for a patch that was not made against the base it is applied to.
var ErrMismatch = errors.New("the patch does not apply")

// Apply returns the changes that the patch makes to base, by path. Every hunk must fit exactly where it
// says it does. A change to a mode, a link, a submodule or a binary file is an error: a Change cannot hold it.
func (p Patch) Apply(ctx context.Context, base *snapshot.Snapshot) ([]snapshot.Change, error) {
	d := draft{base, map[string]snapshot.Change{}}
	for _, f := range p.Files {
		if err := d.apply(ctx, f); err != nil {
			return nil, err
		}
	}
	var changes []snapshot.Change
	for _, name := range slices.Sorted(maps.Keys(d.changes)) {
		if _, existed := base.Stat(name); existed || !d.changes[name].Delete {
			changes = append(changes, d.changes[name])
		}
	}
	after := base.With(changes...)
	for _, c := range changes {
		if !c.Delete && clashes(after, c.Path) {
			return nil, mismatch(c.Path, "would make one name both a file and a folder")
		}
	}
	return changes, nil
}

// draft is a base with the changes made so far.
type draft struct {
	base    *snapshot.Snapshot
	changes map[string]snapshot.Change
}

func (d draft) apply(ctx context.Context, f File) error {
	old, _ := d.base.Stat(f.From)
	_, changed := d.changes[f.From]
	switch {
	case f.Copy && changed: // a single diff would copy the old text, and a series the new
		return mismatch(f.From, "is both changed and copied")
	case f.Binary, f.parsed == nil, old.Mode == snapshot.Symlink, old.Mode == snapshot.Submodule:
		return mismatch(f.Path(), "is not a plain text file")
	case f.NewMode != 0 && (f.From != "" || f.NewMode != Regular), old.Mode == snapshot.Executable && len(f.Names()) == 2:
		return mismatch(f.Path(), "needs its mode set")
	case f.From != "" && !d.exists(f.From):
		return mismatch(f.From, "does not exist")
	case f.To != "" && f.To != f.From && d.exists(f.To):
		return mismatch(f.To, "exists already")
	}
	before, err := d.read(ctx, f.From)
	if err != nil {
		return err
	}
	var after bytes.Buffer
	if err := gitdiff.Apply(&after, bytes.NewReader(before), f.parsed); err != nil {
		return mismatch(f.Path(), "differs from what the patch expects: "+err.Error())
	}
	if f.To == "" && after.Len() > 0 {
		return mismatch(f.From, "holds more than the patch deletes")
	}
	if f.Removes() {
		d.changes[f.From] = snapshot.Change{Path: f.From, Delete: true}
	}
	if f.To != "" {
		d.changes[f.To] = snapshot.Change{Path: f.To, Data: after.Bytes()}
	}
	return nil
}

func (d draft) exists(name string) bool {
	if c, changed := d.changes[name]; changed {
		return !c.Delete
	}
	_, ok := d.base.Stat(name)
	return ok
}

func (d draft) read(ctx context.Context, name string) ([]byte, error) {
	if c, changed := d.changes[name]; changed || name == "" {
		return c.Data, nil
	}
	return d.base.Bytes(ctx, name)
}

// clashes reports whether a file is a folder too, or lies below another file.
func clashes(code *snapshot.Snapshot, name string) bool {
	for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if _, isFile := code.Stat(dir); isFile {
			return true
		}
	}
	return code.IsDir(name)
}

func mismatch(name, why string) error { return fmt.Errorf("%w: %q %s", ErrMismatch, name, why) }
