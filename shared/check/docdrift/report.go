package docdrift

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/topic"
)

const (
	maxQuotes = 10  // citing lines shown in a finding
	maxEdits  = 300 // past this, a repair is no small change
	quoteSide = 80  // bytes quoted on each side of a reference
)

// finding reports a group of defects, which is ordered gravest first.
func (t *tree) finding(key string, group []defect) finding.Finding {
	f := finding.Finding{
		Origin: finding.FromCode, Topic: topic.Drift, Key: key, Severity: group[0].severity(), Introduced: brokenBy(group),
		Evidence: t.evidence(group), Edits: t.writable(editsOf(slices.SortedFunc(slices.Values(group), inReadingOrder))),
	}
	subjects := bySubject(group)
	for _, defects := range subjects {
		s := finding.Subject{Key: defects[0].key}
		for _, d := range defects {
			if s.Pages = append(s.Pages, d.path); d.repair != "" {
				s.Now = d.hint
			}
		}
		s.Pages = slices.Compact(slices.Sorted(slices.Values(s.Pages)))
		if len(s.Pages) > maxQuotes {
			s.Pages = nil
		}
		f.Subjects = append(f.Subjects, s)
	}
	f.Title, f.Body, f.Fix = describe(subjects, f.Introduced, len(f.Edits) > 0)
	return f
}

// doubt words the defects of one subject as a claim, which must pass the second pass as a model's would.
func (t *tree) doubt(group []defect) finding.Finding {
	f := t.finding(group[0].key, group)
	f.Origin, f.Edits = finding.FromModel, nil
	f.Body += " This is a defect only if the page speaks of this repository as it is today."
	return f
}

// evidence quotes a line for each subject before it quotes a second line for any, and proves the first subject missing.
func (t *tree) evidence(group []defect) []finding.Evidence {
	var firsts []defect
	for _, defects := range bySubject(group) {
		firsts = append(firsts, defects[0])
	}
	var quoted []defect
	for _, d := range slices.Concat(firsts, group) {
		if len(quoted) < maxQuotes && !slices.ContainsFunc(quoted, d.sameLine) {
			quoted = append(quoted, d)
		}
	}
	var all []finding.Evidence
	for _, d := range quoted {
		all = append(all, finding.Evidence{Path: d.path, Line: d.line, Quote: d.quote()})
	}
	if proof := t.proof(group[0]); proof != (finding.Evidence{}) {
		all = append(all, proof)
	}
	return all
}

func (t *tree) proof(d defect) finding.Evidence {
	name := regexp.QuoteMeta(d.subject)
	switch d.kind {
	case missingAnchor:
		return t.absence(`(?i)^#+ `+strings.ReplaceAll(regexp.QuoteMeta(fold(d.subject)), "-", "[ -]")+`\s*$`, d.holder)
	case missingLabel:
		return t.absence(`(?i)\[`+name+`\]:`, d.holder)
	case missingTarget:
		return t.absence(`^`+name+`:`, d.holder)
	case missingScript:
		return t.absence(`"`+name+`":`, d.holder)
	default:
		if file, isFile := strings.CutPrefix(d.key, "file:"); isFile && !outside(file) {
			return finding.Evidence{NoFile: file}
		}
		return finding.Evidence{}
	}
}

// quote is the citing line, cut at word boundaries where it is long.
func (d defect) quote() string {
	line, column := lineAt(withLineFeeds(d.lineText), d.column)
	start, end := max(column-quoteSide, 0), min(column+len(d.cited)+quoteSide, len(line))
	if i := strings.IndexByte(line[start:column], ' '); start > 0 && i >= 0 {
		start += i
	}
	if i := strings.LastIndexByte(line[:end], ' '); end < len(line) && i >= column+len(d.cited) {
		end = i
	}
	start, end = wholeRunes(line, start, end)
	return strings.TrimSpace(line[start:end])
}

func wholeRunes(s string, start, end int) (int, int) {
	for start > 0 && !utf8.RuneStart(s[start]) {
		start--
	}
	for end < len(s) && !utf8.RuneStart(s[end]) {
		end++
	}
	return start, end
}
