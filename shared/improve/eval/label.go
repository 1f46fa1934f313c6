package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/improve/score"
)

const (
	// nearLines is how many lines from a spot a quote may lie, since two readers seldom pick the very same line.
	nearLines = 2
	// maxQuotedLines is the most lines that a finding may quote and still point at something.
	maxQuotedLines = 15
)

// Label is a labelled place in a repository. Citing any one piece of its evidence is pointing at it.
type Label struct {
	Why      string
	Evidence []finding.Evidence
}

func (s Label) String() string { return fmt.Sprintf("%s (%s)", s.Why, s.Evidence[0].Where()) }

func lines(e finding.Evidence) int { return strings.Count(strings.TrimSpace(e.Quote), "\n") + 1 }

// gap is the number of lines between two pieces of evidence, and over slack if they are about different things.
func gap(a, b finding.Evidence) int {
	switch {
	case a.Path == "" && a == b:
		return 0
	case a.Path == "" || a.Path != b.Path:
		return nearLines + 1
	}
	return max(0, a.Line-(b.Line+lines(b)-1), b.Line-(a.Line+lines(a)-1))
}

// pointsAt returns the spot that a finding is about, or -1: the one that its earliest evidence lies on, or else near.
// Of two spots under one quote the earlier wins, so callers list decoys first.
func pointsAt(f finding.Finding, spots []Label) int {
	for within := range nearLines + 1 {
		for _, cited := range f.Evidence {
			i := slices.IndexFunc(spots, func(s Label) bool {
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

// tally is how a run's kept findings compare with a case's labels.
type tally struct {
	found, missed, wrong int
	remarks              []score.Step
}

// compare matches findings to spots by their evidence alone, one finding to a defect.
func (c ResearchCase) compare(kept []finding.Finding) tally {
	var m tally
	say := func(failed bool, text string) {
		m.remarks = append(m.remarks, score.Step{Actor: "scorer", Text: text, Failed: failed})
	}
	spots := slices.Concat(c.Leave, c.Find)
	taken := map[int]bool{}
	for _, f := range kept {
		var fault string
		switch i := pointsAt(f, spots); {
		case i < 0 && c.Partial:
			continue
		case i < 0:
			fault = "nothing is wrong where it points"
		case i < len(c.Leave):
			fault = "that was to be left alone: " + spots[i].String()
		case taken[i]:
			fault = "an earlier finding is about the same defect"
		case quotesTooMuch(f) && !c.Partial:
			fault = fmt.Sprintf("it quotes over %d lines, and so points at nothing", maxQuotedLines)
		default:
			m.found, taken[i] = m.found+1, true
			say(false, "Found: "+spots[i].String())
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

// grade is F1 where there is something to find. Elsewhere it is silence, which only a whole run can earn.
func (m tally) grade(whole bool) (quality float64, measures map[string]float64) {
	found, missed, wrong := float64(m.found), float64(m.missed), float64(m.wrong)
	measures = map[string]float64{}
	if found+wrong > 0 {
		measures["precision"] = found / (found + wrong)
	}
	if found+missed == 0 {
		measures["silence"] = boolScore(whole && wrong == 0)
		return measures["silence"], measures
	}
	measures["recall"] = found / (found + missed)
	return 2 * found / (2*found + missed + wrong), measures
}
