package gate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/config/jsonl"
	"github.com/saturday/saturday/shared/improve/score"
)

// line holds pointers because a null would otherwise be read as a score of 0.
type line struct {
	Case          jsonl.ID           `json:"case"`
	Split         score.Split        `json:"split"`
	Baseline      []*float64         `json:"baseline"`
	Candidate     []*float64         `json:"candidate"`
	BaselineCost  []*float64         `json:"baseline_cost"`
	CandidateCost []*float64         `json:"candidate_cost"`
	Habits        map[string]float64 `json:"habits,omitempty"`
}

const mostCost = 1e15 // keeps sums finite

// Read takes cases from JSON lines. A mistake is a *config.Error that names its line.
func Read(file string, in io.Reader) ([]Case, error) {
	var cases []Case
	seen := map[string]bool{}
	_, err := jsonl.Read(file, in, func(l *line) error {
		c, err := l.parse()
		switch {
		case err != nil:
			return err
		case seen[c.Name]:
			return fmt.Errorf("case %q is on an earlier line too; give each case one line, with all its repeats in the lists", c.Name)
		case len(cases) > 0 && (c.BaselineCost == nil) != (cases[0].BaselineCost == nil):
			return errors.New("give costs for every case or for none")
		}
		seen[c.Name], cases = true, append(cases, c)
		return nil
	})
	if err == nil && len(cases) == 0 {
		err = &config.Error{File: file, Line: 1,
			Message: `there are no cases; write lines like {"case": "a", "split": "heldout", "baseline": [0], "candidate": [1]}`}
	}
	return cases, err
}

// Write writes cases as Read takes them.
func Write(out io.Writer, cases []Case) error {
	pointers := func(values []float64) (list []*float64) {
		for i := range values {
			list = append(list, &values[i])
		}
		return list
	}
	for _, c := range cases {
		l := line{jsonl.ID(c.Name), c.Split, pointers(c.Baseline), pointers(c.Candidate), pointers(c.BaselineCost), pointers(c.CandidateCost), c.Habits}
		if err := json.NewEncoder(out).Encode(l); err != nil {
			return err
		}
	}
	return nil
}

func (l line) parse() (Case, error) {
	c := Case{Name: string(l.Case), Split: score.Split(strings.ToLower(strings.TrimSpace(string(l.Split))))}
	if c.Name == "" {
		return c, errors.New(`the line has no "case"`)
	}
	if c.Split != score.Tune && c.Split != score.Heldout {
		return c, fmt.Errorf(`"split" must be "tune" or "heldout", not %q`, c.Split)
	}
	for habit, change := range l.Habits {
		if math.Abs(change) > 1 {
			return c, fmt.Errorf("the habit %q changes by %g, and must stay from -1 to 1", habit, change)
		}
	}
	c.Habits = l.Habits
	var errs [4]error
	c.Baseline, errs[0] = numbers("baseline", l.Baseline, 1)
	c.Candidate, errs[1] = numbers("candidate", l.Candidate, 1)
	if l.BaselineCost != nil || l.CandidateCost != nil {
		c.BaselineCost, errs[2] = numbers("baseline_cost", l.BaselineCost, mostCost)
		c.CandidateCost, errs[3] = numbers("candidate_cost", l.CandidateCost, mostCost)
	}
	return c, cmp.Or(errs[:]...)
}

func numbers(field string, list []*float64, most float64) ([]float64, error) {
	if len(list) == 0 {
		return nil, fmt.Errorf("%q needs a list with one number for each repeat", field)
	}
	values := make([]float64, len(list))
	for i, v := range list {
		switch {
		case v == nil:
			return nil, fmt.Errorf("%q holds a null; score a broken run as 0, or leave it out", field)
		case *v < 0 || *v > most:
			return nil, fmt.Errorf("%q holds %g, and must stay from 0 to %g", field, *v, most)
		}
		values[i] = *v
	}
	return values, nil
}
