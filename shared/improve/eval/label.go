package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/improve/score"
)

const (
	// nearLines is how far from a label a quote may be and still match, since two readers seldom quote the same line.
	nearLines = 2
	// maxQuotedLines is the most lines that a finding may quote and still count as locating a defect.
	maxQuotedLines = 15
)

// Label is a known defect, or a known non-defect, in a case. A finding matches it by citing any piece of its evidence.
type Label struct {
	Why      string
	Evidence []finding.Evidence
}

func (s Label) String() string { return fmt.Sprintf("%s (%s)", s.Why, s.Evidence[0].Where()) }

func lines(e finding.Evidence) int { return strings.Count(strings.TrimSpace(e.Quote), "\n") + 1 }

// gap is the number of lines between two pieces of evidence. It exceeds nearLines if they are in different files.
func gap(a, b finding.Evidence) int {
	switch {
	case a.Path == "" && a == b:
		return 0
	case a.Path == "" || a.Path != b.Path:
		return nearLines + 1
	}
	return max(0, a.Line-(b.Line+lines(b)-1), b.Line-(a.Line+lines(a)-1))
}

// pointsAt returns the index of the label that a finding matches, or -1. It prefers nearer labels, then earlier
// evidence, then earlier labels, so callers list the non-defects first.
func pointsAt(f finding.Finding, labels []Label) int {
	for within := range nearLines + 1 {
		for _, cited := range f.Evidence {
			i := slices.IndexFunc(labels, func(s Label) bool {
				return slices.ContainsFunc(s.Evidence, func(e finding.Evidence) bool { return gap(cited, e) <= within })
			})
			if i >= 0 {
				return i
			}
		}
	}
	return -1
}

func quotesTooMuch(f finding.Finding) bool {
	quoted := 0
	for _, e := range f.Evidence {
		quoted += lines(e)
	}
	return quoted > maxQuotedLines
}

// tally counts how a run's findings compare with a case's labels.
type tally struct {
	found, missed, wrong int
	remarks              []score.Step
}

// compare matches findings to labels by their evidence alone. Each defect can be found only once.
func (c ResearchCase) compare(kept []finding.Finding) tally {
	var m tally
	say := func(failed bool, text string) {
		m.remarks = append(m.remarks, score.Step{Actor: "scorer", Text: text, Failed: failed})
	}
	labels := slices.Concat(c.Leave, c.Find)
	taken := map[int]bool{}
	for _, f := range kept {
		var fault string
		switch i := pointsAt(f, labels); {
		case i < 0 && c.Partial:
			continue
		case i < 0:
			fault = "nothing is wrong where it points"
		case i < len(c.Leave):
			fault = "that was to be left alone: " + labels[i].String()
		case taken[i]:
			fault = "an earlier finding is about the same defect"
		case quotesTooMuch(f) && !c.Partial:
			fault = fmt.Sprintf("it quotes over %d lines, and so points at nothing", maxQuotedLines)
		default:
			m.found, taken[i] = m.found+1, true
			say(false, "Found: "+labels[i].String())
			continue
		}
		m.wrong++
		say(true, fmt.Sprintf("False alarm: %q; %s", f.Title, fault))
	}
	for i, defect := range c.Find {
		if !taken[len(c.Leave)+i] {
			m.missed++
			say(true, "Missed: "+defect.String())
		}
	}
	return m
}

// grade is the F1 score if the case has defects. Otherwise it is 1 only if the run finished and reported nothing.
func (m tally) grade(finished bool) (quality float64, measures map[string]float64) {
	found, missed, wrong := float64(m.found), float64(m.missed), float64(m.wrong)
	measures = map[string]float64{}
	if found+wrong > 0 {
		measures["precision"] = found / (found + wrong)
	}
	if found+missed == 0 {
		measures["silence"] = boolScore(finished && wrong == 0)
		return measures["silence"], measures
	}
	measures["recall"] = found / (found + missed)
	return 2 * found / (2*found + missed + wrong), measures
}
