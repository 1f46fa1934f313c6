package patch

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes is the size of the largest patch that is read.
const MaxBytes = 16 << 20

// ErrEmpty is the error for text that holds no diff.
var ErrEmpty = errors.New("there is no diff in it; make one with git diff --no-color, or git format-patch")

const gitHeader = "diff --git "

var (
	hunkHeader = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^@@ -\d{1,9}(?:,(\d{1,9}))? \+\d{1,9}(?:,(\d{1,9}))? @@`)
	})
	// notProse matches a line outside any diff that is part of a change, or hides one from all but git am.
	notProse = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(@@+ -|diff --(cc|combined) |GIT binary patch|(Binary f|F)iles .* differ\s*$|Only in .*: |` +
			`Submodule \S+ [0-9a-f]+\.\.|\*{15}\s*$|(rename|copy) (from|to) \S+\s*$|(old|new|new file|deleted file) mode \d|` +
			`(?i:content-transfer-encoding:\s*(base64|quoted-printable)))`)
	})
)

// Parse reads a git diff, a format-patch mail or series, or a unified diff with a/ and b/ before its names.
func Parse(data []byte) (Patch, error) {
	if len(data) > MaxBytes {
		return Patch{}, fmt.Errorf("it is larger than %d MB; split it", MaxBytes>>20)
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return Patch{}, err
	}
	s := scanner{lines: splitLines(string(data))}
	var p Patch
	for s.at < len(s.lines) {
		start := s.at
		switch {
		case s.atFile():
			f, err := s.file()
			if err != nil {
				return Patch{}, fmt.Errorf("the diff at line %d: %w; make it again with git diff", start+1, explainDamage(s.lines[start], err))
			}
			p.Files = append(p.Files, f)
		case notProse().MatchString(s.peek(0)):
			return Patch{}, fmt.Errorf("line %d belongs to a change that cannot be read; make the patch again with plain git diff", start+1)
		default:
			s.at++
		}
	}
	if len(p.Files) == 0 {
		return Patch{}, ErrEmpty
	}
	return p, nil
}

// explainDamage adds the likely cause to an error, if the diff's first line shows that saving or copying damaged it.
func explainDamage(first string, fault error) error {
	switch {
	case strings.Contains(strings.TrimSuffix(first, "\r\n"), "\r"):
		return errors.New("its lines end in a bare CR")
	case strings.HasSuffix(first, " \n"):
		return fmt.Errorf("%w (that line ends in spaces, as text copied from a terminal may)", fault)
	}
	return fault
}

// splitLines returns lines that all end in LF. A CR at the end of a header means that the patch itself
// was saved with CRLF; otherwise a CR belongs to the file that is being changed.
func splitLines(text string) []string {
	lines := slices.Collect(strings.Lines(text))
	i := slices.IndexFunc(lines, func(line string) bool { return hasPrefix(line, gitHeader, "+++ ") })
	crlf := i >= 0 && strings.HasSuffix(lines[i], "\r\n")
	for i, line := range lines {
		line = strings.TrimSuffix(line, "\n")
		if crlf {
			line = strings.TrimSuffix(line, "\r")
		}
		lines[i] = line + "\n"
	}
	return lines
}

// scanner finds where each file's diff starts and ends, so that no line goes unaccounted for.
type scanner struct {
	lines []string
	at    int
}

func (s *scanner) peek(ahead int) string {
	if s.at+ahead >= len(s.lines) {
		return ""
	}
	return s.lines[s.at+ahead]
}

func (s *scanner) atFile() bool {
	return hasPrefix(s.peek(0), gitHeader) || hasPrefix(s.peek(0), "--- ") && hasPrefix(s.peek(1), "+++ ")
}

func (s *scanner) file() (File, error) {
	h, err := s.header()
	if err != nil {
		return File{}, err
	}
	body, binary := "", hasPrefix(s.peek(0), "GIT binary patch", "Binary files ", "Files ")
	if binary {
		s.at++ // the data that follows is skipped like prose: it is never applied
	} else if body, err = s.hunks(); err != nil {
		return File{}, err
	}
	if body == "" && !binary && !h.changesWithoutLines() {
		return File{}, errors.New("it changes nothing, or was cut short")
	}
	files, _, err := gitdiff.Parse(strings.NewReader(h.text() + body))
	if err != nil {
		return File{}, err
	}
	if len(files) != 1 {
		return File{}, errors.New("its header cannot be read")
	}
	f := convert(files[0], binary)
	return f, h.agrees(f)
}

// hunks returns the text of a file's hunks, going by the counts that they state.
func (s *scanner) hunks() (string, error) {
	start := s.at
	for hasPrefix(s.peek(0), "@@ -") {
		counts := hunkHeader().FindStringSubmatch(s.peek(0))
		if counts == nil {
			return "", fmt.Errorf("line %d is not a hunk header", s.at+1)
		}
		s.at++
		if err := s.hunk(count(counts[1]), count(counts[2])); err != nil {
			return "", err
		}
	}
	next := *s
	for hasPrefix(next.peek(0), " ", "\n") { // they could be more of the hunk's context
		next.at++
	}
	signature := strings.TrimSpace(next.peek(0)) == "--"
	if hasPrefix(next.peek(0), "+", "-") && !signature && !next.atFile() {
		return "", fmt.Errorf("line %d lies past the end that its hunk states", next.at+1)
	}
	return strings.Join(s.lines[start:s.at], ""), nil
}

func (s *scanner) hunk(before, after int) error {
	for ; before > 0 || after > 0 || hasPrefix(s.peek(0), `\ `); s.at++ {
		switch line := s.peek(0); {
		case hasPrefix(line, " ", "\n"):
			before, after = before-1, after-1
		case hasPrefix(line, "-"):
			before--
		case hasPrefix(line, "+"):
			after--
		case !hasPrefix(line, `\ `):
			return fmt.Errorf("a hunk ends at line %d, before the end that it states", s.at)
		}
	}
	return nil
}

// count reads a hunk's number of lines, which is left out when it is one.
func count(digits string) int {
	if n, err := strconv.Atoi(digits); err == nil {
		return n
	}
	return 1
}

func convert(parsed *gitdiff.File, binary bool) File {
	f := File{
		From: parsed.OldName, To: parsed.NewName, Copy: parsed.IsCopy,
		OldMode: Mode(parsed.OldMode), NewMode: Mode(parsed.NewMode), Binary: binary, parsed: parsed,
	}
	ops := map[gitdiff.LineOp]Op{gitdiff.OpContext: Keep, gitdiff.OpAdd: Add, gitdiff.OpDelete: Remove}
	for _, fragment := range parsed.TextFragments {
		hunk := make(Hunk, len(fragment.Lines))
		for i, line := range fragment.Lines {
			hunk[i] = Line{ops[line.Op], line.Line}
			f.Binary = f.Binary || strings.Contains(line.Line, "\x00")
		}
		f.Hunks = append(f.Hunks, hunk)
	}
	return f
}

func hasPrefix(line string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(line, prefix) })
}
