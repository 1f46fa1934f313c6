package sandbox

import (
	"bytes"
	"strings"

	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/safety/redact"
)

// More is kept than is shown, so that a secret across the cut is still whole when it is masked.
const (
	keptBytes  = 256 << 10
	shownRunes = 12_000
)

// output keeps the start of what a command prints, and discards the rest.
type output struct {
	kept bytes.Buffer
	lost bool
}

func (o *output) Write(p []byte) (int, error) {
	room := keptBytes - o.kept.Len()
	o.lost = o.lost || len(p) > room
	o.kept.Write(p[:min(len(p), room)])
	return len(p), nil
}

func (o *output) text(mask redact.Masker) string {
	whole := mask.Mask(escape.Terminal(strings.ToValidUTF8(o.kept.String(), "\uFFFD")))
	shown := escape.Cut(whole, shownRunes)
	if o.lost || shown != whole {
		shown += "\n[The rest of the output is not shown.]"
	}
	return shown
}
