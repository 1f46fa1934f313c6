// Package briefing is what a run tells its owner, and how that reads as Markdown and in a terminal.
package briefing

import (
	"time"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
)

// Status is how a run ended.
type Status string

// The statuses. Quiet means clean: a run that broke, hit a cap or read nothing is Incomplete.
const (
	Briefed    Status = "briefed"
	Quiet      Status = "quiet"
	Incomplete Status = "incomplete"
	Paused     Status = "paused"
)

// Briefing is the report of one run. Every string in it is plain, untrusted text.
type Briefing struct {
	Run    string    `json:"run"`
	Status Status    `json:"status"`
	Repo   string    `json:"repo"`
	Name   string    `json:"name"` // the repository's short name, for headings
	Topic  string    `json:"topic"`
	Commit string    `json:"commit"`
	At     time.Time `json:"at"`

	// Summary is the plain-language opening.
	Summary string `json:"summary"`
	// Findings are all the claims of this run, dropped ones included, gravest first.
	Findings []finding.Judged `json:"findings"`
	// Urgent are urgent findings from earlier runs that still wait.
	Urgent []finding.Finding `json:"urgent,omitempty"`
	// Unmailed are the other waiting findings whose own email was never delivered. Each is repeated once.
	Unmailed []finding.Finding `json:"unmailed,omitempty"`
	// MovedUp are waiting findings from earlier runs that get buttons for the first time.
	MovedUp []finding.Finding `json:"moved_up,omitempty"`
	// Waiting counts the findings from earlier runs that still wait, urgent ones included.
	Waiting int `json:"waiting"`
	// Closed are the titles of the findings that this run closed.
	Closed []string `json:"closed,omitempty"`
	// Closings say why. In a briefing that is mailed, they include what the quiet runs before it closed.
	Closings []Update `json:"closings,omitempty"`
	// InDoubt are open findings whose code has changed, and that nothing has confirmed or closed since.
	InDoubt []Update `json:"recheck,omitempty"`
	// Shipped are findings of this run that were fixed and merged without asking the owner. They get no buttons.
	Shipped []Shipment `json:"shipped,omitempty"`
	// Sections are further parts of the briefing, such as a digest.
	Sections []Section `json:"sections,omitempty"`
	// IncompleteReasons say why the run is incomplete.
	IncompleteReasons []IncompleteReason `json:"troubles,omitempty"`
	// Notes are remarks for the footer, such as topics that were skipped.
	Notes []string `json:"notes,omitempty"`

	Passes   []Pass       `json:"passes"`
	Coverage Coverage     `json:"coverage"`
	Spent    money.Amount `json:"spent"`
	Cap      money.Amount `json:"cap"`
	// Model and Harness record who wrote the briefing: the researcher's model, if any, and the hash of the prompts.
	Model   string `json:"model,omitempty"`
	Harness string `json:"harness"`
}

// Pass is one look at the repository: drift, the review of recent changes, or a topic.
type Pass struct {
	Topic string `json:"topic"`
	Read  int    `json:"read"`  // files read
	Files int    `json:"files"` // files in scope
	Turns int    `json:"turns"`
	Whole bool   `json:"whole"`
}

// IncompleteReason is one reason that a run is incomplete.
type IncompleteReason struct {
	// Cause is stable from run to run, so that the owner is told of it once.
	Cause string `json:"cause"`
	// Text says what happened and what to do about it.
	Text string `json:"text"`
	// Progress is set if the run reached a cap but read files that no earlier run had. That is not a failure.
	Progress bool `json:"progress,omitempty"`
}

// Update is news of a finding from an earlier run.
type Update struct {
	Finding string `json:"finding"`
	Title   string `json:"title"`
	Text    string `json:"text"`
}

// Shipment is a merge that the code host confirmed.
type Shipment struct {
	Finding string `json:"finding"`
	Title   string `json:"title"`
	URL     string `json:"url"`
}

// Section is a heading over short items.
type Section struct {
	Heading string `json:"heading"`
	Items   []Item `json:"items"`
}

// Item is a sentence or two, with the evidence for it.
type Item struct {
	Text  string             `json:"text"`
	Cites []finding.Evidence `json:"cites,omitempty"`
}
