package wire

import (
	"context"

	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/harness"
	"github.com/saturday/saturday/shared/search/adopt"
	"github.com/saturday/saturday/shared/stage/build"
)

// Adopted is the prompts and built-in topics that the owner has adopted, as an overlay for the flow.
func (h *Home) Adopted() []harness.File { return h.Adoptions.Overlay() }

// LoadAdoptions reads Adoptions afresh.
func (h *Home) LoadAdoptions(ctx context.Context) (err error) {
	h.Adoptions, err = adopt.Load(ctx, h.Desk.Blobs, flow.Builtin().With(build.Prompts()...))
	return err
}
