package finding

import "cmp"

// Verdict is the validator's judgement of a claim in one run.
type Verdict string

// The verdicts. Only a kept finding gets buttons.
const (
	Kept       Verdict = "kept"
	NonFinding Verdict = "non-finding"
	Unproven   Verdict = "unproven"
	Rejected   Verdict = "rejected"
	Duplicate  Verdict = "duplicate"
)

// Judged is a finding with its verdict. Dropped findings are kept in the briefing, so that each drop can be explained.
type Judged struct {
	Finding
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason"`
}

// State is what has become of a kept finding since.
type State string

// The states. Every finding starts as Waiting.
const (
	Waiting  State = "waiting"
	Accepted State = "accepted"
	Declined State = "rejected"
	Noted    State = "noted"
	Outdated State = "outdated"
	Shipped  State = "shipped"
)

// Open reports whether a finding in this state is neither fixed nor refused.
func (s State) Open() bool { return s == Waiting || s == Accepted || s == Noted }

// Answer is what the owner can say to a finding.
type Answer string

// The three buttons, and Fixed, which closes a finding without refusing it.
const (
	Yes   Answer = "yes"
	No    Answer = "no"
	Other Answer = "other"
	Fixed Answer = "fixed"
)

// Rejection is a remembered No.
type Rejection struct {
	Finding
	Reason string `json:"reason,omitempty"`
}

// Route is where an answer leads.
type Route string

// The routes.
const (
	ToBuild  Route = "build"
	ToIssue  Route = "issue"
	ToMemory Route = "memory" // the answer is stored, and nothing else happens
)

// Ruling is what the second pass made of a claim.
type Ruling struct {
	// Heard is false when the second pass failed or was never reached.
	Heard bool `json:"heard"`
	// If it is neither Upheld nor Refuted, the second pass could not tell.
	Upheld   bool     `json:"upheld"`
	Refuted  bool     `json:"refuted,omitempty"`
	Severity Severity `json:"severity,omitempty"`
	Reason   string   `json:"reason"`
	// Title, Body, Fix and Reach correct the claim where they are set. Doubt replaces its doubt.
	Title string `json:"title,omitempty"`
	Body  string `json:"body,omitempty"`
	Fix   string `json:"fix,omitempty"`
	Reach Reach  `json:"reach,omitempty"`
	Doubt string `json:"doubt,omitempty"`
	// NeedsRun is set for a claim that is unproven only because the code could not be run.
	NeedsRun bool `json:"needs_run,omitempty"`
	// SameAs is the id of an earlier finding that this one only rewords.
	SameAs string `json:"same_as,omitempty"`
}

// Correct returns a confirmed claim as the ruling words it. A ruling may lower the severity, and never raises it.
func (r Ruling) Correct(f Finding) Finding {
	if rank := r.Severity.Rank(); rank > 0 && rank < f.Severity.Rank() {
		f.Severity = r.Severity
	}
	f.Title, f.Body, f.Fix, f.Reach, f.Doubt = cmp.Or(r.Title, f.Title), cmp.Or(r.Body, f.Body), cmp.Or(r.Fix, f.Fix), cmp.Or(r.Reach, f.Reach), r.Doubt
	return f
}
