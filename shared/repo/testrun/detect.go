package testrun

import (
	"context"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// placeholder stands for one test file in a test command.
const placeholder = "{file}"

// Command is a program and its arguments. No shell reads it.
type Command []string

// String quotes any word that could be misread, since the owner approves what this shows.
func (c Command) String() string {
	words := slices.Clone(c)
	for i, word := range words {
		if word == "" || strings.ContainsFunc(word, func(r rune) bool { return r == ' ' || r == '"' || !unicode.IsPrint(r) }) {
			words[i] = strconv.Quote(word)
		}
	}
	return strings.Join(words, " ")
}

// Commands is what the owner approves.
type Commands struct {
	Setup []Command `json:"setup"` // run in order, with the network
	Test  Command   `json:"test"`
}

// Equal reports whether both would run the same programs with the same arguments.
func (c Commands) Equal(other Commands) bool {
	return slices.Equal(c.Test, other.Test) && slices.EqualFunc(c.Setup, other.Setup, slices.Equal)
}

// project is a repository as detection reads it.
type project struct {
	has  func(file string) bool
	text func(file string) string // empty if the file is missing
}

// ecosystem is a language with its package managers. Detect returns nothing if the project does not use it.
type ecosystem struct {
	extensions string
	detect     func(project) Commands
}

func ecosystems() []ecosystem {
	return []ecosystem{{".go", detectGo}, {".py", detectPython}, {scriptExtensions, detectNode}, {".rs", detectCargo}}
}

// Detect returns a commit's commands: setup and test from its configuration, and otherwise those usual for the language
// that has the most test files. It runs nothing. Without a test command, the error is an *Unavailable.
func Detect(ctx context.Context, code *snapshot.Snapshot) (Commands, error) {
	config, err := repoconfig.Load(ctx, code)
	if err != nil {
		return Commands{}, err
	}
	found, err := detect(ctx, code, config.Test)
	if err != nil {
		return Commands{}, err
	}
	if len(config.Test) > 0 {
		found.Test = config.Test
	}
	if len(config.Setup) > 0 {
		found.Setup = withVenv(config.Setup)
	}
	if len(found.Test) == 0 {
		return Commands{}, unavailable(NoCommand, "no tests were found that Saturday knows how to run; if there are some, set test in %s", repoconfig.File)
	}
	return found, nil
}

func detect(ctx context.Context, code *snapshot.Snapshot, test Command) (best Commands, failure error) {
	p := project{
		has: func(file string) bool { _, ok := code.Stat(file); return ok },
		text: func(file string) string {
			text, err := code.Text(ctx, file)
			if err != nil && !snapshot.Unreadable(err) {
				failure = err
			}
			return text
		},
	}
	most := -1
	for _, e := range ecosystems() {
		found, tests := e.detect(p), len(testFiles(code, e.extensions))
		if len(test) > 0 && runnerFor(test).extensions == e.extensions {
			return found, failure
		}
		// Go and Cargo can run a first test as they are. Python counts only where it has tests, and a manifest if the
		// owner's command is not pytest.
		if e.extensions == ".py" && (tests == 0 || len(test) > 0 && !hasPythonManifest(p)) {
			continue
		}
		if (len(found.Test) > 0 || len(test) > 0 && len(found.Setup) > 0) && tests > most {
			best, most = found, tests
		}
	}
	return best, failure
}

// testFiles lists the files with one of the extensions that hold tests, as opposed to their data and helpers.
func testFiles(code *snapshot.Snapshot, extensions string) (files []string) {
	wanted := strings.Fields(extensions)
	for _, e := range code.Entries() {
		if slices.Contains(wanted, path.Ext(e.Path)) && holdsTests(e.Path) {
			files = append(files, e.Path)
		}
	}
	return files
}

func holdsTests(file string) bool {
	folders := strings.Split(path.Dir(file), "/")
	if slices.ContainsFunc(folders, func(name string) bool {
		return slices.Contains([]string{"node_modules", "vendor", "testdata", "fixtures"}, name)
	}) {
		return false
	}
	return IsTest(path.Base(file)) || slices.Contains([]string{"test", "tests", "__tests__"}, folders[len(folders)-1]) && !IsConfig(path.Base(file))
}

// HoldsTests reports whether a file, by its name, holds tests that the command can run, as opposed to their data and helpers.
func (c Commands) HoldsTests(file string) bool {
	known := strings.Fields(runnerFor(c.Test).extensions)
	return holdsTests(file) && (len(known) == 0 || slices.Contains(known, path.Ext(file)))
}
