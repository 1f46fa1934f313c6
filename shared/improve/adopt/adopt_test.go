package adopt_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/store"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/improve/adopt"
)

func version(rule, rest string) []harness.File {
	return []harness.File{{Path: "prompts/a.md", Text: "<!-- locked -->" + rule + "<!-- /locked -->" + rest}}
}

func TestAdoptUndoAndUpgrade(t *testing.T) {
	db := record.Open(store.Memory())
	load := func(shipped []harness.File) adopt.History {
		h, err := adopt.Load(t.Context(), db, harness.New(shipped...))
		if err != nil {
			t.Fatal(err)
		}
		return h
	}
	v0, v1, v2 := version("ask", "0"), version("ask", "1"), version("ask", "2")
	for _, c := range []struct {
		from, to []harness.File
		refusal  string
	}{
		{v0, version("never ask", "1"), "locked"},
		{nil, []harness.File{{Path: "AGENTS.md", Text: "x"}}, "not one of"},
		{v0, v1, ""}, {v0, v1, "already"}, {v0, v2, "not the version"}, {v1, v2, ""},
	} {
		err := db.Update(t.Context(), func(tx *record.Tx) error { return load(v0).Add(tx, "id", time.Time{}, c.from, c.to) })
		if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Fatalf("adopting %v: %v, want %q", c.to, err, c.refusal)
		}
	}
	if overlay := load(version("ask twice", "0")).Overlay(); len(overlay) > 0 {
		t.Errorf("an adopted prompt outlived a change to its locked section: %v", overlay)
	}
	for _, want := range [][]harness.File{v2, v1} {
		h := load(v0)
		err := db.Update(t.Context(), func(tx *record.Tx) error { tx.Delete(h.Latest()); return nil })
		if !slices.Equal(h.Overlay(), want) || err != nil {
			t.Errorf("overlay %v, want %v; undoing it: %v", h.Overlay(), want, err)
		}
	}
	if h := load(v0); h.Latest() != nil || len(h.Overlay()) > 0 {
		t.Errorf("with all undone, the overlay is %v", h.Overlay())
	}
}
