package proof

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/testrun"
	"github.com/saturday/saturday/shared/repo/textedit"
	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/safety/writepolicy"
)

// A proof is stored with its finding and read by a person, so it is small.
const (
	maxTestBytes = 12_000
	maxEditBytes = 10_000
	maxDiffBytes = 16_000
	maxEdits     = 12
	maxOutput    = 4_000 // characters
	maxNames     = 20
)

// Trial is a new test file, and the edits that should make it pass.
type Trial struct {
	Path, Test string
	Edits      []finding.Replacement
	// Cited are the files that the finding quotes.
	Cited []string
}

// Checker runs trials on one commit.
type Checker struct {
	Suite testrun.Suite
	Code  *snapshot.Snapshot
	Mask  redact.Masker
}

// checkTest refuses a test that could not be stored and shipped exactly as it ran.
func (c Checker) checkTest(t Trial) error {
	_, exists := c.Code.Stat(t.Path)
	_, linked := c.Code.Above(t.Path)
	switch {
	case exists || linked || c.Code.IsDir(t.Path):
		return fmt.Errorf("%q is taken; the test must be a new file", t.Path)
	case strings.TrimSpace(t.Test) == "" || len(t.Test) > maxTestBytes:
		return fmt.Errorf("the test must be between 1 and %d bytes long", maxTestBytes)
	case c.Mask.Mask(t.Test) != t.Test:
		return c.secretIn("the test", t.Test)
	}
	return CheckPath(t.Path)
}

// secretIn shows the first line that masking changes, since a model cannot guess which of its values looks like a secret.
func (c Checker) secretIn(what, text string) error {
	lines := strings.Split(text, "\n")
	masked := strings.Split(c.Mask.Mask(text), "\n")
	at := 0
	for at < min(len(lines), len(masked))-1 && lines[at] == masked[at] {
		at++
	}
	return fmt.Errorf(`%s holds something that looks like a secret, in the line %.200q; use a value such as "test-password", `+
		"or keep the value away from names such as password, token and key", what, strings.TrimSpace(masked[at]))
}

// CheckPath says why a proof's test may not have this path, or returns nil.
func CheckPath(file string) error {
	if !testrun.IsTest(file) || (testrun.IsConfig(file) && !isScript(file)) {
		return fmt.Errorf("%q is not the name of a test file; name it as the repository's tests are named", file)
	}
	return writepolicy.Rules{}.Path(file)
}

// checkEdit refuses an edit that could make a test pass without changing the code under test.
func (c Checker) checkEdit(t Trial, e finding.Replacement) error {
	entry, exists := c.Code.Stat(e.Path)
	switch {
	case testrun.IsTest(e.Path):
		return errors.New("it is a test, and a trial edit may change only the code under test")
	case testrun.IsConfig(e.Path) && (!isScript(e.Path) || !slices.Contains(t.Cited, e.Path)), c.runsTests(e.Path):
		return errors.New("it decides how tests are built or run, and a trial edit may change only the code under test")
	case !exists || entry.Mode == snapshot.Symlink || redact.IsFile(e.Path):
		return errors.New("it is not a file that can be edited")
	case e.Old == "":
		return errors.New("old is empty")
	case c.Mask.Mask(e.Old) != e.Old:
		return errors.New("old holds something that looks like a secret; choose text beside it")
	case c.Mask.Mask(e.New) != e.New:
		return c.secretIn("the edit", e.New)
	}
	return nil
}

// isScript holds for a program that is named like a build script, but may itself be the code under test.
func isScript(file string) bool {
	return path.Ext(file) == ".sh" || path.Ext(file) == ".bash" || (strings.HasPrefix(file, "scripts/") && !testrun.IsConfig(path.Base(file)))
}

func (c Checker) runsTests(file string) bool {
	return slices.ContainsFunc(c.Suite.Commands().Test, func(word string) bool { return path.Clean(word) == file })
}

// version is a file that a trial edits.
type version struct{ path, before, after string }

// edit applies a trial's edits in order.
func (c Checker) edit(ctx context.Context, t Trial) ([]version, error) {
	var files []version
	size := 0
	for n, e := range t.Edits {
		if size += len(e.Old) + len(e.New); size > maxEditBytes || n >= maxEdits {
			return nil, fmt.Errorf("a trial has at most %d edits, of %d bytes in all", maxEdits, maxEditBytes)
		}
		if err := c.checkEdit(t, e); err != nil {
			return nil, fmt.Errorf("the edit of %s is refused: %w", e.Path, err)
		}
		i := slices.IndexFunc(files, func(v version) bool { return v.path == e.Path })
		if i < 0 {
			data, err := c.Code.Bytes(ctx, e.Path)
			if err != nil {
				return nil, err
			}
			i, files = len(files), append(files, version{e.Path, string(data), string(data)})
		}
		var err error
		if files[i].after, err = textedit.Replace(files[i].after, e.Old, e.New, c.Mask); err != nil {
			return nil, fmt.Errorf("the edit of %s does not apply: %w", e.Path, err)
		}
	}
	return files, nil
}

// diffs shows edited files as a person reads them, or is nil if that would be too long.
func (c Checker) diffs(files []version) (diffs []finding.FileDiff) {
	size := 0
	for _, v := range files {
		hunks := textedit.Hunks(textedit.ShownText(v.before), textedit.ShownText(v.after), c.Mask)
		if size += len(hunks); size > maxDiffBytes {
			return nil
		}
		diffs = append(diffs, finding.FileDiff{Path: v.path, Hunks: hunks})
	}
	return diffs
}

// run runs the trial's test on a fresh copy of the commit, with changes.
func (c Checker) run(ctx context.Context, t Trial, changes []snapshot.Change) (testrun.Result, error) {
	return c.Suite.RunFile(ctx, c.Code.With(changes...).With(snapshot.Change{Path: t.Path, Data: []byte(t.Test)}), t.Path)
}

func rewrite(files []version, text func(version) string) (changes []snapshot.Change) {
	for _, v := range files {
		changes = append(changes, snapshot.Change{Path: v.path, Data: []byte(text(v))})
	}
	return changes
}

func edited(v version) string { return v.after }
