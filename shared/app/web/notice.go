package web

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/decision"
)

// here is the fragment of the place in the inbox that the owner left.
const here = "#here"

// notice says in the inbox what came of an answer. It is read from the records, so its address cannot make it untrue.
type notice struct {
	Results []result
	// Undo is where its Undo form is posted. It is empty unless all of Findings can be undone.
	Undo     string
	Findings []*record.Finding
}

// result is the findings to which the same thing happened.
type result struct {
	Heading, Outcome, URL string
	Findings              []*record.Finding
}

// afterAnswer adds the findings that were answered to the address of a spot in the inbox.
func afterAnswer(spot string, ids ...string) string {
	token, rawQuery, _ := strings.Cut(strings.TrimSuffix(spot, here), "?")
	query, _ := url.ParseQuery(rawQuery) // this package wrote it
	query.Set("answered", strings.Join(ids, " "))
	return address(token, query) + here
}

func (d *dashboardVisit) notice(ctx context.Context) (*notice, error) {
	ids := strings.Fields(d.query("answered"))
	found, err := d.findings(ctx, ids[:min(len(ids), decision.MaxSeveral)])
	if len(found) == 0 || err != nil {
		return nil, err
	}
	n := &notice{Findings: found}
	for _, f := range found {
		r := result{Heading: outcomeHeading(f, false), Outcome: f.Outcome, URL: f.URL}
		at := slices.IndexFunc(n.Results, func(other result) bool { return other.Heading == r.Heading && other.Outcome == r.Outcome })
		if at < 0 {
			at, n.Results = len(n.Results), append(n.Results, r)
		}
		n.Results[at].Findings = append(n.Results[at].Findings, f)
	}
	if !slices.ContainsFunc(found, func(f *record.Finding) bool {
		return f.State != finding.Declined && (f.Closure == nil || !f.Closure.Answered)
	}) {
		query := d.listQuery()
		query.Set("at", d.query("at"))
		n.Undo = d.to("answer", query)
	}
	return n, nil
}
