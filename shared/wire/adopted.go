package wire

import "github.com/saturday/saturday/shared/harness"

// Adopted is the prompts and built-in topics that the owner has adopted, as an overlay for the flow.
func (h *Home) Adopted() []harness.File { return h.Adoptions.Overlay() }
