package evidence_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/check/evidence"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/git/gittest"
	"github.com/saturday/saturday/shared/safety/redact/gitleaks"
)

// regression is a repository whose head lowered a limit and deleted a guard. The commit after it is out of reach.
func regression(t *testing.T) (c evidence.Checker, base, later string) {
	repo := gittest.Init(t)
	base = repo.Commit(map[string]string{"app.py": "import guard\nLIMIT = 100\n", "guard.py": "\ncheck(user)\n", "same.py": "stays()\n", ".env": "NEEDLE=1\n"})
	repo.Remove("guard.py", ".env")
	head := repo.Commit(map[string]string{"app.py": "import guard\nLIMIT = 1\n"})
	later = repo.Commit(map[string]string{"app.py": "later()\n"})
	checkout, err := git.Open(t.Context(), repo.Dir)
	if err != nil {
		t.Fatal(err)
	}
	code, err := checkout.Snapshot(t.Context(), head)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = code.Close() })
	return evidence.Checker{Code: code, Mask: gitleaks.New(), History: checkout.History(head)}, base, later
}

func TestARemovedLineCanBeCited(t *testing.T) {
	c, base, later := regression(t)
	got, err := c.Check(t.Context(), []finding.Evidence{
		{Path: "guard.py", Line: 9, Quote: "check(user)", Commit: base[:7]}, {Path: "same.py", Quote: "stays()", Commit: base},
	})
	want := []finding.Evidence{{Path: "guard.py", Line: 2, Quote: "check(user)", Commit: base}, {Path: "same.py", Line: 1, Quote: "stays()"}}
	if err != nil || !slices.Equal(got, want) {
		t.Fatalf("got %+v, %v", got, err)
	}
	if where, paths := got[0].Where(), (finding.Finding{Evidence: got}).Paths(); where != "guard.py:2 as it was at commit "+base[:7] || !slices.Equal(paths, []string{"same.py"}) {
		t.Errorf("it is shown as %q, and today's files are %q", where, paths)
	}
	for e, reason := range map[finding.Evidence]string{
		{Path: "app.py", Quote: "later()", Commit: later}:                 "not the id of a commit",
		{Path: "app.py", Quote: "LIMIT = 1", Commit: base}:                "the quote is not in app.py at commit",
		{Path: "guard.py", Quote: "check(user)", Commit: c.Code.Commit()}: "has no file guard.py",
		{Path: ".env", Quote: "NEEDLE=1", Commit: base}:                   "secret file",
		{NoFile: "guard.py", Commit: base}:                                "goes only with",
	} {
		_, err := c.Check(t.Context(), []finding.Evidence{e})
		if failure, ok := errors.AsType[*evidence.Failure](err); !ok || !strings.Contains(failure.Reason, reason) {
			t.Errorf("%+v: got %v, want %q", e, err, reason)
		}
	}

	c.History = nil
	_, err = c.Check(t.Context(), want)
	if failure, ok := errors.AsType[*evidence.Failure](err); !ok || !failure.Unchecked {
		t.Errorf("with no history: got %v", err)
	}
	if got, err := c.Relocate(t.Context(), want); err != nil || !slices.Equal(got, want) {
		t.Errorf("a later check gave %+v, %v", got, err)
	}
	if gone, err := c.Vanished(t.Context(), want[:1]); gone || err != nil {
		t.Errorf("it vanished: %t, %v", gone, err)
	}
}

func TestIntroducedNamesACommitOnlyWhenItIsPlain(t *testing.T) {
	c, base, _ := regression(t)
	limit, imports := finding.Evidence{Path: "app.py", Line: 2, Quote: "LIMIT = 1"}, finding.Evidence{Path: "app.py", Line: 1, Quote: "import guard"}
	removed := finding.Evidence{Path: "guard.py", Line: 2, Quote: "check(user)", Commit: base}
	for _, test := range []struct {
		pieces []finding.Evidence
		want   string
	}{
		{[]finding.Evidence{limit, imports}, c.Code.Commit()},
		{[]finding.Evidence{imports}, base},
		{[]finding.Evidence{removed, limit}, c.Code.Commit()},
		{[]finding.Evidence{imports, removed}, ""},
		{[]finding.Evidence{{Path: "app.py", Line: 1, Quote: "import guard\nLIMIT = 1"}}, ""},
		{[]finding.Evidence{{NoFile: "guard.py"}}, ""},
	} {
		verdicts := []finding.Judged{{Finding: finding.Finding{Evidence: test.pieces}, Verdict: finding.Kept}}
		c.NameCommits(t.Context(), verdicts)
		if got := verdicts[0].Introduced; got.ID != test.want || (got.Subject == "Change files") != (test.want != "") {
			t.Errorf("%+v: got %+v, want %q", test.pieces, got, test.want)
		}
	}
}
