// Package textedit applies a model's edit to the text of a file.
package textedit

import (
	"errors"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact"
)

const byteOrderMark = "\ufeff"

// Replace changes the one place where old stands in a file, and keeps the file's encoding, line ends and byte order mark.
//
// It looks for old in the text that the model was shown, with secrets masked. So a model can take a secret
// out of the code, but cannot learn one by trying which texts match.
func Replace(file, old, with string, mask redact.Masker) (string, error) {
	body := strings.TrimPrefix(file, byteOrderMark)
	if _, err := snapshot.Encode([]byte(file), "", ""); err != nil {
		return "", err
	}
	old, with = lf(old), lf(with)
	text := ShownText(file)
	shown := mask.Mask(text)
	at := strings.Index(shown, old)
	switch {
	case at < 0:
		return "", errors.New("old is not in the file; read it again, and copy the text exactly, without line numbers")
	case at != strings.LastIndex(shown, old):
		return "", errors.New("old is in the file more than once; take in more of the lines around it")
	case old == with:
		return "", errors.New("old and new are the same")
	}

	// Only the lines that old touches are written anew.
	lines, shownLines := slices.Collect(strings.Lines(body)), slices.Collect(strings.Lines(shown))
	first, last := strings.Count(shown[:at], "\n"), strings.Count(shown[:at+len(old)-1], "\n")
	written := strings.Replace(strings.Join(shownLines[first:last+1], ""), old, with, 1)
	stored := strings.Join(lines[first:last+1], "")
	if kept := strings.Count(written, redact.Mask); kept > strings.Count(stored, redact.Mask) ||
		kept > 0 && ShownText(stored) != strings.Join(shownLines[first:last+1], "") {
		return "", errors.New("a line with a masked secret can be changed only by taking the secret out")
	}
	written, err := snapshot.Encode([]byte(file), stored, written)
	if err != nil {
		return "", err
	}
	if usesCRLF(lines, first) {
		written = strings.ReplaceAll(written, "\n", "\r\n")
	}
	after := strings.Join(lines[:first], "") + written + strings.Join(lines[last+1:], "")
	if uncovers(text, shown, mask.Mask(ShownText(after))) {
		return "", errors.New("the edit would leave part of a secret behind, where it could no longer be masked; take all of it out")
	}
	return file[:len(file)-len(body)] + after, nil
}

// ShownText is the content of a file as it is read: decoded, and with plain line ends.
func ShownText(stored string) string { return lf(snapshot.Decode([]byte(stored))) }

func lf(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// usesCRLF looks at the line's own ending, or at the previous line's if it is the last and has none.
func usesCRLF(lines []string, i int) bool {
	if i > 0 && !strings.HasSuffix(lines[i], "\n") {
		i--
	}
	return strings.HasSuffix(lines[i], "\r\n")
}

// uncovers reports whether a line that was masked in shown stands unmasked in shownAfter.
func uncovers(text, shown, shownAfter string) bool {
	shownLines := strings.Split(shown, "\n")
	for i, line := range strings.Split(text, "\n") {
		masked := i < len(shownLines) && line != shownLines[i] && strings.TrimSpace(line) != ""
		if masked && strings.Count(shownAfter, line) > strings.Count(shown, line) {
			return true
		}
	}
	return false
}
