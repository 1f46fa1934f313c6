// Package briefingtest has briefings for testing whatever shows one.
package briefingtest

import (
	"time"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
)

// Dropped is a word that only the sample's dropped claim holds.
const Dropped = "coupon"

// Sample is an invented run with three calls, one merged fix and one dropped claim.
func Sample() briefing.Briefing {
	return briefing.Briefing{
		Run: "r-20260314", Status: briefing.Briefed, Repo: "example.test/shop", Name: "shop", Topic: "correctness",
		Commit: "9f2c41d7be0a55c3d1e8f6a7b2c9d0e1f3a4b5c6", At: time.Date(2026, 3, 14, 6, 0, 0, 0, time.UTC),
		Summary: "A customer can be charged twice when the payment provider is slow. That one is worth a look today. " +
			"The other two can wait: a failed export looks like a good one, and a link in the README is dead.",
		Findings: sampleFindings(),
		Waiting:  2,
		Shipped:  []briefing.Shipment{{Finding: "m4tq", Title: "The guide linked to a renamed heading.", URL: "https://example.test/shop/pull/41"}},
		Passes:   []briefing.Pass{{Topic: "drift", Read: 9, Files: 9, Whole: true}, {Topic: "correctness", Read: 31, Files: 31, Turns: 18, Whole: true}},
		Spent:    184 * money.Cent, Cap: 10 * money.Dollar, Model: "compatible/example", Harness: "5be1c07a93d2",
	}
}

func sampleFindings() []finding.Judged {
	return []finding.Judged{
		{Verdict: finding.Kept, Finding: finding.Finding{
			ID: "k7d2", Topic: "correctness", Severity: finding.High, Title: "A retried payment can charge the card twice",
			Body:     "`Charge` makes a new idempotency key on each attempt, so a retry after a timeout looks like a second purchase.",
			Fix:      "Make the key once, from the order id, before the loop.",
			Evidence: []finding.Evidence{{Path: "billing/charge.go", Line: 58, Quote: "\tfor try := range 3 {\n\t\tkey := uuid.NewString()"}},
		}},
		{Verdict: finding.Kept, Finding: finding.Finding{
			ID: "p3xa", Topic: "correctness", Severity: finding.Medium, Title: "A full disk leaves a short export that looks complete",
			Body:     "`Export` ignores the error from its last write, and reports success for a file with rows missing.",
			Fix:      "Return `w.Error()` after the flush.",
			Evidence: []finding.Evidence{{Path: "report/export.go", Line: 112, Quote: "defer w.Flush()"}, {Absent: `w\.Error`, In: "report/*.go"}},
		}},
		{Verdict: finding.Kept, Finding: finding.Finding{
			ID: "w9hn", Topic: "drift", Severity: finding.Low, Title: "The README links to a guide that has moved",
			Body:     "A newcomer who follows the set-up link gets a missing page.",
			Fix:      "Point the link at `docs/install.md`.",
			Evidence: []finding.Evidence{{Path: "README.md", Line: 14, Quote: "See [set-up](docs/setup.md)."}, {NoFile: "docs/setup.md"}},
			Edits:    []finding.Edit{{Path: "README.md", Line: 14, Old: "docs/setup.md", New: "docs/install.md"}},
		}},
		{Verdict: finding.Kept, Finding: finding.Finding{ID: "m4tq", Topic: "drift", Severity: finding.Low, Title: "The guide links to a renamed heading"}},
		{Verdict: finding.Unproven, Reason: "The caller holds a lock.", Finding: finding.Finding{
			ID: "z0zz", Severity: finding.Urgent, Title: "A " + Dropped + " can be redeemed 77 times", Body: "Nothing guards the " + Dropped + " table.",
			Evidence: []finding.Evidence{{Path: "promo/" + Dropped + ".go", Line: 9, Quote: "used++"}},
		}},
	}
}

// Filled is a briefing with that many calls, and the same text wherever a model or a repository could put it.
func Filled(text string, calls int) briefing.Briefing {
	evidence := []finding.Evidence{{Path: text, Line: 1, Quote: text}, {Absent: text, In: text}, {NoFile: text}, {Source: text, Quote: text}}
	b := briefing.Briefing{
		Status: briefing.Incomplete, Name: text, Summary: text, Model: text, Closed: []string{text}, Notes: []string{text},
		Shipped:           []briefing.Shipment{{Finding: "shipped", Title: text, URL: text}},
		Sections:          []briefing.Section{{Heading: text, Items: []briefing.Item{{Text: text, Cites: evidence}}}},
		IncompleteReasons: []briefing.IncompleteReason{{Text: text}}, Passes: []briefing.Pass{{Topic: text}},
	}
	f := finding.Finding{
		ID: "id", Topic: text, Severity: finding.Severity(text), Title: text, Body: text, Fix: text,
		Evidence: evidence, Edits: []finding.Edit{{Path: text, Old: text, New: text}},
		Proof: finding.Proof{
			State: finding.Reproduced, Path: text, Test: text, Output: text, Expected: text, Got: text, Edits: []finding.Replacement{{Path: text, Old: text, New: text}},
		},
	}
	for range calls {
		b.Findings = append(b.Findings, finding.Judged{Finding: f, Verdict: finding.Kept})
	}
	b.Findings = append(b.Findings, finding.Judged{Finding: f, Verdict: finding.Unproven, Reason: text})
	return b
}
