package patch

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const devNull = "/dev/null"

var errPrefix = errors.New("its names must start with a/ and b/, as they do without --no-prefix")

// header is the lines of one file's diff that come before its hunks.
type header struct {
	lines  []string
	fields map[string]string // the rest of each line, by the words it starts with
}

func (h header) text() string { return strings.Join(h.lines, "") }

func (h header) has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { _, ok := h.fields[key]; return ok })
}

func (h header) changesWithoutLines() bool {
	return !h.has("--- ", "+++ ") && h.has("new file mode ", "deleted file mode ", "new mode ", "rename to ", "copy to ")
}

// header reads the header at the scanner's place.
func (s *scanner) header() (header, error) {
	if !hasPrefix(s.peek(0), gitHeader) {
		lines, err := asGitHeader(s.peek(0), s.peek(1))
		if err != nil {
			return header{}, err
		}
		s.at += 2
		return (&scanner{lines: lines}).header()
	}
	keys := []string{
		"--- ", "+++ ", "index ", "old mode ", "new mode ", "new file mode ", "deleted file mode ", "copy from ", "copy to ",
		"rename from ", "rename to ", "rename old ", "rename new ", "similarity index ", "dissimilarity index ",
	}
	h := header{fields: map[string]string{}}
	for key := gitHeader; ; {
		if h.has(key) {
			return header{}, fmt.Errorf("its header has two %q lines", strings.TrimSpace(key))
		}
		h.lines = append(h.lines, s.peek(0))
		h.fields[key] = strings.TrimSuffix(s.peek(0)[len(key):], "\n")
		s.at++
		i := slices.IndexFunc(keys, func(key string) bool { return hasPrefix(s.peek(0), key) })
		if i < 0 {
			return h, nil
		}
		key = keys[i]
	}
}

// asGitHeader rewrites the header of a plain unified diff as git would have written it.
func asGitHeader(minus, plus string) ([]string, error) {
	from, fromOK := sideName(minus[len("--- "):])
	to, toOK := sideName(plus[len("+++ "):])
	if !fromOK || !toOK || from+to == "" {
		return nil, errPrefix
	}
	return slices.Collect(strings.Lines(writeHeader(from, to, Regular) + writeSides(from, to))), nil
}

// agrees checks that every line of the header is consistent with f.
func (h header) agrees(f File) error {
	created, deleted := h.has("new file mode "), h.has("deleted file mode ")
	renamed, copied := h.has("rename from ", "rename to "), h.has("copy from ", "copy to ")
	remoded := h.has("old mode ", "new mode ")
	switch {
	case h.has("rename old ", "rename new "), renamed && copied, created && deleted,
		(created || deleted) && (renamed || copied || remoded),
		created != (f.From == ""), deleted != (f.To == ""),
		(created || deleted || remoded) && strings.Contains(strings.TrimSpace(h.fields["index "]), " "),
		h.has("old mode ") != h.has("new mode "), h.has("--- ") != h.has("+++ "), len(f.Hunks) > 0 && !h.has("--- "):
		return errors.New("its header contradicts itself, or lacks a line")
	case (len(f.Names()) == 2) != (renamed || copied):
		return errors.New("its names differ, or it is a rename to the same name")
	}
	for key, want := range map[string]string{"--- ": f.From, "+++ ": f.To} {
		if name, ok := sideName(h.fields[key]); h.has(key) && (!ok || name != want) {
			return errPrefix
		}
	}
	names := f.Names()
	if !spells(h.fields[gitHeader], names[0], names[len(names)-1]) {
		return errors.New("its first line does not name the same files as the rest, after a/ and b/")
	}
	return nil
}

// spells reports whether text, the rest of a "diff --git" line, is these two names.
func spells(text, from, to string) bool {
	// A name may hold spaces, so the split is found from the name and not the other way round.
	cut := min(len("a/"+from), len(text))
	if quoted, err := strconv.QuotedPrefix(text); err == nil && text[0] == '"' {
		cut = len(quoted)
	}
	first, firstOK := unprefix(text[:cut])
	rest, spaced := strings.CutPrefix(text[cut:], " ")
	second, secondOK := unprefix(rest)
	// The same letter on both sides is a real folder, in a diff made without prefixes.
	return firstOK && secondOK && spaced && first == from && second == to &&
		strings.TrimPrefix(text, `"`)[0] != strings.TrimPrefix(rest, `"`)[0]
}

// sideName reads the name on a --- or +++ line. It is empty for a file that does not exist.
func sideName(text string) (string, bool) {
	text, _, _ = strings.Cut(strings.TrimSuffix(text, "\n"), "\t")
	if text == devNull {
		return "", true
	}
	return unprefix(text)
}

// unprefix drops the quotes around a name, and a/, b/ or one of the letters of diff.mnemonicPrefix.
func unprefix(text string) (string, bool) {
	if strings.HasPrefix(text, `"`) {
		text, _ = strconv.Unquote(text) // empty when malformed
	}
	if len(text) < 3 || text[1] != '/' || !strings.Contains("abciow12", text[:1]) {
		return "", false
	}
	return text[2:], true
}
