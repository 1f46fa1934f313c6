package mergecheck_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/domain/record"
	. "github.com/saturday/saturday/shared/stage/mergecheck" //nolint:revive // the table reads better
)

func green() Facts {
	return Facts{
		Head: "aaa", Sealed: true, Audited: true, Paths: []string{"docs/001.sql"},
		Reproduced: true, Tests: record.Tests{
			Before: record.TestRun{Status: "passed"}, After: record.TestRun{Status: "passed"},
			Reproduction: record.FindingTest{FailedBefore: true, PassesAfter: true, Shipped: true},
		},
		Policy: Policy{Files: 10, Lines: 500, Path: func(path string) error {
			if strings.HasPrefix(path, "migrations/") {
				return errors.New(path + " is a migration")
			}
			return nil
		}},
		Pull: &Pull{
			PullRequest: codehost.PullRequest{Open: true, Head: "aaa", Base: "main", Mergeable: new(true)}, Target: "main",
			Files:    codehost.Files{Head: "aaa", Stated: 1, List: []codehost.File{{Path: "docs/001.sql", Added: 1, Deleted: 1}}},
			Required: []string{"lint", "test"}, Checked: "aaa",
			Checks:  []codehost.Check{{Name: "lint", State: codehost.Passed}, {Name: "test", State: codehost.Passed}, {Name: "optional", State: codehost.Failed}},
			Reviews: []codehost.Review{{Author: "a", State: codehost.Approved}, {Author: "b", State: codehost.Dismissed}},
		},
	}
}

func TestEachFactCanStopAMerge(t *testing.T) {
	if v := Check(green()); v.Outcome != Merge || !v.Sound || len(v.Reasons) > 0 {
		t.Fatalf("with all in order: %+v", v)
	}
	for _, c := range []struct {
		spoil  func(*Facts)
		want   Outcome
		sound  bool
		reason string
	}{
		{func(f *Facts) { f.Sealed = false }, Person, false, "seal does not match"},
		{func(f *Facts) { f.Audited = false }, Person, false, "not every audit"},
		{func(f *Facts) { f.Policy.Path = nil }, Person, false, "policy is not known"},
		{func(f *Facts) { f.Policy.Lines = 1 }, Person, false, "the caps are 10 and 1"},
		{func(f *Facts) { f.Pull.Files.List[0].Previous = "migrations/001.sql" }, Person, false, "is a migration"},
		{func(f *Facts) {
			f.Pull.Files.List[0] = codehost.File{Path: "migrations/001.sql", Previous: "docs/001.sql"}
		}, Person, false, "is a migration"},
		{func(f *Facts) { f.Pull.Files.Stated = 2 }, Person, false, "lists 1 of"},
		{func(f *Facts) { f.Pull.Files.List[0].Path = "b.go" }, Person, false, "not in the sealed patch"},
		{func(f *Facts) { f.Pull.Files.List[0].NoPatch = true }, Person, true, "no diff"},
		{func(f *Facts) { f.Sensitive = []string{"go.mod is a manifest"} }, Person, true, "manifest"},
		{func(f *Facts) { f.Tests.Unjudged = []string{"TestHidden"} }, Person, true, "did not run before"},
		{func(f *Facts) { f.Withheld = []string{"the switch is off"} }, Person, true, "switch is off"},
		{func(f *Facts) { f.LintFailed = true }, Person, true, "linter fails"},
		{func(f *Facts) { f.Tests.Red = []string{"TestOld"} }, Person, false, "breaks TestOld"},
		{func(f *Facts) { f.Tests.Reproduction.PassesAfter = false }, Person, false, "test does not pass"},
		{func(f *Facts) { f.Tests.Reproduction.Shipped = false }, Person, true, "not part of the change"},
		{func(f *Facts) { f.Tests = record.Tests{NotRun: "no trust"} }, Person, true, "not seen to fail"},
		{func(f *Facts) { f.Tests.Flaky = []string{"TestOld"} }, Person, true, "one of two runs"},
		{func(f *Facts) { f.Tests.Gone = []string{"TestOld"} }, Person, true, "no longer run"},
		{func(f *Facts) { f.Tests.After = record.TestRun{} }, Person, true, "gave no result"},
		{func(f *Facts) { f.Pull = nil }, Person, true, "the merge is yours"},
		{func(f *Facts) { f.Pull.Open = false }, Person, true, "closed"},
		{func(f *Facts) { f.Pull.Draft = true }, Person, true, "draft"},
		{func(f *Facts) { f.Pull.Base = "release" }, Person, true, "now targets release"},
		{func(f *Facts) { f.Pull.Mergeable = new(false) }, Person, true, "conflicts"},
		{func(f *Facts) { f.Pull.Reviews[1].State = codehost.ChangesRequested }, Person, true, "b asked for changes"},
		{func(f *Facts) { f.Pull.Reviews[1].State = "new" }, Person, true, "unknown state"},
		{func(f *Facts) { f.Pull.Required = nil }, Person, true, "none can count as passed"},
		{func(f *Facts) { f.Pull.Mergeable = nil }, Wait, true, "not worked out"},
		{func(f *Facts) { f.Pull.Head = "bbb" }, Wait, true, "moved"},
		{func(f *Facts) { f.Pull.Files.Head = "bbb" }, Wait, true, "another commit"},
		{func(f *Facts) { f.Pull.Checked = "bbb" }, Wait, true, "checks are for bbb"},
		{func(f *Facts) { f.Pull.Checks = nil }, Wait, true, "no check has reported"},
		{func(f *Facts) { f.Pull.Checks = f.Pull.Checks[:1] }, Wait, true, `"test" has not reported`},
		{func(f *Facts) { f.Pull.Checks = []codehost.Check{{Name: "CI", State: codehost.Held}} }, Wait, true, "let it run"},
		{func(f *Facts) { f.Pull.Checks[1].State = codehost.Failed }, Wait, true, `"test" failed`},
		{func(f *Facts) { f.Pull.Checks[1].State = codehost.Pending }, Wait, true, "not finished"},
		{func(f *Facts) { f.Pull.Checks[1].State = codehost.Skipped }, Wait, true, "proves nothing"},
		{func(f *Facts) { f.Pull.Checks[1].State = "" }, Wait, true, "unknown state"},
	} {
		f := green()
		c.spoil(&f)
		if v := Check(f); v.Outcome != c.want || v.Sound != c.sound || !strings.Contains(strings.Join(v.Reasons, "\n"), c.reason) {
			t.Errorf("want %s because %q, got %+v", c.want, c.reason, v)
		}
		f.Overdue = true
		if v := Check(f); v.Outcome != Person || !strings.Contains(strings.Join(v.Reasons, "\n"), c.reason) {
			t.Errorf("overdue, want a person because %q, got %+v", c.reason, v)
		}
	}
}

func TestKnowingNothingMergesNothing(t *testing.T) {
	for _, f := range []Facts{{}, {Pull: &Pull{}}} {
		if v := Check(f); v.Outcome != Person || v.Sound {
			t.Errorf("%+v", v)
		}
	}
}
