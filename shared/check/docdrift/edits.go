package docdrift

import (
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// editsOf gives the whole repair or none, as one edit for each citing line. The group is in the order of its lines.
func editsOf(group []defect) []finding.Edit {
	unsure := func(d defect) bool { return d.repair == "" || !strings.HasPrefix(d.lineText[d.column:], d.cited) }
	if len(group) > maxEdits || slices.ContainsFunc(group, unsure) {
		return nil
	}
	var edits []finding.Edit
	for len(group) > 0 {
		n := 1
		for n < len(group) && group[n].sameLine(group[0]) {
			n++
		}
		edits = append(edits, lineEdit(group[:n]))
		group = group[n:]
	}
	return edits
}

// writable returns the edits, or none if one of them cannot be written in its file's encoding.
func (t *tree) writable(edits []finding.Edit) []finding.Edit {
	var data []byte
	for i, e := range edits {
		if i == 0 || e.Path != edits[i-1].Path {
			data, _ = t.code.Bytes(t.ctx, e.Path) // it was read just now, and the build checks again
		}
		if _, err := snapshot.Encode(data, "", e.New); err != nil {
			return nil
		}
	}
	return edits
}

// lineEdit covers every repair on a line, and takes in text around them until it fits that line in one place only.
func lineEdit(defects []defect) finding.Edit {
	line := defects[0].lineText
	var repaired strings.Builder
	start, end := -1, 0
	replace := func(column int, d defect) {
		if start < 0 {
			start, end = column, column
		}
		repaired.WriteString(line[end:column] + d.repair)
		end = column + len(d.cited)
	}
	for _, d := range defects {
		// Link text that spells out the destination changes with it, unless it is a bare name that still holds.
		stale := !strings.HasSuffix(d.repair, "/"+d.cited) || strings.Contains(d.cited, "/")
		for _, between := range [...]string{"](", "`]("} {
			before, ok := strings.CutSuffix(line[:d.column], d.cited+between)
			if ok && stale && len(before) >= end && strings.HasSuffix(strings.TrimSuffix(before, "`"), "[") {
				replace(len(before), d)
			}
		}
		replace(d.column, d)
	}
	from, to := start, end
	for strings.Index(line, line[from:to]) != strings.LastIndex(line, line[from:to]) {
		from, to = wholeRunes(line, max(from-1, 0), min(to+1, len(line)))
	}
	return finding.Edit{Path: defects[0].path, Line: defects[0].line, Old: line[from:to], New: line[from:start] + repaired.String() + line[end:to]}
}
