// Package mergecheck decides whether a build's pull request may be merged. It is one pure function from facts to a
// verdict with reasons. A fact that is missing or unknown never counts in favour.
package mergecheck

import (
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/domain/record"
)

// Outcome is what to do with a change.
type Outcome string

// The outcomes.
const (
	Merge  Outcome = "merge"
	Wait   Outcome = "wait"   // not yet: ask again
	Person Outcome = "person" // Saturday will not merge it
)

// Verdict is an outcome, with every reason against merging.
type Verdict struct {
	Outcome Outcome  `json:"outcome"`
	Reasons []string `json:"reasons"`
	// Sound is set when the change itself is in order: the seal, the policy, the audits and the tests all hold.
	Sound bool `json:"sound"`
	// Conflicts is set when it conflicts with its target, and CheckFailed when a required check failed.
	Conflicts   bool `json:"conflicts,omitempty"`
	CheckFailed bool `json:"check_failed,omitempty"`
}

// Policy is the part of the write policy that can be applied to a list of files.
type Policy struct {
	// Path returns why a file may not be changed.
	Path         func(path string) error
	Files, Lines int
}

// Facts is all that the verdict depends on.
type Facts struct {
	// Head is the commit that the branch is at, and Sealed whether its seal was verified.
	Head   string
	Sealed bool
	// Paths are the files that the sealed patch changes, and Policy is the base branch's as of now.
	Paths  []string
	Policy Policy
	// Audited is set when every audit agreed, or the change is exactly the edit that code proposed.
	Audited bool
	// LintFailed is set when the linter failed on the change. It may fail without it too, so a person judges.
	LintFailed bool
	// Reproduced is set when a test reproduced the finding, and Tests is what the build's own test runs showed.
	Reproduced bool
	Tests      record.Tests
	// Sensitive says which changes could turn CI green by themselves, such as one to an existing test.
	Sensitive []string
	// Withheld says why Saturday is not allowed to merge, such as a switch that is off.
	Withheld []string
	// Conflicts is set for a local branch that cannot be merged cleanly.
	Conflicts bool
	// Pull is nil for a branch that has no pull request.
	Pull *Pull
	// Overdue is set once the time allowed for waiting has run out.
	Overdue bool
}

// Pull is what the code host says.
type Pull struct {
	codehost.PullRequest
	// Target is the branch that it was opened against.
	Target string
	Files  codehost.Files
	// Required names the checks that must pass. Checks are those found on the commit Checked.
	Required []string
	Checked  string
	Checks   []codehost.Check
	Reviews  []codehost.Review
}

// reasons are the objections to a merge, grouped by the outcome that they lead to.
type reasons struct {
	unsound, person, wait  []string
	conflicts, checkFailed bool
}

func add(list *[]string, format string, args ...any) {
	if reason := fmt.Sprintf(format, args...); !slices.Contains(*list, reason) {
		*list = append(*list, reason)
	}
}

// Check gives the verdict.
func Check(f Facts) Verdict {
	r := reasons{person: slices.Concat(f.Sensitive, f.Withheld)}
	r.change(f)
	r.tests(f)
	if f.Pull == nil {
		if r.conflicts = f.Conflicts; f.Conflicts {
			add(&r.person, "it conflicts with commits made since it was built")
		}
		add(&r.person, "there is no pull request and no CI has run, so the merge is yours")
	} else {
		r.files(f)
		r.state(f)
		r.checks(f)
	}
	v := Verdict{Outcome: Person, Sound: len(r.unsound) == 0, Reasons: append([]string{}, slices.Concat(r.unsound, r.person, r.wait)...)}
	v.Conflicts, v.CheckFailed = r.conflicts, r.checkFailed
	switch {
	case len(v.Reasons) == 0:
		v.Outcome = Merge
	case len(v.Reasons) == len(r.wait) && !f.Overdue:
		v.Outcome = Wait
	}
	return v
}

func (r *reasons) change(f Facts) {
	if !f.Sealed {
		add(&r.unsound, "the seal does not match the branch's head, %.7s: it is not the commit that Saturday sealed", f.Head)
	}
	if !f.Audited {
		add(&r.unsound, "not every audit agreed")
	}
	if f.LintFailed {
		add(&r.person, "the repository's linter fails with this change")
	}
	if len(f.Paths) == 0 {
		add(&r.unsound, "no file is changed")
	}
	for _, path := range f.Paths {
		r.path(f.Policy, path)
	}
}

// tests does not object to a build that ran none, unless its finding has a test. The named checks stand in for them.
func (r *reasons) tests(f Facts) {
	t, proof := f.Tests, f.Tests.Reproduction
	if len(t.Red) > 0 {
		add(&r.unsound, "the change breaks %s", strings.Join(t.Red, ", "))
	}
	if len(t.Flaky) > 0 {
		add(&r.person, "with the change, these tests failed in one of two runs: %s", strings.Join(t.Flaky, ", "))
	}
	if len(t.Unjudged) > 0 {
		add(&r.person, "these tests fail with the change, and did not run before it: %s", strings.Join(t.Unjudged, ", "))
	}
	if len(t.Gone) > 0 {
		add(&r.person, "these tests passed before, and no longer run: %s", strings.Join(t.Gone, ", "))
	}
	if t.Before.Status != "" && t.After.Status == "" {
		add(&r.person, "the test suite gave no result for the change")
	}
	switch {
	case !f.Reproduced:
	case proof.FailedBefore && !proof.PassesAfter && t.NotRun == "":
		add(&r.unsound, "the finding's test does not pass with the change")
	case !proof.FailedBefore || !proof.PassesAfter:
		add(&r.person, "the finding's test was not seen to fail before the change and pass after it")
	case !proof.Shipped:
		add(&r.person, "the finding's test is not part of the change")
	}
}

func (r *reasons) path(policy Policy, path string) {
	if policy.Path == nil {
		add(&r.unsound, "the write policy is not known")
	} else if err := policy.Path(path); err != nil {
		add(&r.unsound, "%v", err)
	}
}

// files checks the pull request's own list of files against the policy. That list differs from the sealed patch if, say,
// the base was rewritten.
func (r *reasons) files(f Facts) {
	files, lines := f.Pull.Files, 0
	if files.Head != f.Head {
		add(&r.wait, "the list of files is for another commit")
		return
	}
	if !files.Complete() || len(files.List) == 0 {
		add(&r.unsound, "GitHub lists %d of the pull request's %d files", len(files.List), files.Stated)
	}
	for _, file := range files.List {
		lines += file.Added + file.Deleted
		if file.Previous != "" {
			r.path(f.Policy, file.Previous)
		}
		r.path(f.Policy, file.Path)
		if !slices.Contains(f.Paths, file.Path) {
			add(&r.unsound, "%s is in the pull request but not in the sealed patch", file.Path)
		}
		if file.NoPatch {
			add(&r.person, "GitHub shows no diff for %s", file.Path)
		}
	}
	if len(files.List) > f.Policy.Files || lines > f.Policy.Lines {
		add(&r.unsound, "%d files and %d lines are changed, and the caps are %d and %d", len(files.List), lines, f.Policy.Files, f.Policy.Lines)
	}
}

func (r *reasons) state(f Facts) {
	p := f.Pull
	switch {
	case !p.Open:
		add(&r.person, "the pull request is closed")
	case p.Draft:
		add(&r.person, "the pull request is a draft")
	case p.Base != p.Target:
		add(&r.person, "the pull request now targets %s, not %s", p.Base, p.Target)
	case p.Head != f.Head:
		add(&r.wait, "the branch moved while it was being checked")
	case p.Mergeable == nil:
		add(&r.wait, "GitHub has not worked out whether it can be merged")
	case !*p.Mergeable:
		r.conflicts = true
		add(&r.person, "it conflicts with %s", p.Base)
	}
	for _, review := range p.Reviews {
		switch review.State {
		case codehost.Approved, codehost.Commented, codehost.Dismissed:
		case codehost.ChangesRequested:
			add(&r.person, "%s asked for changes", review.Author)
		default:
			add(&r.person, "the review by %s is in an unknown state", review.Author)
		}
	}
}

// checks waits even for a check that failed, since a re-run may pass.
func (r *reasons) checks(f Facts) {
	p := f.Pull
	switch {
	case len(p.Required) == 0:
		add(&r.person, "no CI checks are named, so none can count as passed; list them under `checks` in .saturday/config.yaml")
		return
	case p.Checked != f.Head:
		add(&r.wait, "the checks are for %.7s, and the branch is at %.7s", p.Checked, f.Head)
		return
	case len(p.Checks) == 0:
		add(&r.wait, "no check has reported on %.7s; see that CI runs on pull requests", f.Head)
		return
	}
	for _, name := range p.Required {
		if !slices.ContainsFunc(p.Checks, func(c codehost.Check) bool { return c.Name == name }) {
			add(&r.wait, "the check %q has not reported", name)
		}
	}
	for _, check := range p.Checks {
		// A held workflow has no jobs yet, so it is listed under its own name, not those of its checks.
		explains := check.State == codehost.Held && len(r.wait) > 0
		if check.State != codehost.Passed && (explains || slices.Contains(p.Required, check.Name)) {
			r.checkFailed = r.checkFailed || check.State == codehost.Failed
			add(&r.wait, "the check %q %s", check.Name, standing(check.State))
		}
	}
}

func standing(state codehost.CheckState) string {
	switch state {
	case codehost.Failed:
		return "failed"
	case codehost.Pending:
		return "has not finished"
	case codehost.Skipped:
		return "was skipped, which proves nothing"
	case codehost.Held:
		return "waits for a person to let it run"
	default:
		return "is in an unknown state"
	}
}
