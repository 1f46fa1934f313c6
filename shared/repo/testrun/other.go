package testrun

import (
	"cmp"
	"path"
	"regexp"

	"github.com/saturday/saturday/shared/repo/sandbox"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// otherRunner is any command that Saturday does not know. Each call counts as one test, judged by its exit status.
func otherRunner() runner {
	args := func(test Command, t target) Command {
		if !test.hasPlaceholder() {
			return test
		}
		return test.with(asArgument(t.file))
	}
	return runner{args: args, read: readOther}
}

// An exit status cannot tell a failed test from one that never ran, so common tools' messages are checked as well.
var (
	neverRan = regexp.MustCompile(`(?m)\b(Syntax|Indentation|Import|ModuleNotFound|Load)Error\b|(?i:syntax error|parse error)|Cannot find (module|package)|` +
		`\[(build|setup) failed\]|could not compile|COMPILATION ERROR|Compilation failed|undefined reference to|error (TS|CS)\d+|` +
		`^\S+:\d+(:\d+)?: (fatal )?error: |ERROR collecting|Test suite failed to run`)
	noneFound = regexp.MustCompile(`(?m)^Ran 0 tests|no tests ran|^No tests? (files )?found|^0 (examples|runs|tests),|^\s*0 passing|^1\.\.0$`)
)

func readOther(exit sandbox.Exit, t target) report {
	const cannotExecute = 126 // from here up, the program did not start or was killed
	r := report{text: string(exit.Output)}
	name := cmp.Or(t.file, "the test command")
	switch {
	case exit.Stopped != "":
	case exit.Code != 0 && (exit.Code >= cannotExecute || exit.NotStarted() || neverRan.MatchString(r.text)):
		r.broken = []string{name}
	case noneFound.MatchString(r.text):
		r.foundNone = true
	case exit.Code == 0:
		r.passing = []string{name}
	default:
		r.failing = []string{name}
	}
	return r
}

// commonestTests lists the test files of the kind that code has most of.
func commonestTests(code *snapshot.Snapshot) (most []string) {
	byExtension := map[string][]string{}
	for _, e := range code.Entries() {
		if ext := path.Ext(e.Path); holdsTests(e.Path) && !dataExtension.MatchString(ext) {
			if byExtension[ext] = append(byExtension[ext], e.Path); len(byExtension[ext]) > len(most) {
				most = byExtension[ext]
			}
		}
	}
	return most
}

var dataExtension = regexp.MustCompile(`^\.(json|ya?ml|toml|xml|txt|md|csv|snap|golden|out|expected|png|jpg|h)$`)
