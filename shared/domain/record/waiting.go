package record

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/backend/store"
	"github.com/saturday/saturday/shared/domain/finding"
)

// Class is what waiting findings are ranked and filtered by.
type Class struct {
	Topic      string           `json:"topic,omitempty"`
	Severity   finding.Severity `json:"severity,omitempty"`
	Reach      finding.Reach    `json:"reach,omitempty"`
	Reproduced bool             `json:"reproduced,omitempty"`
	Doubted    bool             `json:"doubted,omitempty"`
}

func classOf(f finding.Finding) Class {
	return Class{f.Topic, f.Severity, f.Reach, f.Proof.State == finding.Reproduced, f.Doubt != ""}
}

// Compare orders classes as finding.GravestFirst orders their findings, and then by topic.
func (c Class) Compare(other Class) int {
	return cmp.Or(finding.GravestFirst(c.example(), other.example()), cmp.Compare(c.Topic, other.Topic))
}

func (c Class) example() finding.Finding {
	f := finding.Finding{Severity: c.Severity, Reach: c.Reach}
	if c.Reproduced {
		f.Proof.State = finding.Reproduced
	}
	if c.Doubted {
		f.Doubt = "some"
	}
	return f
}

// WaitingGroup is the waiting findings of one class in one repository.
type WaitingGroup struct {
	Class
	// Joined is their ids, longest waiting first, each followed by a space. One string decodes far faster than a list.
	Joined string `json:"ids"`
}

// Len is the number of findings.
func (g WaitingGroup) Len() int { return strings.Count(g.Joined, " ") }

// IDs lists the findings, longest waiting first.
func (g WaitingGroup) IDs() []string { return strings.Fields(g.Joined) }

// WaitingIndex lists a repository's waiting findings, so that a page can count and rank them without reading each one.
// Every commit that changes a finding also updates it.
type WaitingIndex struct {
	Meta
	Tag    string         `json:"tag"`
	Groups []WaitingGroup `json:"groups"`
	// Complete is false if the list would not fit in a record. The findings themselves are then read.
	Complete bool `json:"complete"`
}

func (*WaitingIndex) partition() string { return "waiting" }
func (w *WaitingIndex) key() string     { return w.Tag }

// Waiting lists a repository's waiting findings by class, in no order.
func (db *DB) Waiting(ctx context.Context, repo string) ([]WaitingGroup, error) {
	index, err := db.waitingIndex(ctx, Tag(repo))
	if err != nil {
		return nil, err
	}
	return index.Groups, nil
}

// waitingIndex reads an index, or makes it from the findings if none is stored yet.
func (db *DB) waitingIndex(ctx context.Context, tag string) (*WaitingIndex, error) {
	index, err := Get[WaitingIndex](ctx, db, tag)
	if errors.Is(err, ErrNotFound) {
		index, err = &WaitingIndex{Tag: tag}, nil
	}
	if err != nil || index.Complete {
		return index, err
	}
	all, err := List[Finding](ctx, db, tag+"-")
	slices.SortStableFunc(all, func(a, b *Finding) int { return a.Found.Compare(b.Found) })
	for _, f := range all {
		if f.State == finding.Waiting {
			index.add(f)
		}
	}
	return index, err
}

func (w *WaitingIndex) add(f *Finding) {
	class := classOf(f.Finding)
	at := slices.IndexFunc(w.Groups, func(g WaitingGroup) bool { return g.Class == class })
	if at < 0 {
		at, w.Groups = len(w.Groups), append(w.Groups, WaitingGroup{Class: class})
	}
	w.Groups[at].Joined += f.ID + " "
}

// set lists a finding or takes it off the list, and reports whether that changed anything.
func (w *WaitingIndex) set(f *Finding, waits bool) (changed bool) {
	for i, g := range w.Groups {
		// Every id starts with the tag, so none is the end of another.
		before, after, listed := strings.Cut(g.Joined, f.ID+" ")
		if !listed {
			continue
		}
		if waits && g.Class == classOf(f.Finding) {
			return false
		}
		if w.Groups[i].Joined, changed = before+after, true; before+after == "" {
			w.Groups = slices.Delete(w.Groups, i, i+1)
		}
		break
	}
	if waits {
		w.add(f)
	}
	return changed || waits
}

// fit marks the index as complete, or empties it if it is too large to store.
func (w *WaitingIndex) fit() error {
	w.Complete = true
	data, err := encode(w)
	if len(data) > store.MaxValue {
		w.Groups, w.Complete = nil, false
	}
	return err
}

// indexChanges returns the writes that keep the indexes true once changes are made.
func (db *DB) indexChanges(ctx context.Context, changes []change) ([]change, error) {
	indexes := map[string]*WaitingIndex{}
	var writes Tx
	for _, c := range changes {
		f, isFinding := c.record.(*Finding)
		if !isFinding {
			continue
		}
		tag, _, _ := strings.Cut(f.ID, "-")
		if indexes[tag] == nil {
			index, err := db.waitingIndex(ctx, tag)
			if err != nil {
				return nil, err
			}
			indexes[tag] = index
		}
		if index := indexes[tag]; index.set(f, !c.remove && f.State == finding.Waiting) || !index.Complete {
			writes.Put(index)
		}
	}
	for _, index := range indexes {
		if err := index.fit(); err != nil {
			return nil, err
		}
	}
	return writes.changes, nil
}
