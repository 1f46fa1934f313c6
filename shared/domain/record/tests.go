package record

// Tests is what a repository's own tests said about a build's change. Code runs them, and no model has a say in it.
type Tests struct {
	// NotRun says why the suite did not judge the change, in lower case and with no full stop.
	NotRun string `json:"not_run,omitempty"`
	// Before is the whole suite on the build's base, and After is the same with the change.
	Before TestRun `json:"before,omitzero"`
	After  TestRun `json:"after,omitzero"`
	// Red names what fails with the change, twice, and did not fail before. A change with any is never sealed.
	Red []string `json:"red,omitempty"`
	// Flaky names what did not fail before, and failed in only one of two runs with the change.
	Flaky []string `json:"flaky,omitempty"`
	// Unjudged names the tests that fail with the change, and did not run in a suite that was already failing.
	Unjudged []string `json:"unjudged,omitempty"`
	// Gone names the tests that passed before, and are now skipped, renamed or deleted.
	Gone []string `json:"gone,omitempty"`

	Reproduction FindingTest `json:"reproduction,omitzero"`
}

// TestRun sums up one run of a suite.
type TestRun struct {
	// Status is a testrun.Status, such as "passed" or "did not build".
	Status string `json:"status"`
	Passed int    `json:"passed"`
	Failed int    `json:"failed"`
}

// FindingTest is what became of the test that reproduced a build's finding. It is zero if there was none.
type FindingTest struct {
	Path string `json:"path"`
	// FailedBefore is set if the test failed on the build's base, and PassesAfter if it passes, unchanged, with the change.
	FailedBefore bool `json:"failed_before"`
	PassesAfter  bool `json:"passes_after"`
	// Shipped is set if the change adds the test. Otherwise LeftOut says why not.
	Shipped bool   `json:"shipped"`
	LeftOut string `json:"left_out,omitempty"`
}

// Failing reports whether the tests forbid sealing the change.
func (t Tests) Failing() bool {
	return len(t.Red) > 0 || (t.NotRun == "" && t.Reproduction.FailedBefore && !t.Reproduction.PassesAfter)
}
