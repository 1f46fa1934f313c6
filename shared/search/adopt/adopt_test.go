package adopt_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/blob"
	"github.com/saturday/saturday/shared/harness"
	"github.com/saturday/saturday/shared/search/adopt"
)

func version(rule, rest string) []harness.File {
	return []harness.File{{Path: "prompts/a.md", Text: "<!-- locked -->" + rule + "<!-- /locked -->" + rest}}
}

func TestAdoptUndoAndUpgrade(t *testing.T) {
	blobs := blob.Memory()
	load := func(shipped []harness.File) *adopt.History {
		h, err := adopt.Load(t.Context(), blobs, harness.New(shipped...))
		if err != nil {
			t.Fatal(err)
		}
		return h
	}
	v0, v1, v2 := version("ask", "0"), version("ask", "1"), version("ask", "2")
	h := load(v0)
	for _, c := range []struct {
		from, to []harness.File
		refusal  string
	}{
		{v0, version("never ask", "1"), "locked"},
		{nil, []harness.File{{Path: "AGENTS.md", Text: "x"}}, "not one of"},
		{v0, v1, ""}, {v0, v1, "already"}, {v0, v2, "has changed"}, {v1, v2, ""},
	} {
		if err := h.Add("id", time.Time{}, c.from, c.to); (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Fatalf("adopting %v: %v, want %q", c.to, err, c.refusal)
		}
	}
	if err := h.Save(t.Context(), blobs); err != nil {
		t.Fatal(err)
	}
	if overlay := load(version("ask twice", "0")).Overlay(); len(overlay) > 0 {
		t.Errorf("an adopted prompt outlived a change to its locked section: %v", overlay)
	}
	h = load(v0)
	for _, want := range [][]harness.File{v2, v1, nil} {
		got := h.Overlay()
		if _, err := h.Undo(); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("overlay %v, want %v; undoing it: %v", got, want, err)
		}
	}
}
