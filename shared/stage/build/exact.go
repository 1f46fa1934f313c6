package build

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// exact makes the finding's own edits, all or none.
func (j *job) exact(ctx context.Context) error {
	s := j.State
	s.Exact, s.Plan, s.Edits, j.code = true, j.tidy(exactPlan(s), maxPlan), nil, j.Base
	if j.Progress != nil {
		j.Progress(Implementing)
	}
	files := map[string][]string{}
	for _, e := range s.Finding.Edits {
		if refusal := j.Rules.Path(e.Path); refusal != nil {
			s.end(Failed, "the policy refuses the change: "+refusal.Error())
			return nil //nolint:nilerr // a refusal is an outcome; an error would be retried
		}
		if files[e.Path] == nil {
			data, err := j.Base.Bytes(ctx, e.Path)
			if err != nil && !snapshot.Unreadable(err) {
				return err
			}
			files[e.Path] = slices.Collect(strings.Lines(string(data)))
		}
		if refusal := replaceOnLine(files[e.Path], e); refusal != nil {
			s.end(Failed, fmt.Sprintf("line %d of %q cannot be edited: %v", e.Line, e.Path, refusal))
			return nil
		}
	}
	for path, lines := range files {
		s.Edits = withChange(s.Edits, snapshot.Change{Path: path, Data: []byte(strings.Join(lines, ""))})
	}
	s.Phase, j.code = Implementing, j.Base.With(s.Edits...)
	return j.finish(ctx)
}

// replaceOnLine makes an edit in a file's stored lines, if its old text is on its line exactly once.
func replaceOnLine(lines []string, e finding.Edit) error {
	file := []byte(strings.Join(lines, ""))
	if _, err := snapshot.Encode(file, "", ""); err != nil {
		return err
	}
	stale := errors.New("the exact fix no longer fits; scout again for a fresh one")
	if e.Line < 1 || e.Line > len(lines) || e.Old == "" {
		return stale
	}
	stored := strings.TrimPrefix(lines[e.Line-1], "\ufeff")
	line := snapshot.Decode([]byte(stored))
	if at := strings.Index(line, e.Old); at < 0 || at != strings.LastIndex(line, e.Old) {
		return stale
	}
	written, err := snapshot.Encode(file, stored, strings.Replace(line, e.Old, e.New, 1))
	lines[e.Line-1] = strings.TrimSuffix(lines[e.Line-1], stored) + written
	return err
}

func exactPlan(s *State) string {
	var plan strings.Builder
	plan.WriteString("Make the finding's exact edits, with no model:\n")
	for _, e := range s.Finding.Edits {
		fmt.Fprintf(&plan, "\n- %s:%d: %q becomes %q", e.Path, e.Line, e.Old, e.New)
	}
	if s.Note != "" {
		plan.WriteString("\n\nThe owner's note was not acted on: that needs a model.")
	}
	return plan.String()
}
