package testrun

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/repo/sandbox"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact"
)

const (
	setupTime = 15 * time.Minute // for each command
	fileTime  = 2 * time.Minute
	suiteTime = 15 * time.Minute
)

// Machine prepares one repository's commits on this machine.
type Machine struct {
	// Cache is the folder for this repository's installed dependencies and baselines.
	Cache string
	// Mask hides secrets in output.
	Mask redact.Masker
	// Getenv is used to find the owner's toolchains, package indexes, proxy and certificates.
	Getenv func(string) string
	// Checkout, if set, is a folder that must stay hidden even if it lies in a system folder.
	Checkout string
	// Limits, where set, replace the usual limits on tests.
	Limits sandbox.Limits
	// Started, if set, is called before each step of set-up, with its command or a description.
	Started func(step string)
}

// Prepare runs set-up on code, unless the cache holds the result for the same commands and lock files. Set-up has the
// network, so code must be an untouched commit, and the caller must have the owner's approval of commands.
// If tests cannot run, the error is an *Unavailable.
func (m Machine) Prepare(ctx context.Context, code *snapshot.Snapshot, commands Commands) (Suite, error) {
	if code.Changed() {
		return nil, errors.New("set-up runs only on an untouched commit, and this snapshot has changes laid over it")
	}
	box, err := m.open(ctx, commands)
	if err != nil {
		return nil, err
	}
	s := &suite{Machine: m, box: box, code: code, commands: commands, runner: runnerFor(commands.Test)}
	s.dir = filepath.Join(m.Cache, cacheKey(code, commands, s.toolchainVersions()))
	if s.base, err = box.Prepare(ctx, s.dir, code, s.setUp); err != nil {
		return nil, err
	}
	m.dropUnused(s.dir)
	return s, nil
}

// Check returns an *Unavailable if the sandbox or the toolchain is missing. It runs none of the commands.
func (m Machine) Check(ctx context.Context, commands Commands) error {
	_, err := m.open(ctx, commands)
	return err
}

func (m Machine) open(ctx context.Context, commands Commands) (*sandbox.Box, error) {
	box, err := sandbox.Runner{Getenv: m.Getenv, Checkout: m.Checkout}.Open(ctx)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), error(unavailable(NoSandbox, "this machine has no working sandbox (%v); see saturday doctor", err)))
	}
	// Only the first program must be there already. It may install the later ones.
	if first := slices.Concat(commands.Setup, []Command{commands.Test})[0][0]; !strings.Contains(first, "/") && !box.Has(first) {
		return nil, unavailable(NoToolchain, "%s is not on PATH; install it, or change setup and test in %s", Command{first}, repoconfig.File)
	}
	return box, nil
}

// toolchainVersions changes when a toolchain is replaced, since what was built with the old one may no longer work.
func (s *suite) toolchainVersions() (stamps []string) {
	programs := map[string]string{".go": "go", ".py": "python3", ".rs": "cargo", scriptExtensions: "node"}
	if program, ok := programs[s.runner.extensions]; ok {
		stamps = append(stamps, s.box.Identify(program))
	}
	return stamps
}

func (s *suite) setUp(run func(sandbox.Step) (sandbox.Exit, error)) error {
	network := readNetwork(s.Getenv)
	for _, script := range s.beforeSetup() {
		if _, err := run(sandbox.Step{Args: append([]string{"/bin/sh", "-c"}, script...)}); err != nil {
			return err
		}
	}
	for _, command := range s.commands.Setup {
		s.announce(command.String())
		step := newStep(command, sandbox.Limits{Time: setupTime})
		step.Network, step.Readable, step.Env = true, network.files, append(step.Env, network.env...)
		exit, err := run(step)
		if err != nil {
			return err
		}
		if !exit.OK() {
			return s.brokenSetup(command, exit)
		}
	}
	if s.runner.compile == nil {
		return nil
	}
	s.announce("compiling the tests once, which can take a few minutes")
	// Code that does not compile shows in the baseline, so the exit status does not matter here.
	_, err := run(newStep(s.runner.compile, sandbox.Limits{Time: setupTime}))
	return err
}

// beforeSetup returns shell scripts, each with its argument, that write the files which set-up needs.
func (s *suite) beforeSetup() (scripts [][]string) {
	if mirrors := cargoMirrors(s.Getenv); mirrors != "" {
		// Tests need the file too, because Cargo stores crates under the name of the index that served them.
		scripts = append(scripts, []string{`mkdir -p "$HOME/.cargo" && printf %s "$0" > "$HOME/.cargo/config.toml"`, mirrors})
	}
	if slices.ContainsFunc([]string{"pyproject.toml", "setup.py"}, func(file string) bool { _, ok := s.code.Stat(file); return ok }) {
		// The copy has no git history to take a version from, so setuptools-scm reads this file. Its environment
		// variable would also set the version of each dependency that is built from source, which pip then refuses.
		scripts = append(scripts, []string{`printf 'node: %s\ndescribe-name: 999.0\n' "$0" > .git_archival.txt`, s.code.Commit()})
	}
	return scripts
}

func (s *suite) announce(step string) {
	if s.Started != nil {
		s.Started(step)
	}
}

func (s *suite) brokenSetup(command Command, exit sandbox.Exit) error {
	how := fmt.Sprintf("failed with exit status %d", exit.Code)
	if exit.Stopped != "" {
		how = fmt.Sprintf("was stopped at its %s limit", exit.Stopped)
	}
	why := unavailable(BrokenSetup, "the set-up command `%s` %s; choose another as setup in %s, commit that, and try it with saturday trust", s.Mask.Mask(command.String()), how, repoconfig.File)
	why.Output = sandbox.Show(s.Mask, string(exit.Output), exit.CodeDir)
	return why
}

// newStep gives a command the environment that set-up and tests share. Download caches go to tmp, which is not kept.
func newStep(command Command, limits sandbox.Limits) sandbox.Step {
	const code, temp = sandbox.Root + "/code", sandbox.Root + "/tmp"
	return sandbox.Step{
		Args: command, Limits: limits,
		Path: []string{code + "/.venv/bin", code + "/node_modules/.bin"},
		Env: []string{
			"GOMODCACHE=" + sandbox.Downloads + "/go", "UV_PYTHON_INSTALL_DIR=" + sandbox.Downloads + "/python",
			"PIP_NO_CACHE_DIR=1", "PIP_DISABLE_PIP_VERSION_CHECK=1", "UV_CACHE_DIR=" + temp + "/uv", "UV_NO_SYNC=1", "UV_COMPILE_BYTECODE=1",
			"POETRY_VIRTUALENVS_IN_PROJECT=true", "POETRY_CACHE_DIR=" + temp + "/poetry",
			"npm_config_cache=" + temp + "/npm", "npm_config_audit=false", "npm_config_fund=false", "npm_config_update_notifier=false",
			"YARN_NODE_LINKER=node-modules", "COREPACK_ENABLE_AUTO_PIN=0", "HUSKY=0",
		},
	}
}

var lockFile = regexp.MustCompile(`^(go\.(mod|sum|work)|package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-.*\.yaml|\.yarnrc.*|.*\.lock|` +
	`pyproject\.toml|setup\.(py|cfg)|.*(requirements|constraints).*\.txt|Cargo\.toml|rust-toolchain.*|\.(python|node)-version|` +
	`Gemfile|composer\.json|pom\.xml|.*\.gradle(\.kts)?|mix\.exs|Makefile|.*\.patch)$`)

// ListsDependencies reports whether a file is a manifest or a lock file, which only set-up acts on.
func ListsDependencies(file string) bool {
	return lockFile.MatchString(path.Base(file)) || path.Dir(file) == "requirements"
}

// cacheKey covers the commands, the lock files and manifests, and any file that a set-up command names.
func cacheKey(code *snapshot.Snapshot, commands Commands, toolchain []string) string {
	named := map[string]bool{}
	for _, word := range slices.Concat(commands.Setup...) {
		named[path.Clean(word)] = true
	}
	sum := sha256.New()
	fmt.Fprintf(sum, "%q %q %q\n", commands.Setup, commands.Test, toolchain)
	for _, e := range code.Entries() {
		if named[e.Path] || ListsDependencies(e.Path) {
			fmt.Fprintf(sum, "%s %q\n", e.ID, e.Path)
		}
	}
	return hex.EncodeToString(sum.Sum(nil)[:12])
}

// dropUnused removes the repository's other set-ups once they have gone unused for longer than any job runs.
func (m Machine) dropUnused(current string) {
	now := time.Now()
	_ = os.Chtimes(current, now, now)
	entries, _ := os.ReadDir(m.Cache)
	for _, entry := range entries {
		dir := filepath.Join(m.Cache, entry.Name())
		if info, err := entry.Info(); err == nil && dir != current && now.Sub(info.ModTime()) > 48*time.Hour {
			sandbox.Remove(dir)
		}
	}
}
