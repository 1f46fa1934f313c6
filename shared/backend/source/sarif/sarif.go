// Package sarif reads a linter's results as leads.
package sarif

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/saturday/saturday/shared/backend/source"
)

const maxLeads = 100

// Source is one SARIF file.
type Source struct {
	Read func(ctx context.Context, about source.Subject) ([]byte, error)
}

type report struct {
	Runs []struct {
		Tool    struct{ Driver struct{ Name string } }
		Results []result
	}
}

type result struct {
	tool string

	RuleID, Level, Kind, BaselineState string
	Message                            struct{ Text string }
	Suppressions                       []struct{ Status string }
	Locations                          []struct {
		PhysicalLocation struct {
			ArtifactLocation struct{ URI string }
			Region           struct{ StartLine int }
		}
	}
}

// Gather returns the most severe results that are neither suppressed nor fixed.
func (s Source) Gather(ctx context.Context, about source.Subject) (source.Fetched, error) {
	data, err := s.Read(ctx, about)
	if err != nil {
		return source.Fetched{}, err
	}
	var r report
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &r); err != nil {
		return source.Fetched{}, fmt.Errorf("the file is not SARIF, which is JSON in UTF-8: %w", err)
	}
	if r.Runs == nil {
		return source.Fetched{}, errors.New("the file has no runs; ask the linter for SARIF 2.1")
	}
	var results []result
	for _, run := range r.Runs {
		for _, result := range run.Results {
			if result.tool = run.Tool.Driver.Name; result.open() {
				results = append(results, result)
			}
		}
	}
	slices.SortStableFunc(results, func(a, b result) int { return cmp.Compare(b.rank(), a.rank()) })
	var fetched source.Fetched
	for _, result := range results[:min(len(results), maxLeads)] {
		fetched.Items = append(fetched.Items, result.item())
	}
	return fetched, nil
}

func (r result) open() bool {
	suppressed := slices.ContainsFunc(r.Suppressions, func(s struct{ Status string }) bool { return s.Status == "" || s.Status == "accepted" })
	return !suppressed && r.BaselineState != "absent" && r.Kind != "pass" && r.Kind != "notApplicable"
}

func (r result) level() string { return cmp.Or(r.Level, "warning") }

func (r result) rank() int { return slices.Index([]string{"note", "warning", "error"}, r.level()) }

func (r result) item() source.Item {
	key := r.RuleID
	if len(r.Locations) > 0 {
		at := r.Locations[0].PhysicalLocation
		key = fmt.Sprintf("%s@%s:%d", r.RuleID, at.ArtifactLocation.URI, at.Region.StartLine)
	}
	return source.Item{Key: key, Title: fmt.Sprintf("A lead from %s, to be checked in the code: %s %s", r.tool, r.level(), key), Text: r.Message.Text}
}
