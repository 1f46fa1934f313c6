package docdrift_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/saturday/saturday/shared/check/docdrift"
	"github.com/saturday/saturday/shared/check/drift"
	"github.com/saturday/saturday/shared/check/evidence"
	"github.com/saturday/saturday/shared/check/nonfinding"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/stage/validate"
)

// TestCases runs each archive in testdata as a repository with no history. The archive's opening text is a comment (lines that
// start with #) and then every finding expected: its severity, keys and citing lines, with its edits indented below.
// The doubts follow, with "doubt" in place of a severity.
func TestCases(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txtar")
	if len(names) == 0 {
		t.Fatal("no cases")
	}
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			files, want := load(t, name)
			code := snapshot.FromFiles(files)
			report := check(t, code)
			if diff := cmp.Diff(want, outline(slices.Concat(report.Findings, report.Doubts))); diff != "" {
				t.Errorf("findings (-want +got):\n%s", diff)
			}
			for _, f := range report.Findings {
				checkPromises(t, code, f)
			}
			for _, f := range report.Doubts {
				checkClaim(t, code, f)
			}
			if diff := cmp.Diff(report, check(t, snapshot.FromFiles(savedOnWindows(files)))); diff != "" {
				t.Errorf("CRLF and a BOM change the report:\n%s", diff)
			}
			oldMac := snapshot.FromFiles(withBareCR(files))
			found := check(t, oldMac).Findings
			if diff := cmp.Diff(keys(report.Findings), keys(found)); diff != "" {
				t.Errorf("bare carriage returns change the findings:\n%s", diff)
			}
			for _, f := range found {
				checkPromises(t, oldMac, f)
			}
		})
	}
}

func load(t testing.TB, name string) (files map[string]string, want []string) {
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	files = map[string]string{}
	for _, f := range archive.Files {
		files[f.Name] = string(f.Data)
	}
	for line := range strings.SplitSeq(string(archive.Comment), "\n") {
		if line != "" && line[0] != '#' {
			want = append(want, line)
		}
	}
	return files, want
}

func check(t testing.TB, code *snapshot.Snapshot, ignore ...string) drift.Result {
	t.Helper()
	report, err := docdrift.Engine{}.Check(t.Context(), drift.Query{Code: code, Ignore: ignore})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func outline(findings []finding.Finding) (lines []string) {
	for _, f := range findings {
		line := string(f.Severity)
		if f.Origin != finding.FromCode {
			line = "doubt"
		}
		for _, s := range f.Subjects {
			line += " " + s.Key
		}
		for _, e := range f.Evidence {
			if e.Quote != "" {
				line += " " + e.Where()
			}
		}
		lines = append(lines, line)
		for _, e := range f.Edits {
			lines = append(lines, fmt.Sprintf("\t%s => %s", e.Old, e.New))
		}
	}
	return lines
}

func savedOnWindows(files map[string]string) map[string]string {
	saved := maps.Clone(files)
	for name, text := range saved {
		saved[name] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
	}
	return saved
}

func withBareCR(files map[string]string) map[string]string {
	saved := maps.Clone(files)
	for name, text := range saved {
		if strings.HasSuffix(name, ".md") {
			saved[name] = strings.ReplaceAll(text, "\n", "\r")
		}
	}
	return saved
}

func keys(findings []finding.Finding) (all []string) {
	for _, f := range findings {
		all = append(all, fmt.Sprint(f.Key, " repaired: ", len(f.Edits) > 0))
	}
	return all
}

type noSecrets struct{}

func (noSecrets) Mask(text string) string { return text }

// checkPromises holds a finding to what callers rely on: its evidence holds, it rechecks as itself, and its edits apply and repair it.
func checkPromises(t testing.TB, code *snapshot.Snapshot, f finding.Finding) {
	t.Helper()
	checked, err := evidence.Checker{Code: code, Mask: noSecrets{}}.Check(t.Context(), f.Evidence)
	if err != nil || !slices.Equal(checked, f.Evidence) {
		t.Errorf("%s: evidence: %v\n%s", f.Key, err, cmp.Diff(f.Evidence, checked))
	}
	if class, reason := nonfinding.Judge(f.Text()); class == nonfinding.Plain {
		t.Errorf("%s would be dropped as a non-finding: %s", f.Key, reason)
	}
	fresh, holds, err := recheck(t, code, f)
	if err != nil || !holds || !cmp.Equal(f, fresh) {
		t.Errorf("%s: Recheck = %v, %v\n%s", f.Key, holds, err, cmp.Diff(f, fresh))
	}
	if len(f.Edits) == 0 {
		return
	}
	for _, e := range f.Edits {
		text, _ := code.Text(t.Context(), e.Path)
		lines := strings.Split(text, "\n")
		if n := strings.Count(lines[e.Line-1], e.Old); n != 1 {
			t.Errorf("%s: %q is on its line %d times", f.Key, e.Old, n)
		}
		lines = slices.Replace(lines, e.Line-1, e.Line, strings.Replace(lines[e.Line-1], e.Old, e.New, 1))
		code = code.With(snapshot.Change{Path: e.Path, Data: []byte(strings.Join(lines, "\n"))})
	}
	if _, holds, err := recheck(t, code, f); holds || err != nil {
		t.Errorf("%s: after its edits, Recheck = %v, %v", f.Key, holds, err)
	}
}

func recheck(t testing.TB, code *snapshot.Snapshot, f finding.Finding, ignore ...string) (finding.Finding, bool, error) {
	return docdrift.Engine{}.Rechecker(t.Context(), code, ignore)(f)
}

// checkClaim holds a doubt to the screening that a claim must pass before its second pass.
func checkClaim(t testing.TB, code *snapshot.Snapshot, f finding.Finding) {
	t.Helper()
	s, err := validate.New(validate.Memory{}, &evidence.Checker{Code: code, Mask: noSecrets{}}).Screen(t.Context(), f)
	if err != nil || s.Verdict != finding.Kept {
		t.Errorf("%s would not reach the second pass: %s, %v", f.Key, s.Reason, err)
	}
}

// TestStoredFindingsAreRecognised holds that what an earlier release found, or was told No to, is neither closed nor raised again.
func TestStoredFindingsAreRecognised(t *testing.T) {
	table, err := os.ReadFile("testdata/stored.tsv")
	if err != nil {
		t.Fatal(err)
	}
	stored := map[string][]finding.Finding{}
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		fields := strings.Split(row, "\t")
		f := finding.Finding{Origin: finding.FromCode, Key: fields[1]}
		for where := range strings.FieldsSeq(fields[2]) {
			page, _, _ := strings.Cut(where, ":")
			f.Evidence = append(f.Evidence, finding.Evidence{Path: page})
		}
		stored[fields[0]] = append(stored[fields[0]], f)
	}
	for name, known := range stored {
		files, _ := load(t, "testdata/"+name)
		code := snapshot.FromFiles(files)
		result, err := docdrift.Engine{}.Check(t.Context(), drift.Query{Code: code, Known: known})
		if err != nil {
			t.Fatal(err)
		}
		reportedAs := map[string][]string{}
		for _, f := range slices.Concat(result.Findings, result.Doubts) {
			for _, s := range f.Subjects {
				reportedAs[s.Key] = append(reportedAs[s.Key], f.Key)
			}
		}
		for _, f := range known {
			if _, holds, err := recheck(t, code, f); !holds || err != nil || !slices.Equal(reportedAs[f.Key], []string{f.Key}) {
				t.Errorf("%s: %s holds = %t, %v, and is reported as %q", name, f.Key, holds, err, reportedAs[f.Key])
			}
		}
	}
}
