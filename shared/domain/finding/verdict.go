package finding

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

// Answer is what the owner can say to a finding.
type Answer string

// The three buttons.
const (
	Yes   Answer = "yes"
	No    Answer = "no"
	Other Answer = "other"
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
	Heard    bool     `json:"heard"`
	Upheld   bool     `json:"upheld"`
	Severity Severity `json:"severity,omitempty"`
	Reason   string   `json:"reason"`
	// SameAs is the id of an earlier finding that this one only rewords.
	SameAs string `json:"same_as,omitempty"`
}
