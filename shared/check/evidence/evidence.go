// Package evidence checks, by code alone, the facts that a finding rests on.
//
// When a fact does not hold, the reason says what is there instead, so that a model can correct itself.
package evidence

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/repo/history"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact"
)

// Checker checks evidence against one commit.
type Checker struct {
	Code *snapshot.Snapshot
	Mask redact.Masker
	// Sources returns a stored document from an outside source. It may be nil.
	Sources func(id string) (text string, ok bool)
	// History leads to the commit of Code. It is nil if there is none.
	History history.Source
}

// Failure is a piece of evidence that does not hold.
type Failure struct {
	Index  int    // of the piece, from 0
	Reason string // holds no secret
	// Unchecked says that the piece could not be checked: it is neither proved nor refuted.
	Unchecked bool
}

func (f *Failure) Error() string { return f.Reason }

func refuted(format string, args ...any) error {
	return &Failure{Reason: fmt.Sprintf(format, args...)}
}

func unchecked(format string, args ...any) error {
	return &Failure{Reason: "unchecked: " + fmt.Sprintf(format, args...), Unchecked: true}
}

// Check returns the evidence with lines corrected and secrets masked; checking that again changes
// nothing. The error is a *Failure for the first piece that does not hold, or for no pieces at
// all. Any other error means that the code could not be read.
func (c Checker) Check(ctx context.Context, pieces []finding.Evidence) ([]finding.Evidence, error) {
	return c.checkEach(ctx, pieces, c.check)
}

func (c Checker) checkEach(ctx context.Context, pieces []finding.Evidence, check func(context.Context, finding.Evidence) (finding.Evidence, error)) ([]finding.Evidence, error) {
	if len(pieces) == 0 {
		return nil, refuted("there is no evidence; %s", forms)
	}
	checked := make([]finding.Evidence, len(pieces))
	for i, piece := range pieces {
		var err error
		if checked[i], err = check(ctx, piece); err == nil {
			continue
		}
		if failure, ok := errors.AsType[*Failure](err); ok {
			failure.Index, failure.Reason = i, c.Mask.Mask(failure.Reason) // it repeats what the piece said
		}
		return nil, err
	}
	return checked, nil
}

const forms = `give each piece one form: "path", "line" and "quote"; "absent" and "in"; "no_file"; or "source" and "quote"`

func (c Checker) check(ctx context.Context, e finding.Evidence) (finding.Evidence, error) {
	switch {
	case e.Commit != "" && (e.Path == "" || e.Absent+e.In+e.NoFile+e.Source != ""):
		return e, refuted(`"commit" goes only with "path", "line" and "quote"`)
	case e.Commit != "":
		return c.checkEarlier(ctx, e)
	case e.Path != "" && e.Absent+e.In+e.NoFile+e.Source == "":
		return c.checkQuote(ctx, e)
	case e.Source != "" && e.Path+e.Absent+e.In+e.NoFile == "":
		return c.checkSource(e)
	case e.Absent != "" && e.Path+e.Quote+e.NoFile+e.Source == "":
		return c.checkAbsent(ctx, e)
	case e.NoFile != "" && e.Path+e.Quote+e.Absent+e.In+e.Source == "":
		return c.checkNoFile(e)
	}
	return e, refuted("this is not evidence that can be checked; %s", forms)
}

// inRepository cleans a path, and refuses one that does not start at the root or that leaves it.
func inRepository(name string) (string, error) {
	clean := path.Clean(name)
	if !fs.ValidPath(strings.ToValidUTF8(clean, "?")) {
		return "", refuted("%q is outside the repository; give a path from its root, such as src/main.go", name)
	}
	return clean, nil
}

// few lists up to three paths, and counts the rest.
func few(paths []string) string {
	const most = 3
	if len(paths) <= most {
		return strings.Join(paths, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(paths[:most], ", "), len(paths)-most)
}
