package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/saturday/saturday/shared/safety/escape"
)

// Paths in a Workspace, as a Program sees them.
const (
	// Work is the folder that commands may write to, and Code is the copy in it.
	Work = mountPoint
	Code = Work + "/code"
	// Private is the program's home. Commands that it runs with Shell cannot see it.
	Private = "/agent"
	// Shell is a bash without the network, Private or the program's variables.
	Shell = "/confined/bash"
)

// Program is a coding agent. Unlike a Step it has this machine's network, to reach its model, and may be given its
// login. It must therefore run the repository's code with Shell, or in a sandbox of its own.
type Program struct {
	Args []string
	// Env is added to PATH and HOME. PATH has no folder of the copy, where a command could plant a program.
	Env []string
	// Readable lists more files and folders of this machine that it may read.
	Readable []string
	// Logins maps a path below Private to the file or folder of this machine that appears there. It is writable, since
	// a login is renewed as it is used.
	Logins map[string]string
	// Locked lists folders of the copy that configure the program. They are read-only, as .git always is.
	Locked []string
	// Watch is given each line of standard output, and stops the program by returning false. Input is its standard
	// input, and Exit.Output its standard error.
	Watch  func(line string) (goOn bool)
	Input  string
	Limits Limits
}

// CommandEnv lists the variables that the repository's commands need, for a program that confines them itself.
func (w *Workspace) CommandEnv() []string { return w.box.environment(scratchAt(Work), w.commands) }

// Run runs a program at the root of the copy, until it ends or is stopped.
func (w *Workspace) Run(ctx context.Context, p Program) (Exit, error) {
	own, err := newScratch()
	if err != nil {
		return Exit{}, err
	}
	defer own.remove()
	wrapper, err := w.confine(own, p)
	if err != nil {
		return Exit{}, err
	}
	v := view{root: w.dir.root, base: w.base.Root(), network: true, readable: p.Readable}
	env := w.box.host.environment(scratch{home: Private, temp: "/tmp"})
	if err := w.checkShell(ctx, wrapper, v, env); err != nil {
		return Exit{}, err
	}
	p.Args, p.Env = wrapper.wrap(v, p.Args), slices.Concat(env, []string{"SHELL=" + Shell}, p.Env)
	exit, err := converse(ctx, p, w.dir.code)
	exit.CodeDir = Code
	return exit, err
}

// confine writes Shell, and returns the sandbox with the program's own mounts.
func (w *Workspace) confine(own scratch, p Program) (bubblewrap, error) {
	b, shell := w.wrapper, filepath.Join(own.root, "bash")
	// The user is never root, who could not start a second sandbox inside this one.
	user := strconv.Itoa(cmp.Or(os.Getuid(), 1000))
	b.extra = []string{"--unshare-user", "--uid", user, "--bind", own.home, Private, "--ro-bind", shell, Shell}
	for _, inside := range slices.Sorted(maps.Keys(p.Logins)) {
		b.extra = append(b.extra, "--bind", p.Logins[inside], path.Join(Private, inside))
	}
	root, err := w.dir.openCode()
	if err != nil {
		return b, err
	}
	defer root.Close()
	// Without a mount of its own, the copy could be renamed, and one with no read-only folders put in its place.
	b.extra = append(b.extra, "--bind", w.dir.code, Code)
	for _, name := range append([]string{".git"}, p.Locked...) {
		if info, err := root.Lstat(name); err == nil && !info.IsDir() { // bubblewrap would follow a link
			makeRoom(root, name)
		}
		if err := root.MkdirAll(name, 0o700); err != nil {
			return b, err
		}
		b.extra = append(b.extra, "--ro-bind", filepath.Join(w.dir.code, name), path.Join(Code, name))
	}
	return b, os.WriteFile(shell, []byte(w.shellScript()), 0o700)
}

// shellScript starts bash in a second sandbox, inside the program's. The variables are dropped before that starts.
func (w *Workspace) shellScript() string {
	words := slices.Concat([]string{"/usr/bin/env", "-i"}, w.CommandEnv(), []string{
		w.wrapper.program, "--unshare-user", "--unshare-net", "--unshare-ipc", "--die-with-parent", "--cap-drop", "ALL",
		"--dev-bind", "/", "/", "--tmpfs", Private, "--", "bash",
	})
	for i, word := range words {
		words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return "#!/bin/sh\nexec " + strings.Join(words, " ") + ` "$@"` + "\n"
}

// checkShell makes sure that Shell starts. If it did not, the agent would fail every case for no fault of its own.
func (w *Workspace) checkShell(ctx context.Context, b bubblewrap, v view, env []string) error {
	exit, err := execute(ctx, b.wrap(v, []string{Shell, "-c", ":"}), w.dir.code, env, Limits{})
	if err == nil && !exit.OK() {
		err = fmt.Errorf("a coding agent's commands need a sandbox inside a sandbox, which does not start here: %s", escape.Cut(escape.Line(string(exit.Output)), 200))
	}
	return err
}
