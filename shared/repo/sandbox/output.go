package sandbox

import (
	"bytes"
	"strings"

	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/safety/redact"
)

// More is masked than is shown, so that a secret across a cut is still whole when it is masked.
const (
	maskedBytes = 128 << 10 // at each end
	shownRunes  = 6000      // at each end
	omission    = "\n[The middle of the output is not shown.]\n"
)

// output keeps what a command prints, and calls full once that is more than there is room for.
type output struct {
	kept []byte
	room int
	full func()
}

func (o *output) Write(p []byte) (int, error) {
	fits := min(len(p), o.room-len(o.kept))
	o.kept = append(o.kept, p[:fits]...)
	if fits < len(p) {
		o.full()
	}
	return len(p), nil
}

// lines hands each line that a program prints to watch, and calls stop once watch says so or there is no more room.
type lines struct {
	partial []byte
	room    int
	watch   func(line string) (goOn bool)
	stop    func(Limit)
}

func (l *lines) Write(p []byte) (int, error) {
	if l.room -= len(p); l.room < 0 {
		l.stop(OutputLimit)
		return len(p), nil
	}
	for part := range bytes.Lines(p) {
		if l.partial = append(l.partial, part...); !bytes.HasSuffix(part, []byte("\n")) {
			break
		}
		l.flush()
	}
	return len(p), nil
}

func (l *lines) flush() {
	if len(l.partial) > 0 && !l.watch(string(l.partial)) {
		l.stop(WatchLimit)
	}
	l.partial = l.partial[:0]
}

// Show makes a command's output fit for a person or a model: secrets are masked, control codes removed, and paths
// made relative to codeDir. Of long output it keeps both ends, which hold the first error and the summary.
func Show(mask redact.Masker, text, codeDir string) string {
	if len(text) > 2*maskedBytes {
		text = text[:maskedBytes] + "\n" + text[len(text)-maskedBytes:]
	}
	text = mask.Mask(escape.Terminal(escape.Uncoloured(strings.ToValidUTF8(text, "\uFFFD"))))
	if codeDir != "" {
		text = strings.NewReplacer("file://"+codeDir+"/", "", codeDir+"/", "", codeDir+`\`, "").Replace(text)
	}
	if runes := []rune(text); len(runes) > 2*shownRunes {
		text = string(runes[:shownRunes]) + omission + string(runes[len(runes)-shownRunes:])
	}
	return strings.TrimSpace(text)
}
