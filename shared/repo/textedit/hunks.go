package textedit

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/saturday/saturday/shared/safety/redact"
)

// Hunks shows how a text changed, as a unified diff without its heading. It masks both texts before it compares
// them, since a part of a secret may not look like one.
func Hunks(before, after string, mask redact.Masker) string {
	return strings.TrimPrefix(udiff.Unified("a", "b", mask.Mask(before), mask.Mask(after)), "--- a\n+++ b\n")
}
