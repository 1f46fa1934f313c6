package docdrift

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/saturday/saturday/shared/domain/finding"
)

const (
	topic     = "drift"
	maxQuotes = 10  // citing lines shown in a finding
	maxEdits  = 100 // past this, a repair is no small change
	quoteSide = 80  // bytes quoted on each side of a claim
)

// defect is one claim that failed.
type defect struct {
	kind kind
	// key names the missing thing, and never the document or line that cites it.
	key string
	// subject is the missing thing, and holder the file that should hold it, if it is not itself a file.
	subject, holder string
	proof           finding.Evidence
	// hint is what was probably meant, and note a further sentence on the cause.
	hint, note string
	// repair replaces cited, and is set only when certain.
	repair string
	// shape is set for a link.
	shape shape

	onSite          bool
	path            string
	role            role
	line, column    int
	lineText, cited string
}

// findings makes one finding of each missing thing.
func findings(defects []defect) []finding.Finding {
	slices.SortFunc(defects, func(a, b defect) int {
		return cmp.Or(cmp.Compare(b.severity().Rank(), a.severity().Rank()), cmp.Compare(b.role, a.role),
			cmp.Compare(a.path, b.path), cmp.Compare(a.line, b.line), cmp.Compare(a.column, b.column))
	})
	groups := map[string][]defect{}
	var keys []string
	for _, d := range defects {
		if groups[d.key] == nil {
			keys = append(keys, d.key)
		}
		groups[d.key] = append(groups[d.key], d)
	}
	var all []finding.Finding
	for _, key := range keys {
		group := groups[key]
		f := finding.Finding{Origin: finding.FromCode, Topic: topic, Key: key, Severity: group[0].severity(), Evidence: evidenceOf(group), Edits: editsOf(group)}
		f.Title, f.Body, f.Fix = describe(group, len(f.Edits) > 0)
		all = append(all, f)
	}
	return all
}

// severity is medium where an instruction fails for those who lean on it most.
func (d defect) severity() finding.Severity {
	isCommand := d.kind == missingTarget || d.kind == missingScript || d.kind == missingProgram
	if isCommand && d.role >= readme || d.role == agent && (d.kind == missingPath || d.kind == missingLink) {
		return finding.Medium
	}
	return finding.Low
}

func evidenceOf(group []defect) []finding.Evidence {
	var quotes, proofs []finding.Evidence
	for i, d := range group {
		if len(quotes) == maxQuotes {
			break
		}
		if i == 0 || !d.sameLine(group[i-1]) {
			quotes = append(quotes, finding.Evidence{Path: d.path, Line: d.line, Quote: d.quote()})
		}
		if d.proof != (finding.Evidence{}) && len(proofs) == 0 {
			proofs = append(proofs, d.proof)
		}
	}
	return append(quotes, proofs...)
}

func (d defect) sameLine(other defect) bool { return d.path == other.path && d.line == other.line }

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
