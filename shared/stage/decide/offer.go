// Package decide says where an answer to a finding leads, before the owner confirms it, and words the issue it may open.
package decide

import (
	"crypto/sha256"
	"fmt"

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
	// Pull is set if it says that the fix ends in a pull request.
	Pull bool `json:"pull,omitempty"`
	// Withholds is set if a public repository is given no description of the finding, unless the owner chooses to.
	Withholds bool `json:"withholds,omitempty"`
}

// Terms identifies all that the owner agrees to by confirming an offer for a finding: its words, its cost and the edit.
func (o Offer) Terms(f finding.Finding) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %s", o.Promise, o.Most)
	for _, e := range f.Edits {
		fmt.Fprintf(hash, " %q %q %q", e.Path, e.Old, e.New)
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

// Build is whether a build can take a finding.
type Build struct {
	Possible bool
	// Says is a sentence: what the build will do or, if it is not possible, why not.
	Says   string
	Most   money.Amount
	Merges bool
	// Pull is set if it ends in a pull request.
	Pull bool
}

// Facts is what an offer depends on.
type Facts struct {
	Build Build
	// Issues is set when issues can be opened for the repository.
	Issues bool
	// HasIssue is set when an earlier answer opened one for the finding.
	HasIssue bool
	// Sensitive is set for a finding that may be a security hole.
	Sensitive bool
}

const recheck = "Saturday first checks the finding against today's code, and stops if it is fixed. "

// OfferFor says what an answer will do.
func OfferFor(answer finding.Answer, facts Facts) Offer {
	offer := route(answer, facts)
	const unless = " This may be a security hole, so if the repository is public, and unless you choose to publish the details, "
	switch {
	case facts.Sensitive && offer.Route == finding.ToIssue:
		offer.Promise, offer.Withholds = offer.Promise+unless+"the issue gives only the finding's id.", true
	case facts.Sensitive && offer.Route == finding.ToBuild && facts.Build.Pull:
		offer.Promise, offer.Withholds = offer.Promise+unless+"the pull request and its commit do not describe it. Anyone can still read the change itself.", true
	}
	return offer
}

func route(answer finding.Answer, facts Facts) Offer {
	switch {
	case answer == finding.No:
		return Offer{Route: finding.ToMemory, Promise: "Saturday will remember this and not raise it again in this code, even in other words. You can undo it later."}
	case answer == finding.Fixed:
		return Offer{Route: finding.ToMemory, Promise: "Saturday will close this finding, and report the defect again if it comes back. You can reopen it later."}
	case answer == finding.Other && facts.HasIssue:
		return Offer{Route: finding.ToMemory, Promise: "Saturday will keep your note on this finding. Its GitHub issue is not changed."}
	case answer == finding.Other && facts.Issues:
		return Offer{Route: finding.ToIssue, Promise: "Saturday will open one GitHub issue with this finding and your note. Anyone who can read the repository's issues will see both."}
	case answer == finding.Other:
		return Offer{Route: finding.ToMemory, Promise: "Saturday will keep your note on this finding. GitHub is not set up for this repository, so no issue is opened."}
	case facts.Build.Possible:
		return Offer{Route: finding.ToBuild, Promise: recheck + facts.Build.Says, Most: facts.Build.Most, Merges: facts.Build.Merges, Pull: facts.Build.Pull}
	case facts.HasIssue:
		return Offer{Route: finding.ToMemory, Promise: recheck + facts.Build.Says + " It already has a GitHub issue, so it is marked as accepted, for you to fix."}
	case facts.Issues:
		return Offer{Route: finding.ToIssue, Promise: recheck + facts.Build.Says +
			" It will open a GitHub issue instead, which anyone who can read the repository's issues will see."}
	default:
		return Offer{Route: finding.ToMemory, Promise: recheck + facts.Build.Says +
			" GitHub is not set up either, so the finding is marked as accepted, for you to fix."}
	}
}
