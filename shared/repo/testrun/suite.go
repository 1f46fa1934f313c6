package testrun

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/saturday/saturday/shared/repo/sandbox"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/safety/privatefile"
)

type suite struct {
	Machine
	box      *sandbox.Box
	base     *sandbox.Base
	dir      string
	code     *snapshot.Snapshot
	commands Commands
	runner   runner

	baselineLock sync.Mutex
}

func (s *suite) Commands() Commands { return s.commands }

func (s *suite) Workspace(ctx context.Context, code *snapshot.Snapshot) (*sandbox.Workspace, error) {
	commands := newStep(s.runner.clean, sandbox.Limits{})
	// Today's vet rejects many an old test, and go test then runs none. RunFile turns it off too.
	commands.Env = append(commands.Env, "GOFLAGS=-vet=off")
	return s.box.Workspace(ctx, s.base, code, commands)
}

func (s *suite) RunFile(ctx context.Context, code *snapshot.Snapshot, file string) (Result, error) {
	source, err := code.Text(ctx, file)
	if snapshot.Unreadable(err) {
		return Result{Status: NoTests, Output: fmt.Sprintf("%q is not a text file in the repository.", file)}, nil
	}
	if err != nil {
		return Result{}, err
	}
	return s.run(ctx, fileTime, target{code, file, source})
}

func (s *suite) RunAll(ctx context.Context, code *snapshot.Snapshot) (Result, error) {
	if s.runner.extensions != "" || !s.commands.Test.hasPlaceholder() {
		return s.run(ctx, suiteTime, target{code: code})
	}
	var each []target // an unknown runner can be given only one file at a time
	for _, file := range commonestTests(code) {
		each = append(each, target{code: code, file: file})
	}
	return s.run(ctx, suiteTime, each...)
}

// run runs the targets in turn, within one time limit, and joins their reports.
func (s *suite) run(ctx context.Context, usual time.Duration, targets ...target) (Result, error) {
	var (
		all    report
		last   sandbox.Exit
		limits = s.Limits
	)
	deadline := time.Now().Add(cmp.Or(limits.Time, usual))
	for _, t := range targets {
		command := s.runner.args(s.commands.Test, t)
		if command == nil {
			all.text += "The test runner finds no test there.\n"
			continue
		}
		limits.Time = max(time.Until(deadline), time.Millisecond)
		exit, err := s.box.Run(ctx, s.base, t.code, newStep(command, limits))
		if err != nil {
			return Result{}, err
		}
		r := s.runner.read(exit, t)
		if t.file == "" {
			r.timeouts = 0 // in a whole suite, a test that ran out of its own time is one failure, and the run goes on
		}
		all = report{
			passing: append(all.passing, r.passing...), failing: append(all.failing, r.failing...), broken: append(all.broken, r.broken...),
			timeouts: all.timeouts + r.timeouts, foundNone: r.foundNone, text: all.text + r.text,
		}
		if last = exit; exit.Stopped != "" {
			all.text += fmt.Sprintf("\nThe tests were stopped at their %s limit.", exit.Stopped)
			break
		}
	}
	failing := s.names(all.failing)
	return Result{
		Status: all.status(last), Passing: except(s.names(all.passing), failing), Failing: failing, Broken: s.names(all.broken),
		Output: sandbox.Show(s.Mask, all.text, last.CodeDir),
	}, nil
}

// names makes tests' names safe to show, since a test chooses its own name.
func (s *suite) names(raw []string) []string {
	if len(raw) == 0 {
		return nil
	}
	for i, name := range raw {
		raw[i] = escape.Line(name)
	}
	slices.Sort(raw) // before masking too, so that its result does not depend on the order in which tests ended
	names := strings.Split(s.Mask.Mask(strings.Join(raw, "\n")), "\n")
	for i, name := range names {
		names[i] = escape.Cut(name, 300)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s *suite) Baseline(ctx context.Context) (Result, error) {
	s.baselineLock.Lock()
	defer s.baselineLock.Unlock()
	var result Result
	name := "baseline-" + s.code.Commit() + ".json"
	if data, err := os.ReadFile(filepath.Join(s.dir, name)); err == nil && json.Unmarshal(data, &result) == nil {
		return result, nil
	}
	result, err := s.RunAll(ctx, s.code)
	if err != nil {
		return Result{}, err
	}
	data, err := json.Marshal(result)
	if err != nil {
		return Result{}, err
	}
	return result, privatefile.Replace(s.dir, name, data)
}
