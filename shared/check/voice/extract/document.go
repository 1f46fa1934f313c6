// Package extract finds the prose in a file. It stands apart from voice so that a Lambda need not start a Markdown parser.
package extract

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/saturday/saturday/shared/check/voice"
)

// MaxBytes is the size of the largest file that is read.
const MaxBytes = 2 << 20

// Read returns the prose of a file: plain text if its name ends in .txt, and otherwise Markdown.
func Read(name string, in io.Reader) (voice.Prose, error) {
	data, err := io.ReadAll(io.LimitReader(in, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("%s is over %d MiB; split it, and check each part", name, MaxBytes>>20)
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), data)
	if err != nil || bytes.IndexByte(data, 0) >= 0 {
		return nil, fmt.Errorf("%s is binary, or text that is not UTF-8; save its prose as UTF-8 text or Markdown", name)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	if strings.EqualFold(filepath.Ext(name), ".txt") {
		return voice.Plain(text), nil
	}
	return markdown(text), nil
}
