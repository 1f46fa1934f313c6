package evolve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/correction"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/budget"
	"github.com/saturday/saturday/shared/safety/escape"
)

const (
	// minConfidence is the confidence under which a correction stays unlabelled.
	minConfidence = 0.6
	maxQuote      = 600
	maxCause      = 80
)

// shownCorrection is a correction as a model sees it, without its person.
type shownCorrection struct {
	N      int               `json:"n"`
	Source correction.Source `json:"source"`
	About  string            `json:"about,omitempty"`
	Path   string            `json:"path,omitempty"`
	Text   string            `json:"text"`
	Cause  string            `json:"cause,omitempty"`
}

func numbered(corrections []correction.Correction) []shownCorrection {
	shown := make([]shownCorrection, len(corrections))
	for i, c := range corrections {
		shown[i] = shownCorrection{i + 1, c.Source, c.About, c.Path, escape.Cut(c.Text, maxQuote), c.Cause.Name}
	}
	return shown
}

type labels struct {
	Labels []struct {
		N          int     `json:"n"`
		Wrong      string  `json:"went_wrong"`
		Prevention string  `json:"prevention"`
		Confidence float64 `json:"confidence" jsonschema:"from 0 to 1"`
	} `json:"labels"`
}

// Label returns the corrections with the model's labels. It never overwrites a part of a label that was already given.
func Label(ctx context.Context, m budget.Model, corrections []correction.Correction) ([]correction.Correction, error) {
	var read []correction.Correction
	err := ask(ctx, m, "label", numbered(corrections), agent.NewTool("label", "Hand in a label for each correction.", func(_ context.Context, a labels) (string, error) {
		read = slices.Clone(corrections)
		for i := range read {
			read[i].Asked = true
		}
		for _, l := range a.Labels {
			label, err := correction.ParseLabel(l.Wrong, l.Prevention)
			if err = cmp.Or(err, among(l.N, read)); err != nil {
				return "", err
			}
			if l.Confidence > 1 {
				return "", errors.New("confidence runs from 0 to 1")
			}
			if l.Confidence >= minConfidence {
				read[l.N-1].Label = read[l.N-1].Label.Or(label)
			}
		}
		return "Received.", nil
	}))
	return read, err
}

func among(n int, corrections []correction.Correction) error {
	if n < 1 || n > len(corrections) {
		return fmt.Errorf("there is no correction %d", n)
	}
	return nil
}

type causes struct {
	Causes []cause `json:"causes"`
}

type cause struct {
	Name        string `json:"name" jsonschema:"the cause in a few words"`
	Corrections []int  `json:"corrections" jsonschema:"the n of each correction that has it"`
}

// Split assigns a cause to each correction of a group that has none. The largest cause takes the number 0, which the
// unsplit group had, so the existing pattern keeps its id.
func Split(ctx context.Context, m budget.Model, group []correction.Correction) ([]correction.Correction, error) {
	var sorted []correction.Correction
	err := ask(ctx, m, "split", numbered(group), agent.NewTool("split", "Hand in the causes.", func(_ context.Context, a causes) (_ string, err error) {
		sorted, err = a.assign(group)
		return "Received.", err
	}))
	return sorted, err
}

func (a causes) assign(group []correction.Correction) ([]correction.Correction, error) {
	sorted := slices.Clone(group)
	slices.SortStableFunc(a.Causes, func(x, y cause) int { return len(y.Corrections) - len(x.Corrections) })
	for _, given := range a.Causes {
		cause := causeNamed(escape.Cut(escape.Line(given.Name), maxCause), sorted)
		for _, n := range given.Corrections {
			if err := among(n, sorted); err != nil {
				return nil, err
			}
			sorted[n-1].Cause = cmp.Or(sorted[n-1].Cause, cause)
		}
	}
	if i := slices.IndexFunc(sorted, func(c correction.Correction) bool { return c.Cause.Name == "" }); i >= 0 {
		return nil, fmt.Errorf("correction %d has no cause with a name", i+1)
	}
	return sorted, nil
}

func causeNamed(name string, group []correction.Correction) correction.Cause {
	next := 0
	for _, c := range group {
		switch {
		case c.Cause.Name == "":
		case strings.EqualFold(c.Cause.Name, name):
			return c.Cause
		default:
			next = max(next, c.Cause.Number+1)
		}
	}
	return correction.Cause{Number: next, Name: name}
}
