package cloud

import (
	"strings"
	"testing"

	"github.com/saturday/saturday/evals/cloud/rig"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/stage/build"
)

// adoptEveryPrompt adds a line to each, and returns the check that the model was asked nothing without it.
func adoptEveryPrompt(t *testing.T, w *rig.World) (check func()) {
	const line = "The owner adopted this."
	adoption := &record.Adoption{}
	for _, f := range flow.Builtin().With(build.Prompts()...).Files() {
		if strings.HasPrefix(f.Path, harness.PromptDir) {
			adoption.Files = append(adoption.Files, harness.File{Path: f.Path, Text: f.Text + "\n" + line})
		}
	}
	if err := w.DB.Update(t.Context(), func(tx *record.Tx) error { tx.Put(adoption); return nil }); err != nil {
		t.Fatal(err)
	}
	return func() {
		for _, request := range w.Model.Requests() {
			says(t, request.System, line)
		}
	}
}
