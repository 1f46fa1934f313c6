package policy

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/saturday/saturday/shared/snapshot"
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
			return "Windows reads this name as another"
		}
	}
	return ""
}

func invisible(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Other_Default_Ignorable_Code_Point)
}

// fold gives one spelling to all the paths that some file system takes for the same. Rules are matched against it.
func fold(name string) string { return strings.ReplaceAll(foldLetters(name), `\`, "/") }

func foldLetters(text string) string {
	// Through upper case, because NTFS compares so: a dotless ı is an I there.
	return norm.NFKC.String(cases.Fold().String(strings.ToUpper(norm.NFKC.String(text))))
}

// matches reports whether pattern names the path or a folder above it.
func matches(name, pattern string) bool {
	return strings.HasPrefix(name+"/", pattern+"/") || // a name with brackets in it, as in app/[id]
		doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern+"/**", name)
}

// links are a tree's symbolic links and submodules, by folded path. Writing at or below one lands somewhere else.
type links map[string]snapshot.Entry

func linksOf(base *snapshot.Snapshot) links {
	found := links{}
	if base == nil {
		return found
	}
	for _, e := range base.Entries() {
		if e.Mode == snapshot.Symlink || e.Mode == snapshot.Submodule {
			found[fold(e.Path)] = e
		}
	}
	return found
}

func (l links) fault(name string) string {
	folded := fold(name) + "/"
	for i, c := range folded {
		if e, ok := l[folded[:i]]; ok && c == '/' {
			if e.Mode == snapshot.Submodule {
				return fmt.Sprintf("nothing is written at or inside the submodule %q", e.Path)
			}
			return fmt.Sprintf("nothing is written at or through the symbolic link %q", e.Path)
		}
	}
	return ""
}
