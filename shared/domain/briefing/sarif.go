package briefing

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/finding"
)

// The parts of SARIF 2.1.0 that Saturday writes.
type (
	// SARIF is a log for GitHub's code scanning and for editors.
	SARIF struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		Results []sarifResult `json:"results"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID          string    `json:"id"`
		Description sarifText `json:"shortDescription"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		Rule         string            `json:"ruleId"`
		Level        string            `json:"level"`
		Message      sarifText         `json:"message"`
		Locations    []sarifLocation   `json:"locations"`
		Related      []sarifLocation   `json:"relatedLocations,omitempty"`
		Fingerprints map[string]string `json:"partialFingerprints"`
		Properties   sarifProperties   `json:"properties"`
	}
	sarifProperties struct {
		ID       string             `json:"id"`
		Severity finding.Severity   `json:"severity"`
		Proof    finding.ProofState `json:"proof,omitempty"`
	}
	sarifLocation struct {
		ID       int `json:"id,omitempty"`
		Physical struct {
			Artifact struct {
				URI  string `json:"uri"`
				Base string `json:"uriBaseId"`
			} `json:"artifactLocation"`
			Region struct {
				Start int `json:"startLine"`
				End   int `json:"endLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
)

// NewSARIF describes findings, with one run for each repository, since paths are from a repository's root.
// A finding's id is its fingerprint: it outlasts moved lines, renamed files and new wording.
func NewSARIF(version string, findings []finding.Finding) SARIF {
	byRepo := map[string][]finding.Finding{}
	for _, f := range findings {
		byRepo[f.Repo] = append(byRepo[f.Repo], f)
	}
	if len(byRepo) == 0 {
		byRepo[""] = nil // a run with no results tells code scanning that its alerts are over
	}
	log := SARIF{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0"}
	for _, repo := range slices.Sorted(maps.Keys(byRepo)) {
		run := sarifRun{Results: each(byRepo[repo], newSARIFResult)}
		driver := sarifDriver{Name: "Saturday", Version: version, Rules: []sarifRule{}}
		for _, r := range run.Results {
			if rule := (sarifRule{r.Rule, sarifText{"A defect found by the " + r.Rule + " audit"}}); !slices.Contains(driver.Rules, rule) {
				driver.Rules = append(driver.Rules, rule)
			}
		}
		run.Tool.Driver = driver
		log.Runs = append(log.Runs, run)
	}
	return log
}

func newSARIFResult(f finding.Finding) sarifResult {
	text := Headline(f) + "\n\n" + f.Body
	if f.Fix != "" {
		text += "\n\nProposed fix: " + f.Fix
	}
	r := sarifResult{
		Rule:  cmp.Or(f.Topic, "general"),
		Level: cmp.Or(map[finding.Severity]string{finding.Urgent: "error", finding.High: "error", finding.Low: "note"}[f.Severity], "warning"),
		// In SARIF, square brackets make a link and braces a placeholder.
		Message:      sarifText{strings.NewReplacer("[", `\[`, "]", `\]`, "{", "{{", "}", "}}").Replace(text)},
		Fingerprints: map[string]string{"saturdayId/v1": f.ID, "primaryLocationLineHash": f.ID},
		Properties:   sarifProperties{f.ID, f.Severity, f.Proof.State},
	}
	var places []sarifLocation
	for _, e := range f.Evidence {
		if e.QuotesCode() {
			places = append(places, newSARIFLocation(len(places), e.Path, e.Line, strings.Count(strings.TrimSpace(e.Quote), "\n")))
		}
	}
	if len(places) == 0 { // code scanning refuses a result with no place
		where := "."
		if len(f.Evidence) > 0 && !strings.ContainsAny(f.Evidence[0].In, "*{") {
			where = cmp.Or(f.Evidence[0].Path, f.Evidence[0].NoFile, f.Evidence[0].In, where)
		}
		places = append(places, newSARIFLocation(0, where, 1, 0))
	}
	r.Locations, r.Related = places[:1], places[1:]
	return r
}

func newSARIFLocation(id int, file string, line, more int) sarifLocation {
	l := sarifLocation{ID: id}
	l.Physical.Artifact.URI, l.Physical.Artifact.Base = (&url.URL{Path: file}).String(), "%SRCROOT%"
	l.Physical.Region.Start, l.Physical.Region.End = max(line, 1), max(line, 1)+more
	return l
}
