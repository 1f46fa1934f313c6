package docdrift

import (
	"cmp"
	"slices"

	"github.com/saturday/saturday/shared/domain/finding"
)

// confidence says how sure it is that a defect is drift.
type confidence int

const (
	unlikely confidence = iota // only history can make it drift
	doubtful                   // a model may rule on it
	certain
)

// defect is one reference that reaches nothing.
type defect struct {
	kind kind
	// key names the missing thing, and never the document or line that cites it. Stored findings hold these keys.
	key string
	// subject is the missing thing, and holder the file that should define it, if it is not itself a file.
	subject, holder string
	// places are the paths at which a missing file may have been, the likeliest first.
	places []string
	// goneFolder is the highest folder above a missing file that is missing too.
	goneFolder string
	confidence confidence
	// broke is the commit before which the reference held.
	broke finding.Commit
	// hint is what was probably meant, and note a further sentence on the cause.
	hint, note string
	// repair replaces cited, and is set only when certain.
	repair string
	// pointAt spells the reference to another path or name. It returns "" if that is missing too.
	pointAt func(now string) string

	path            string
	role            role
	line, column    int
	lineText, cited string
}

// redirect repairs the reference, given what took its subject's place.
func (d *defect) redirect(now string) bool {
	if now == "" || d.pointAt == nil {
		return false
	}
	repair := d.pointAt(now)
	if repair != "" {
		d.hint, d.repair = now, repair
	}
	return repair != ""
}

func (d defect) isCommand() bool {
	return d.kind == missingTarget || d.kind == missingScript || d.kind == missingProgram
}

// isName reports whether the subject is a name that its holder may once have defined.
func (d defect) isName() bool {
	return d.kind == missingAnchor || d.kind == missingTarget || d.kind == missingScript
}

func (d defect) isLink() bool { return !d.isCommand() && d.kind != missingPath }

// severity is medium where an instruction fails for those who lean on it most.
func (d defect) severity() finding.Severity {
	if d.isCommand() && d.role >= readme || d.role == agent && (d.kind == missingPath || d.kind == missingLink) {
		return finding.Medium
	}
	return finding.Low
}

func (d defect) sameLine(other defect) bool { return d.path == other.path && d.line == other.line }

func gravestFirst(a, b defect) int {
	return cmp.Or(cmp.Compare(b.severity().Rank(), a.severity().Rank()), cmp.Compare(b.role, a.role), inReadingOrder(a, b))
}

func inReadingOrder(a, b defect) int {
	return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.line, b.line), cmp.Compare(a.column, b.column))
}

func allRepaired(group []defect) bool {
	return !slices.ContainsFunc(group, func(d defect) bool { return d.repair == "" })
}

// groupBy keeps the order in which the groups, and the items of each, were met.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	position := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, seen := position[k]; !seen {
			position[k], groups = len(groups), append(groups, nil)
		}
		groups[position[k]] = append(groups[position[k]], item)
	}
	return groups
}

func bySubject(defects []defect) [][]defect {
	return groupBy(defects, func(d defect) string { return d.key })
}
