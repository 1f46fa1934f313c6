package sandbox

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// Limits bound a command together with everything that it starts. A zero field takes its default.
type Limits struct {
	Time      time.Duration
	Memory    int64 // resident bytes; by default half of the machine's memory, and at least 2 GB
	Processes int
	Output    int // bytes printed
}

const (
	defaultTime      = 5 * time.Minute
	defaultProcesses = 512
	defaultOutput    = 64 << 20

	watchEvery = 100 * time.Millisecond
)

// Limit names one of the Limits.
type Limit string

// The limits that can stop a command.
const (
	TimeLimit    Limit = "time"
	MemoryLimit  Limit = "memory"
	ProcessLimit Limit = "process"
	OutputLimit  Limit = "output"
	// WatchLimit is for a Program whose Watch asked to stop it.
	WatchLimit Limit = "step"
)

// limitError is the cause with which a command is cancelled.
type limitError struct{ limit Limit }

func (e limitError) Error() string { return string(e.limit) + " limit" }

// execute runs argv until it ends or passes a limit. An error means that it could not start, or that ctx ended.
func execute(ctx context.Context, argv []string, dir string, env []string, limits Limits) (Exit, error) {
	return converse(ctx, Program{Args: argv, Env: env, Limits: limits}, dir)
}

// converse is execute for a program that reads its input, and may be watched. Its Args and Env are used as they are.
func converse(ctx context.Context, p Program, dir string) (Exit, error) {
	limits := p.Limits
	timed, cancel := context.WithTimeoutCause(ctx, cmp.Or(limits.Time, defaultTime), limitError{TimeLimit})
	defer cancel()
	running, stop := context.WithCancelCause(timed)
	defer stop(nil)
	out := &output{room: cmp.Or(limits.Output, defaultOutput), full: func() { stop(limitError{OutputLimit}) }}
	cmd := exec.CommandContext(running, p.Args[0], p.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, p.Env, out, out
	cmd.WaitDelay = time.Second // a child left behind may hold the pipe open
	ownGroup(cmd)
	kill, printed := cmd.Cancel, &lines{room: out.room, watch: p.Watch, stop: func(limit Limit) { stop(limitError{limit}) }}
	if p.Watch != nil {
		cmd.Stdin, cmd.Stdout = strings.NewReader(p.Input), printed
		cmd.Cancel = func() error { return askToExit(ctx, cmd.Process.Pid) } // it is killed after WaitDelay
	}
	if err := cmd.Start(); err != nil {
		if ctx.Err() == nil && timed.Err() != nil {
			return Exit{Code: -1, Stopped: TimeLimit}, nil
		}
		return Exit{}, cmp.Or(ctx.Err(), err)
	}
	go watch(running, cmd.Process.Pid, limits, stop)
	_ = cmd.Wait() // the exit status is read below
	_ = kill()
	printed.flush() // a last line may have no end
	exit := Exit{Code: cmd.ProcessState.ExitCode(), Output: out.kept}
	if passed, ok := errors.AsType[limitError](context.Cause(running)); ok && (exit.Code != 0 || p.Watch != nil || passed.limit == OutputLimit) {
		exit.Stopped = passed.limit
	}
	return exit, ctx.Err()
}

// askToExit signals the processes inside a sandbox. Killing an agent at once could cut short a write of its login.
func askToExit(ctx context.Context, sandbox int) error {
	for _, p := range descendants(processes(ctx), sandbox) {
		if inside, err := os.FindProcess(p.pid); err == nil && p.pid != sandbox {
			_ = inside.Signal(syscall.SIGTERM) // it may have ended
			_ = inside.Release()
		}
	}
	return nil
}

// watch measures the whole process tree. The kernel's resource limits would not do: they apply to each process
// separately, count address space that Go and Node reserve without using, and make a test fail like any other.
func watch(ctx context.Context, pid int, limits Limits, stop context.CancelCauseFunc) {
	mostMemory := cmp.Or(limits.Memory, max(totalMemory(ctx)/2, 2<<30))
	tick := time.NewTicker(watchEvery)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		tree := descendants(processes(ctx), pid)
		memory := writtenToMemory(tree)
		for _, p := range tree {
			memory += p.resident
		}
		switch {
		case len(tree) > cmp.Or(limits.Processes, defaultProcesses):
			stop(limitError{ProcessLimit})
		case memory > mostMemory:
			stop(limitError{MemoryLimit})
		}
	}
}

type process struct {
	pid, parent int
	resident    int64
}

// descendants returns root and every process below it, parents first.
func descendants(all []process, root int) (tree []process) {
	children := map[int][]process{}
	for _, p := range all {
		if p.pid == root {
			tree = append(tree, p)
		} else {
			children[p.parent] = append(children[p.parent], p)
		}
	}
	for i := 0; i < len(tree); i++ {
		tree = append(tree, children[tree[i].pid]...)
	}
	return tree
}
