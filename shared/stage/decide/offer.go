// Package decide says where an answer to a finding leads, before the owner confirms it, and words the issue it may open.
package decide

import (
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
)

// Offer is what confirming an answer will do.
type Offer struct {
	Route finding.Route `json:"route"`
	// Promise says so in a few plain sentences.
	Promise string `json:"promise"`
	// Most is the most that it can cost.
	Most money.Amount `json:"most"`
	// Merges is set if it says that Saturday may merge the fix.
	Merges bool `json:"merges,omitempty"`
}

// Build is whether a build can take a finding.
type Build struct {
	Possible bool
	// Says is a sentence: what the build will do or, if it is not possible, why not.
	Says   string
	Most   money.Amount
	Merges bool
}

// Facts is what an offer depends on.
type Facts struct {
	Build Build
	// Issues is set when issues can be opened for the repository.
	Issues bool
}

const recheck = "Saturday first checks that the evidence still holds in today's code, and stops if it does not. "

// OfferFor says what an answer will do.
func OfferFor(answer finding.Answer, facts Facts) Offer {
	switch {
	case answer == finding.No:
		return Offer{Route: finding.ToMemory, Promise: "Saturday will remember this and not raise it again, even in other words. You can undo it later."}
	case answer == finding.Other && facts.Issues:
		return Offer{Route: finding.ToIssue, Promise: "Saturday will open one GitHub issue with this finding and your note. Anyone who can read the repository's issues will see both."}
	case answer == finding.Other:
		return Offer{Route: finding.ToMemory, Promise: "Saturday will keep your note on this finding. GitHub is not set up for this repository, so no issue is opened."}
	case facts.Build.Possible:
		return Offer{Route: finding.ToBuild, Promise: recheck + facts.Build.Says, Most: facts.Build.Most, Merges: facts.Build.Merges}
	case facts.Issues:
		return Offer{Route: finding.ToIssue, Promise: recheck + facts.Build.Says +
			" It will open a GitHub issue instead, which anyone who can read the repository's issues will see."}
	default:
		return Offer{Route: finding.ToMemory, Promise: recheck + facts.Build.Says +
			" GitHub is not set up either, so the finding is marked as accepted, for you to fix."}
	}
}
