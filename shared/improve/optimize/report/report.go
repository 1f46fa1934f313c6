// Package report writes up a search for its owner, as one HTML page that needs no other file and runs no script.
package report

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"path/filepath"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/improve/gate"
	"github.com/saturday/saturday/shared/improve/optimize"
	"github.com/saturday/saturday/shared/safety/escape"
)

//go:embed report.html
var source string

type page struct {
	*optimize.State
	Headline string
	Plot     plot
	Diff     []diffLine
	Rows     []row
}

type diffLine struct{ Class, Text string }

type row struct {
	*optimize.Candidate
	Place string
}

// Headline is the result in a sentence.
func Headline(s *optimize.State) string {
	switch v := s.Verdict; {
	case v == nil:
		return "No candidate beat the incumbent on the tune cases."
	case s.Unproven() != nil:
		return fmt.Sprintf("Candidate %s led on the tune cases, and the gate could not prove it.", s.Leader().Name)
	case !v.Admit:
		return fmt.Sprintf("Candidate %s led on the tune cases, and the gate refused it.", s.Leader().Name)
	case s.Plan.Gate.Plain && v.Verdict != gate.Better:
		return fmt.Sprintf("Candidate %s passes the plain rule, but is not shown to be better.", s.Leader().Name)
	case v.Verdict == gate.Better && v.Cheaper:
		return fmt.Sprintf("Candidate %s is better on held-out cases, and cheaper.", s.Leader().Name)
	case v.Cheaper:
		return fmt.Sprintf("Candidate %s holds held-out quality at a lower cost.", s.Leader().Name)
	}
	return fmt.Sprintf("Candidate %s is better on held-out cases.", s.Leader().Name)
}

// HTML is the report of a search that has ended.
func HTML(s *optimize.State) ([]byte, error) {
	p := page{State: s, Headline: Headline(s), Plot: plotOf(s), Diff: diffLines(edit.Diff(s.Incumbent().Files, s.Leader().Files))}
	frontier := s.Frontier()
	for _, c := range s.Candidates {
		p.Rows = append(p.Rows, row{c, place(s, c, frontier)})
	}
	t, err := template.New("report").Funcs(template.FuncMap{
		"points": optimize.Points, "amounts": optimize.Amounts, "bounded": optimize.BoundedScore, "base": filepath.Base, "text": escape.Text,
		"score": func(share float64) string { return fmt.Sprintf("%.1f", 100*share) },
		"next":  func(i int) int { return i + 1 },
	}).Parse(source)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = t.Execute(&out, p)
	return out.Bytes(), err
}

func place(s *optimize.State, c *optimize.Candidate, frontier []*optimize.Candidate) string {
	switch {
	case c.Tune == nil:
		return "refused"
	case !s.AboveFloor(c):
		return "under the floor"
	case slices.Contains(frontier, c):
		return "frontier"
	}
	return "beaten"
}

func diffLines(diff string) []diffLine {
	classes := map[byte]string{'+': "added", '-': "removed", '@': "hunk"}
	var lines []diffLine
	for line := range strings.Lines(diff) {
		class := classes[line[0]]
		if strings.HasPrefix(line, "--- a/") || strings.HasPrefix(line, "+++ b/") {
			class = "hunk"
		}
		lines = append(lines, diffLine{class, strings.TrimSuffix(line, "\n")})
	}
	return lines
}
