package build

import (
	"context"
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
		if !replaceOnLine(files[e.Path], e) {
			s.end(Failed, fmt.Sprintf("the exact fix no longer fits line %d of %q; scout again for a fresh one", e.Line, e.Path))
			return nil
		}
	}
	for path, lines := range files {
		s.Edits = withChange(s.Edits, snapshot.Change{Path: path, Data: []byte(strings.Join(lines, ""))})
	}
	s.Phase, j.code = Implementing, j.Base.With(s.Edits...)
	return j.finish(ctx)
}

// replaceOnLine makes an edit if its old text is on its line exactly once.
func replaceOnLine(lines []string, e finding.Edit) bool {
	if e.Line < 1 || e.Line > len(lines) || e.Old == "" {
		return false
	}
	line := lines[e.Line-1]
	if at := strings.Index(line, e.Old); at < 0 || at != strings.LastIndex(line, e.Old) {
		return false
	}
	lines[e.Line-1] = strings.Replace(line, e.Old, e.New, 1)
	return true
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
