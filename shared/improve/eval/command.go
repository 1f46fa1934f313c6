package eval

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/config/jsonl"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/improve/score"
)

// commandScorer has a program of the suite's own do the scoring.
type commandScorer struct {
	argv    []string
	dir     string
	timeout time.Duration
	most    money.Amount
	inputs  map[string]json.RawMessage
	// layOut writes a candidate into a folder.
	layOut func(dir string, candidate []harness.File) error
}

// request is a line of the program's standard input.
type request struct {
	Case   string          `json:"case"`
	Repeat int             `json:"repeat"`
	Input  json.RawMessage `json:"input"`
}

// answer is a line of its standard output. The pointers tell a missing figure from a zero.
type answer struct {
	score.Run
	Case    jsonl.ID `json:"case"`
	Quality *float64 `json:"quality"`
	Cost    *float64 `json:"cost"`
	Trace   trace    `json:"trace"`
}

// trace refuses steps of another shape, which would otherwise reach a proposer blank.
type trace []score.Step

func (t *trace) UnmarshalJSON(data []byte) error {
	strict := json.NewDecoder(bytes.NewReader(data))
	strict.DisallowUnknownFields()
	err := json.Unmarshal(data, (*[]score.Step)(t))
	if err == nil && slices.ContainsFunc(*t, func(s score.Step) bool { return s.Actor == "" || s.Text == "" }) {
		err = strict.Decode(new([]score.Step)) // what it lacks may be under another name
	}
	if err != nil || slices.Contains(*t, score.Step{}) {
		return errors.New(`"trace" must be a list of steps like {"actor": "judge", "text": "what happened", "failed": false}`)
	}
	return nil
}

func (c commandScorer) score(ctx context.Context, h harness.Harness, attempts []*attempt) ([]score.Run, error) {
	candidate, err := os.MkdirTemp("", "saturday-candidate-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(candidate)
	if err := c.layOut(candidate, h.Files()); err != nil {
		return nil, err
	}
	var runs []score.Run
	output, err := c.call(ctx, candidate, attempts)
	if err == nil {
		runs, err = readAnswers(output, attempts)
	}
	if err != nil {
		// Its real spend is unknown, so charge the whole reservation.
		return []score.Run{{Spent: c.most * money.Amount(len(attempts))}}, fmt.Errorf("the scorer (%s): %w", strings.Join(c.argv, " "), err)
	}
	if i := slices.IndexFunc(runs, func(r score.Run) bool { return r.Spent > c.most }); i >= 0 {
		return runs, fmt.Errorf("the scorer spent %s on one run, and run_cap in %s allows %s; raise it so that the dollar cap can hold",
			runs[i].Spent, manifestName, c.most)
	}
	return runs, nil
}

func (c commandScorer) call(ctx context.Context, candidate string, attempts []*attempt) ([]byte, error) {
	var in, out, complaints bytes.Buffer
	for _, a := range attempts {
		if err := json.NewEncoder(&in).Encode(request{a.id, a.repeat, c.inputs[a.id]}); err != nil {
			return nil, err
		}
	}
	limited, stop := context.WithTimeout(ctx, c.timeout)
	defer stop()
	program := exec.CommandContext(limited, c.argv[0], c.argv[1:]...) //nolint:gosec // running it is what the owner asked for
	program.Dir, program.Stdin, program.Stdout, program.Stderr, program.WaitDelay = c.dir, &in, &out, &complaints, time.Second
	program.Env = append(program.Environ(), "SATURDAY_CANDIDATE="+candidate, fmt.Sprint("SATURDAY_RUN_CAP=", c.most.Float()))
	switch err := program.Run(); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case limited.Err() != nil:
		return nil, fmt.Errorf("it did not end within %s; raise timeout in %s", c.timeout, manifestName)
	case err != nil:
		const shown = 2000
		tail := complaints.Bytes()[max(0, complaints.Len()-shown):]
		return nil, fmt.Errorf("%w\n%s", err, bytes.TrimSpace(bytes.ToValidUTF8(tail, nil)))
	}
	return out.Bytes(), nil
}

// readAnswers puts the program's lines, which may come in any order, in the order of the attempts.
func readAnswers(output []byte, attempts []*attempt) ([]score.Run, error) {
	runs := make([]score.Run, len(attempts))
	type key struct {
		id     string
		repeat int
	}
	open := map[key]int{}
	for i, a := range attempts {
		open[key{a.id, a.repeat}] = i
	}
	_, err := jsonl.Read("its output", bytes.NewReader(output), func(a *answer) error {
		answered := key{string(a.Case), a.Repeat}
		i, asked := open[answered]
		if !asked {
			return fmt.Errorf("case %q, repeat %d, was not asked for or is answered twice", a.Case, a.Repeat)
		}
		delete(open, answered)
		if err := a.check(); err != nil {
			return err
		}
		runs[i] = a.Run
		runs[i].Quality, runs[i].Cost, runs[i].Trace = *a.Quality, *a.Cost, a.Trace
		return nil
	})
	if err != nil {
		return nil, errors.New(err.Error()) // the program failed; this is no mistake in configuration
	}
	if len(open) > 0 {
		return nil, fmt.Errorf("it left %d of %d runs unanswered; print one line for each line read", len(open), len(attempts))
	}
	return runs, nil
}

func (a *answer) check() error {
	if a.Quality == nil || !isShare(*a.Quality) {
		return errors.New(`"quality" must be a number from 0 to 1`)
	}
	if a.Cost == nil || *a.Cost < 0 {
		return errors.New(`"cost" must be a number, 0 or more`)
	}
	for name, value := range a.Measures {
		if !isShare(value) {
			return fmt.Errorf("the measure %q must be from 0 to 1", name)
		}
	}
	return nil
}
