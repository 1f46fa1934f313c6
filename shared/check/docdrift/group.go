package docdrift

import (
	"path"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/finding"
)

const (
	maxSubjects = 300 // in one finding, which must fit in a stored record
	minRun      = 5   // broken links in one page, with no other cause, that are one finding
)

// defectIndex finds the defects of earlier findings, and holds those that are left.
type defectIndex struct {
	tree  *tree
	keys  []string // gravest first
	byKey map[string][]defect
	// byLine finds a link whose page has moved to another folder, which changes its key.
	byLine map[quotedLine]string
}

type quotedLine struct{ page, quote, subject string }

func newQuotedLine(page, quote, key string) quotedLine {
	kind, subject, _ := strings.Cut(key, ":")
	return quotedLine{path.Base(page), quote, kind + ":" + path.Base(subject)}
}

func indexDefects(t *tree, defects []defect) *defectIndex {
	x := &defectIndex{tree: t, byKey: map[string][]defect{}, byLine: map[quotedLine]string{}}
	for _, d := range defects {
		if x.byKey[d.key] == nil {
			x.keys = append(x.keys, d.key)
		}
		x.byKey[d.key] = append(x.byKey[d.key], d)
		x.byLine[newQuotedLine(d.path, d.quote(), d.key)] = d.key
	}
	return x
}

// of lists today's defects of an earlier finding, with what history showed of them then.
func (x *defectIndex) of(f finding.Finding) []defect {
	var group []defect
	taken := map[string]bool{}
	for _, s := range subjectsOf(f) {
		key := x.keyToday(f, s.Key)
		if taken[key] {
			continue
		}
		taken[key] = true
		pageMoved := len(s.Pages) == 0 || slices.ContainsFunc(s.Pages, func(page string) bool { return !x.tree.isFile(page) })
		for _, d := range x.byKey[key] {
			if d.confidence != certain && !pageMoved && !slices.Contains(s.Pages, d.path) {
				continue
			}
			if d.broke.ID == "" {
				d.broke = f.Introduced
				if !d.redirect(s.Now) && d.broke.ID != "" {
					d.repair = "" // history showed no successor, so a file of the same name is not one
				}
			}
			group = append(group, d)
		}
	}
	slices.SortFunc(group, gravestFirst)
	return group
}

// subjectsOf includes the finding's own key even when that subject has been fixed, so that no other finding takes it.
func subjectsOf(f finding.Finding) []finding.Subject {
	if slices.ContainsFunc(f.Subjects, func(s finding.Subject) bool { return s.Key == f.Key }) {
		return f.Subjects
	}
	own := finding.Subject{Key: f.Key}
	if len(f.Evidence) < maxQuotes { // otherwise more pages may cite it than are quoted
		own.Pages = f.Paths()
	}
	return append(slices.Clip(f.Subjects), own)
}

func (x *defectIndex) keyToday(f finding.Finding, key string) string {
	if x.byKey[key] != nil {
		return key
	}
	for _, e := range f.Evidence {
		if now, ok := x.byLine[newQuotedLine(e.Path, e.Quote, key)]; ok && !x.tree.isFile(e.Path) {
			return now
		}
	}
	return key
}

func (x *defectIndex) remove(group []defect) {
	for _, d := range group {
		delete(x.byKey, d.key)
	}
}

// classify gives the defects of each subject that is drift, and of each that is in doubt.
// A subject's other mentions in a page are taken along, so that a repair leaves none behind.
func (x *defectIndex) classify() (drift, doubts [][]defect) {
	for _, key := range x.keys {
		best, pages := unlikely, map[string]confidence{}
		for _, d := range x.byKey[key] {
			best, pages[d.path] = max(best, d.confidence), max(pages[d.path], d.confidence)
		}
		group := slices.DeleteFunc(slices.Clone(x.byKey[key]), func(d defect) bool { return pages[d.path] < best })
		switch best {
		case certain:
			drift = append(drift, group)
		case doubtful:
			doubts = append(doubts, group)
		case unlikely:
		}
	}
	return drift, doubts
}

// cause is what the subjects of one finding share. Those with a repair are kept apart, so that their Yes needs no model.
type cause struct {
	commit, folder, page, subject string
	repaired                      bool
}

// byCause joins the subjects that one commit broke, that one missing folder held, or that abound in one page.
func byCause(subjects [][]defect) (groups [][]defect) {
	inPage := map[string]int{}
	for _, s := range subjects {
		if brokenBy(s).ID == "" && s[0].goneFolder == "" {
			inPage[s[0].path]++
		}
	}
	causeOf := func(s []defect) cause {
		c := cause{repaired: allRepaired(s)}
		switch {
		case brokenBy(s).ID != "":
			c.commit = brokenBy(s).ID
		case s[0].goneFolder != "":
			c.folder = s[0].goneFolder
		case inPage[s[0].path] >= minRun:
			c.page = s[0].path
		default:
			c.subject = s[0].key
		}
		return c
	}
	for _, same := range groupBy(subjects, causeOf) {
		for some := range slices.Chunk(same, maxSubjects) {
			groups = append(groups, slices.SortedFunc(slices.Values(slices.Concat(some...)), gravestFirst))
		}
	}
	return groups
}

func brokenBy(group []defect) finding.Commit {
	for _, d := range group {
		if d.broke.ID != "" {
			return d.broke
		}
	}
	return finding.Commit{}
}
