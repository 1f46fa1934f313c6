package learn

import (
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/correction"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/stage/evolve"
)

// Workflow is the file in .github/workflows that runs a search's job.
const Workflow = "saturday-evolve.yml"

// Route returns how a search's job reaches its stack.
func Route() job.Route {
	return job.Route{Workflow: Workflow, CallPrefix: "search-", IDField: "proposal"}
}

// API is the job protocol with a search's messages.
type API = job.API[Assignment, Report, Submission]

// Assignment is all that a job needs.
type Assignment struct {
	Repo string `json:"repo"`
	// Base is the commit whose harness is the incumbent.
	Base     string              `json:"base"`
	Quote    record.Estimate     `json:"quote"`
	Lesson   evolve.PatternBrief `json:"lesson"`
	Rule     evolve.Rule         `json:"rule"`
	Rejected []evolve.Rejection  `json:"rejected,omitempty"`
	// Cases are a batch of dev cases, and the held-out ones, which will answer this many Queries. Spare tasks follow them.
	Cases   []record.Case `json:"cases"`
	Queries int           `json:"queries"`
	// Topics are built-in ones, which an edit copies into the repository.
	Topics []harness.File `json:"topics,omitempty"`
	// Adopted replaces parts of Saturday's own harness in every run.
	Adopted []harness.File `json:"adopted,omitempty"`
}

// NeedsModel reports whether the job must be lent the owner's model key.
func (Assignment) NeedsModel() bool { return true }

// mustCheck reports whether a run counts only if the agent checked its work. The hidden tests alone could not show
// that an edit cures that habit. A command does not report what it runs.
func (a Assignment) mustCheck() bool {
	return a.Quote.OnAgent() && a.Quote.Agent.Name != settings.CommandAgent && a.Lesson.Wrong == correction.UnverifiedDone
}

// guarded returns the cases with the text that an edit must not copy.
func (a Assignment) guarded() []score.Case {
	cases := make([]score.Case, len(a.Cases))
	for i, c := range a.Cases {
		cases[i] = score.Case{ID: c.ID, Split: c.Split, Text: c.Finding.Text() + "\n" + string(c.Patch)}
		for _, e := range c.Finding.Evidence {
			cases[i].Text += "\n" + e.Quote
		}
	}
	return cases
}

// Report is where a job stands.
type Report struct {
	// Query is set, from 1, just before the job runs the held-out cases, so that the use is recorded first.
	Query int `json:"query,omitempty"`
}

// Submission is how a job ended. It carries scores and no verdict: the gatekeeper works that out.
type Submission struct {
	Result evolve.Result `json:"result"`
	// Failure says why the search did not finish, if so.
	Failure string `json:"failure,omitempty"`
}
