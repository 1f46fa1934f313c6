package evidence

import (
	"cmp"
	"context"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact"
)

// checkAbsent runs the search again. It must find nothing, in a scope that exists and was searched whole.
func (c Checker) checkAbsent(ctx context.Context, e finding.Evidence) (finding.Evidence, error) {
	e.In = cmp.Or(e.In, "**")
	query := snapshot.Query{Pattern: e.Absent, In: e.In, Limit: 1, Skip: redact.IsFile}
	found, err := c.Code.Search(ctx, query)
	if errors.Is(err, snapshot.ErrBadQuery) {
		return e, refuted("%v", err)
	}
	if err != nil {
		return e, err
	}
	if len(found.Matches) > 0 {
		return e, c.present(ctx, e, found.Matches[0], "")
	}
	// As a pattern, "Close(ctx)" finds nothing in a file that contains exactly that text.
	if query.Literal = true; regexp.QuoteMeta(e.Absent) != e.Absent {
		spelled, err := c.Code.Search(ctx, query)
		if err != nil {
			return e, err
		}
		if len(spelled.Matches) > 0 {
			return e, c.present(ctx, e, spelled.Matches[0], "; in a regular expression, punctuation needs a backslash")
		}
	}
	return e, c.searchedWhole(ctx, e.In, found)
}

func (c Checker) present(ctx context.Context, e finding.Evidence, m snapshot.Match, hint string) error {
	text, err := c.Code.Text(ctx, m.Path)
	if err != nil {
		return err
	}
	line, _ := lineAt(text, m.Line)
	return refuted("/%s/ is not absent from %s: %s:%d reads %q%s", e.Absent, e.In, m.Path, m.Line, c.excerpt(line), hint)
}

func (c Checker) searchedWhole(ctx context.Context, glob string, found snapshot.Found) error {
	unread := found.Unsearched
	scope := c.Code.Glob(glob)
	for _, e := range scope {
		hidden := redact.IsFile(e.Path)
		if e.Mode == snapshot.Symlink {
			var err error
			if hidden, err = c.linksOutside(ctx, e.Path, scope); err != nil {
				return err
			}
		}
		if hidden {
			unread = append(unread, e.Path)
		}
	}
	switch {
	case c.Code.Truncated():
		return unchecked("the list of files is incomplete, so nothing can be shown to be absent")
	case len(unread) > 0:
		return unchecked(`%s includes %s, which cannot be searched; narrow "in" to where the thing would be`, glob, few(unread))
	case found.Searched == 0:
		return unchecked("%s matches no text file, so finding nothing there proves nothing; "+
			`a glob starts at the root, as in "**/*.go"`, glob)
	}
	return nil
}

// linksOutside reports whether a link points to files of the repository that scope leaves out.
// One that points within the scope, or at nothing, hides no text.
func (c Checker) linksOutside(ctx context.Context, link string, scope []snapshot.Entry) (bool, error) {
	data, err := c.Code.Bytes(ctx, link)
	if errors.Is(err, snapshot.ErrUnavailable) {
		return true, nil
	}
	if err != nil || path.IsAbs(string(data)) {
		return false, err
	}
	target := path.Join(path.Dir(link), string(data))
	if _, exists := c.Code.Stat(target); !exists && !c.Code.IsDir(target) {
		_, behindAnother := c.Code.Above(target)
		return behindAnother, nil
	}
	return slices.ContainsFunc(c.Code.Glob(target), func(e snapshot.Entry) bool {
		_, within := slices.BinarySearchFunc(scope, e, func(a, b snapshot.Entry) int { return strings.Compare(a.Path, b.Path) })
		return !within
	}), nil
}

func (c Checker) checkNoFile(e finding.Evidence) (finding.Evidence, error) {
	name, err := inRepository(e.NoFile)
	if err != nil {
		return e, err
	}
	if _, exists := c.Code.Stat(name); exists || c.Code.IsDir(name) {
		return e, refuted("%s exists", name)
	}
	if strings.ContainsAny(name, "*{") {
		if matches := c.Code.Glob(name); len(matches) > 0 {
			return e, refuted("%s matches %s, which exists", name, matches[0].Path)
		}
	}
	return e, c.unlisted(name)
}

// unlisted returns a failure if a path that the snapshot lacks could exist all the same.
func (c Checker) unlisted(name string) error {
	above, ok := c.Code.Above(name)
	switch {
	case ok && above.Mode == snapshot.Submodule:
		return unchecked("%s is inside the submodule %s, whose files are not part of this repository", name, above.Path)
	case ok:
		return unchecked("%s is behind the symbolic link %s; give the real path", name, above.Path)
	case c.Code.Truncated():
		return unchecked("the list of files is incomplete, and %s may be among those left out", name)
	}
	return nil
}
