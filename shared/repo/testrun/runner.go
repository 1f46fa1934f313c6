package testrun

import (
	"path"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/repo/sandbox"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// runner is what Saturday knows about one test runner.
type runner struct {
	// extensions are those of its test files. It is empty for a runner that Saturday does not know.
	extensions string
	// args adds to the approved command the options that choose the tests and ask for a report.
	// It returns nil if the target holds no test.
	args func(test Command, t target) Command
	read func(sandbox.Exit, target) report
	// compile, if set, fills the build cache at the end of set-up. It runs no test.
	compile Command
	// clean removes what compile built from the repository's own code, and keeps the dependencies if it can.
	clean Command
}

// target is what to run: one file of code or, if file is empty, all of it.
type target struct {
	code   *snapshot.Snapshot
	file   string
	source string // the file's text
}

// runnerFor recognises the runner in a test command, also behind a launcher such as npx or uv run.
func runnerFor(test Command) runner {
	switch {
	case test.calls("go", "test"):
		return goRunner()
	case test.calls("cargo", "test"):
		return cargoRunner()
	case test.index("pytest") >= 0:
		return pytestRunner()
	case test.index("vitest") >= 0:
		return vitestRunner()
	case test.index("jest") >= 0:
		return jestRunner()
	case test.calls("node", "--test"), test.calls("tsx", "--test"):
		return nodeRunner()
	}
	return otherRunner()
}

// index finds a program among the words, whatever folder it is in.
func (c Command) index(program string) int {
	return slices.IndexFunc(c, func(word string) bool { return strings.TrimSuffix(path.Base(word), ".js") == program })
}

func (c Command) calls(program, argument string) bool {
	return c.index(program) >= 0 && slices.Index(c, argument) > c.index(program)
}

// after inserts words after the first word that equals mark.
func (c Command) after(mark string, words ...string) Command {
	return slices.Insert(slices.Clone(c), slices.Index(c, mark)+1, words...)
}

func (c Command) hasPlaceholder() bool {
	return slices.ContainsFunc(c, func(word string) bool { return strings.Contains(word, placeholder) })
}

// with puts files in the placeholder's place, or else at the end.
func (c Command) with(files ...string) (filled Command) {
	if !c.hasPlaceholder() {
		return slices.Concat(c, files)
	}
	for _, word := range c {
		if !strings.Contains(word, placeholder) {
			filled = append(filled, word)
			continue
		}
		for _, file := range files {
			filled = append(filled, strings.ReplaceAll(word, placeholder, file))
		}
	}
	return filled
}

// on is the command for a target, for a runner that finds all tests when it is given no file. For one file, the
// command's own test folders are dropped, or their tests would run too.
func (c Command) on(t target) Command {
	if t.file == "" {
		return c.with()
	}
	var kept Command
	for i, word := range c {
		isValue := i == 0 || strings.HasPrefix(c[i-1], "-") && len(c[i-1]) > 2 && c[i-1] != "--test"
		if isValue || !IsTest(word+"/a") || !t.code.IsDir(path.Clean(word)) {
			kept = append(kept, word)
		}
	}
	return kept.with(asArgument(t.file))
}

// asArgument keeps a file's name from being read as an option.
func asArgument(file string) string {
	if strings.HasPrefix(file, "-") || strings.HasPrefix(file, "@") {
		return "./" + file
	}
	return file
}

// nearest returns the closest folder above a file that holds the manifest, or ".".
func nearest(code *snapshot.Snapshot, file, manifest string) string {
	dir := path.Dir(file)
	for ; dir != "."; dir = path.Dir(dir) {
		if _, ok := code.Stat(path.Join(dir, manifest)); ok {
			break
		}
	}
	return dir
}
