package evolve

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/correction"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/budget"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/safety/redact"
)

const (
	fewestEdits = 3
	// MostEdits is how many edits are tried for a pattern.
	MostEdits = 5
	// mostRemovals is how many removals pruning tries.
	mostRemovals = 12
	// large is the size in bytes from which a section is worth trying to remove.
	large   = 400
	maxLine = 200
)

// PatternBrief describes a pattern to the proposer. It contains nothing from a held-out case.
type PatternBrief struct {
	Title string `json:"title"`
	correction.Label
	Quotes []string `json:"quotes"`
}

type proposerInput struct {
	Pattern  PatternBrief   `json:"pattern"`
	Files    []harness.File `json:"files"`
	Places   harness.Places `json:"places"`
	Rejected []Rejection    `json:"rejected,omitempty"`
}

type proposals struct {
	Edits []edit.Edit `json:"edits"`
}

// Proposed is a proposer's answer: the edits to try, and those that the screen refused.
type Proposed struct {
	Edits   []edit.Edit `json:"edits"`
	Refused []Trial     `json:"refused,omitempty"`
}

// Propose asks the model for edits, each to be tried alone. The model is told why any was refused, and may try again.
// After its last try, the edits that passed the screen are kept.
func Propose(ctx context.Context, m budget.Model, mask redact.Masker, s Screen, lesson PatternBrief) (p Proposed, err error) {
	shown := proposerInput{Pattern: lesson, Places: s.Places, Rejected: s.Rejected}
	for _, f := range s.Incumbent {
		shown.Files = append(shown.Files, harness.File{Path: f.Path, Text: mask.Mask(f.Text)})
	}
	answers := 0
	err = ask(ctx, m, "propose", shown, agent.NewTool("propose", "Hand in 3 to 5 edits.", func(_ context.Context, a proposals) (string, error) {
		p = Proposed{}
		var complaints []string
		for i, e := range Placed(s.Incumbent, shown.Places, a.Edits[:min(len(a.Edits), MostEdits)]...) {
			if _, err := s.Check(e); err != nil {
				p.Refused = append(p.Refused, Trial{Edits: []edit.Edit{e}, Refused: err.Error()})
				complaints = append(complaints, fmt.Sprintf("Edit %d is refused: %v.", i+1, err))
			} else if !slices.Contains(p.Edits, e) {
				p.Edits = append(p.Edits, e)
			}
		}
		if answers++; len(p.Edits) < fewestEdits && answers < tries {
			return "", errors.New(strings.Join(append(complaints, "Hand in 3 to 5 different edits, the good ones again among them."), "\n"))
		}
		return "Received.", nil
	}))
	return p, err
}

// Removals lists an edit that removes each skill and each large section, largest first.
func Removals(s Screen) (edits []edit.Edit) {
	size := map[edit.Edit]int{}
	try := func(e edit.Edit, text string) {
		e.Kind, e.Why = edit.Remove, "Every run pays for this text, and the cases go as well without it."
		if _, err := s.Check(e); err == nil && size[e] == 0 {
			edits, size[e] = append(edits, e), len(text)
		}
	}
	for _, f := range s.Incumbent {
		if edit.IsSkill(f.Path) {
			try(edit.Edit{Path: f.Path}, f.Text)
			continue
		}
		for _, part := range edit.Sections([]harness.File{f}) {
			if len(part.Text) >= large {
				try(edit.Edit{Path: f.Path, Heading: part.Title()}, part.Text)
			}
		}
	}
	slices.SortStableFunc(edits, func(a, b edit.Edit) int { return size[b] - size[a] })
	return edits[:min(len(edits), mostRemovals)]
}

// OneLine makes a bullet from the correction that is most like the others. It uses no model, and the edit is not
// measured.
func OneLine(corrections []correction.Correction) edit.Edit {
	var typical correction.Correction
	best := -1.0
	for _, c := range corrections {
		likeness := 0.0
		for _, other := range corrections {
			likeness += overlap(c.Text, other.Text)
		}
		if likeness > best && c.Source != correction.Closed {
			typical, best = c, likeness
		}
	}
	text := escape.Line(typical.Text)
	if label, _ := typical.Labelled(); typical.Source == correction.No {
		text = fmt.Sprintf("Do not raise findings like “%s”: %s", escape.Cut(typical.About, maxCause), text)
	} else if rule := ruleAgainst(label.Wrong); rule != "" {
		text = rule + " An earlier correction: " + text
	}
	area := correction.Area(typical.Path)
	if area != "" && !slices.ContainsFunc(corrections, func(c correction.Correction) bool { return correction.Area(c.Path) != area }) {
		text = "In " + escape.Inline(area+"/") + ": " + text
	}
	for text = escape.Cut(text, maxLine); len(text) > maxRule; {
		text = escape.Cut(text, len([]rune(text))-1)
	}
	return edit.Edit{Kind: edit.Bullet, Path: harness.AgentsFile, Heading: edit.LearnedHeading, Text: text, Why: "It is the most typical of the pattern's corrections."}
}

// ruleAgainst returns an instruction to put before a correction, since one such as "Tests are red" does not say what to
// do.
func ruleAgainst(wrong correction.Wrong) string {
	return map[correction.Wrong]string{
		correction.MissedRequirement: "Check the work against each requirement.",
		correction.BrokenConvention:  "Follow the code's conventions.",
		correction.UnverifiedDone:    "Run the checks before calling work done.",
		correction.WrongArea:         "Change only what the task is about.",
		correction.OverEngineering:   "Make the smallest change that works.",
	}[wrong]
}
