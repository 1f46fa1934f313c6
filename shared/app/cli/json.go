package cli

import (
	"time"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/flow/learn"
	"github.com/saturday/saturday/shared/improve/recurring"
	"github.com/saturday/saturday/shared/stage/mergecheck"
	"github.com/saturday/saturday/shared/wire"
)

// Records are never printed as they are stored. Scripts depend on the fields below, whereas stored details
// such as leases, nonces and blob keys must be free to change.

type findingJSON struct {
	Home wire.Target `json:"home,omitzero"` // left out in a list
	finding.Finding
	State    finding.State `json:"state"`
	Run      string        `json:"run"`
	Commit   string        `json:"commit"`
	Found    time.Time     `json:"found"`
	Decision *decisionJSON `json:"decision,omitempty"`
	Outcome  string        `json:"outcome,omitempty"`
	Recheck  string        `json:"recheck,omitempty"`
	Branch   string        `json:"branch,omitempty"`
	URL      string        `json:"url,omitempty"`
	Build    string        `json:"build,omitempty"`
}

type decisionJSON struct {
	Answer finding.Answer `json:"answer"`
	Route  finding.Route  `json:"route"`
	Note   string         `json:"note,omitempty"`
	Via    string         `json:"via"`
	At     time.Time      `json:"at"`
}

func findingAsJSON(f *record.Finding) findingJSON {
	out := findingJSON{Finding: f.Finding, State: f.State, Run: f.Run, Commit: f.Commit, Found: f.Found, Outcome: f.Outcome, URL: f.URL, Build: f.Build}
	out.Recheck, out.Branch = f.Recheck, f.Branch
	if d := f.Decision; d != nil {
		out.Decision = &decisionJSON{Answer: d.Answer, Route: d.Route, Note: d.Note, Via: d.Via, At: d.At}
	}
	return out
}

func (p *program) emitFinding(f *record.Finding) error {
	out := findingAsJSON(f)
	out.Home = p.home
	return emit(p, out)
}

type buildJSON struct {
	ID       string               `json:"id"`
	Repo     string               `json:"repo"`
	Finding  finding.Finding      `json:"finding"`
	State    record.BuildState    `json:"state"`
	Why      string               `json:"why,omitempty"`
	Created  time.Time            `json:"created"`
	Model    string               `json:"model,omitempty"`
	Cap      money.Amount         `json:"cap"`
	Spent    money.Amount         `json:"spent"`
	Extended bool                 `json:"extended"`
	Phases   []record.Phase       `json:"phases,omitempty"`
	Plan     string               `json:"plan,omitempty"`
	Summary  string               `json:"summary,omitempty"`
	Audits   []record.Audit       `json:"audits,omitempty"`
	Lint     string               `json:"lint,omitempty"`
	Base     string               `json:"base,omitempty"`
	Commit   string               `json:"commit,omitempty"`
	Branch   string               `json:"branch,omitempty"`
	Paths    []string             `json:"paths,omitempty"`
	Files    []record.ChangedFile `json:"files,omitempty"`
	URL      string               `json:"url,omitempty"`
	Tests    record.Tests         `json:"tests,omitzero"`
	// Headline is the worst news, and Next the next step.
	Headline string `json:"headline"`
	Next     string `json:"next"`
	// Check is the result of the merge check on the branch as it is now.
	Check *mergecheck.Verdict `json:"merge_check,omitempty"`
}

func buildAsJSON(b *record.Build, check *mergecheck.Verdict) buildJSON {
	news := fix.NewsOf(b)
	return buildJSON{
		ID: b.ID, Repo: b.Repo, Finding: b.Finding, State: b.State, Why: b.Why, Created: b.Created,
		Model: b.Approval.Writer.Name, Cap: b.Cap, Spent: b.Spent, Extended: b.Approval.Extended,
		Phases: b.Phases, Plan: b.Plan, Summary: b.Summary, Audits: b.Audits, Lint: b.Lint,
		Base: b.Base, Commit: b.Change.Commit, Branch: b.Change.Branch, Paths: b.Change.Paths, Check: check,
		Files: b.Change.Files, URL: b.Change.URL, Tests: b.Tests, Headline: news.Headline, Next: news.Next,
	}
}

type proposalJSON struct {
	ID          string                 `json:"id"`
	Repo        string                 `json:"repo"`
	Title       string                 `json:"title"`
	Pattern     string                 `json:"pattern,omitempty"`
	State       record.ProposalState   `json:"state"`
	Why         string                 `json:"why,omitempty"`
	Created     time.Time              `json:"created"`
	Unmeasured  bool                   `json:"unmeasured"`
	Agent       string                 `json:"agent,omitempty"`
	Estimate    money.Amount           `json:"estimate"`
	Cap         money.Amount           `json:"cap"`
	Spent       money.Amount           `json:"spent"`
	Diff        string                 `json:"diff,omitempty"`
	Branch      string                 `json:"branch,omitempty"`
	URL         string                 `json:"url,omitempty"`
	Merged      time.Time              `json:"merged,omitzero"`
	Observation *recurring.Observation `json:"observation,omitempty"`
}

func proposalAsJSON(one *record.Proposal) *proposalJSON {
	if one == nil {
		return nil
	}
	return &proposalJSON{
		ID: one.ID, Repo: one.Repo, Title: one.Title, Pattern: one.Pattern, State: one.State, Why: one.Why, Created: one.Created,
		Unmeasured: one.Unmeasured, Agent: one.Quote.Agent.Name, Estimate: one.Quote.Estimate, Cap: one.Quote.Most, Spent: one.Spent,
		Diff: one.Diff, Branch: one.Change.Branch, URL: one.Change.URL, Merged: one.Merged, Observation: one.Observation,
	}
}

type patternJSON struct {
	learn.Pattern
	Proposal *proposalJSON `json:"proposal,omitempty"`
}

func patternAsJSON(one learn.Pattern) patternJSON {
	return patternJSON{one, proposalAsJSON(one.Proposal)}
}

// each converts a list, and never returns nil, which would be printed as null.
func each[From, To any](list []From, convert func(From) To) []To {
	out := make([]To, len(list))
	for i, one := range list {
		out[i] = convert(one)
	}
	return out
}
