package writepolicy

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/saturday/saturday/shared/config/pathglob"
	"github.com/saturday/saturday/shared/repo/patch"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

const maxPathBytes = 1024

// windowsName matches a short name such as GITHUB~1, which stands for another, and a device such as NUL.
var windowsName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([^.]{0,6}~\d+(\.[^.]{0,3})?|(con|prn|aux|nul|com\d|lpt\d)(\..*)?)$`)
})

// spellingFault refuses a path that leaves the repository, or that some system would take for another.
func spellingFault(name string) string {
	switch {
	case len(name) > maxPathBytes:
		return fmt.Sprintf("the path is longer than %d bytes", maxPathBytes)
	case !utf8.ValidString(name), strings.ContainsFunc(name, invisible):
		return "the path holds characters that cannot be seen, or that macOS ignores"
	case strings.HasPrefix(name, "/"):
		return "the path is absolute"
	case strings.ContainsAny(name, `\:`):
		return "the path holds a backslash or a colon, which Windows reads as another path"
	}
	for part := range strings.SplitSeq(name, "/") {
		switch {
		case part == "..":
			return "the path holds .., which could leave the repository"
		case part == "", part == ".":
			return "the path has an empty or . part"
		case strings.TrimRight(part, ". ") != part, windowsName().MatchString(fold(part)):
			return "Windows treats this name as a different file or a device"
		}
	}
	return ""
}

func invisible(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Other_Default_Ignorable_Code_Point)
}

// fold maps paths that some file system treats as equal to one spelling. Rules are matched against that spelling.
func fold(name string) string { return strings.ReplaceAll(foldLetters(name), `\`, "/") }

func foldLetters(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return strings.ToLower(text)
	}
	// Upper case comes first because NTFS compares that way: a dotless ı is an I there.
	return norm.NFKC.String(cases.Fold().String(strings.ToUpper(norm.NFKC.String(text))))
}

// matches reports whether pattern names the path or a folder above it.
func matches(name, pattern string) bool {
	return pathglob.Match(pattern, name) || pathglob.Match(pattern+"/**", name)
}

// tree indexes a base by folded path. A write at or below a link or a submodule would land somewhere else.
type tree map[string]snapshot.Entry

func treeOf(base *snapshot.Snapshot) tree {
	if base == nil {
		return nil
	}
	entries := base.Entries()
	t := make(tree, len(entries))
	for _, e := range entries {
		if folded := fold(e.Path); !isLink(t[folded]) {
			t[folded] = e
		}
	}
	return t
}

func isLink(e snapshot.Entry) bool { return e.Mode == snapshot.Symlink || e.Mode == snapshot.Submodule }

func (t tree) linkFault(name string) string {
	folded := fold(name) + "/"
	for i, c := range folded {
		if c != '/' {
			continue
		}
		switch e := t[folded[:i]]; e.Mode {
		case snapshot.Submodule:
			return fmt.Sprintf("nothing is written at or inside the submodule %q", e.Path)
		case snapshot.Symlink:
			return fmt.Sprintf("nothing is written at or through the symbolic link %q", e.Path)
		}
	}
	return ""
}

// twinFault refuses a new file that would overwrite another on macOS or Windows.
func (t tree) twinFault(f patch.File) string {
	twin, taken := t[fold(f.To)]
	if taken && f.To != f.From && twin.Path != f.To && (twin.Path != f.From || f.Copy) {
		return fmt.Sprintf("some file systems treat it as the existing file %q", twin.Path)
	}
	return ""
}
