package testrun

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/repo/sandbox"
)

const scriptExtensions = ".js .mjs .cjs .jsx .ts .mts .cts .tsx"

type packageJSON struct {
	PackageManager                         string
	Scripts, Dependencies, DevDependencies map[string]string
}

func (m packageJSON) uses(name string) bool {
	return cmp.Or(m.DevDependencies[name], m.Dependencies[name]) != ""
}

func detectNode(p project) (found Commands) {
	var meta packageJSON
	if json.Unmarshal([]byte(p.text("package.json")), &meta) != nil {
		return found
	}
	found.Test = nodeTest(meta)
	switch manager, _, _ := strings.Cut(meta.PackageManager, "@"); {
	case p.has("pnpm-lock.yaml"):
		found.Setup = []Command{{"pnpm", "install", "--frozen-lockfile"}}
	case p.has("yarn.lock") && strings.Contains(p.text("yarn.lock"), "__metadata:"):
		found.Setup = []Command{{"yarn", "install", "--immutable"}}
	case p.has("yarn.lock"):
		found.Setup = []Command{{"yarn", "install", "--frozen-lockfile"}}
	case p.has("package-lock.json") || p.has("npm-shrinkwrap.json"):
		found.Setup = []Command{{"npm", "ci"}}
	case manager == "pnpm" || manager == "yarn":
		found.Setup = []Command{{manager, "install"}}
	case len(meta.Dependencies)+len(meta.DevDependencies) > 0:
		found.Setup = []Command{{"npm", "install"}}
	}
	return found
}

// nodeTest takes the runner's call out of the test script, with its options but without the linters around it.
func nodeTest(meta packageJSON) Command {
	for part := range strings.SplitSeq(meta.Scripts["test"]+"&&"+meta.Scripts["test:unit"], "&&") {
		// Patterns of test files need a shell. Saturday lists the files itself.
		words := slices.DeleteFunc(strings.Fields(part), func(word string) bool {
			return strings.Contains(word, "*") && !strings.HasPrefix(word, "-") || strings.HasPrefix(word, "--watch") || word == "--coverage" || word == "cross-env"
		})
		var parsed repoconfig.Command
		if parsed.UnmarshalText([]byte(strings.Join(words, " "))) != nil {
			continue
		}
		if test := Command(parsed); runnerFor(test).extensions == scriptExtensions {
			if strings.Contains(test[0], "=") {
				test = append(Command{"env"}, test...)
			}
			return test
		}
	}
	switch {
	case meta.uses("vitest"):
		return Command{"vitest", "run", placeholder}
	case meta.uses("jest"):
		return Command{"jest", placeholder}
	}
	return nil
}

func vitestRunner() runner {
	args := func(test Command, t target) Command {
		return append(test.on(t), "--run", "--passWithNoTests", "--coverage.enabled=false",
			"--reporter=default", "--reporter=json", "--outputFile.json="+sandbox.Report)
	}
	return runner{extensions: scriptExtensions, args: args, read: readJest}
}

func jestRunner() runner {
	args := func(test Command, t target) Command {
		if t.file != "" {
			test = test.after(test[test.index("jest")], "--runTestsByPath")
		}
		return append(test.on(t), "--ci", "--passWithNoTests", "--coverage=false", "--json", "--outputFile="+sandbox.Report)
	}
	return runner{extensions: scriptExtensions, args: args, read: readJest}
}

// jestFile is one file in Jest's JSON report. Vitest writes the same format.
type jestFile struct {
	Name, Status, Message string
	AssertionResults      []struct {
		FullName, Status string
		FailureMessages  []string
	}
}

func readJest(exit sandbox.Exit, t target) report {
	r := report{text: string(exit.Output)}
	var all struct{ TestResults []jestFile }
	if json.Unmarshal(exit.Report, &all) != nil {
		return r
	}
	for _, f := range all.TestResults {
		// Vitest takes a file as a filter, which other files may match too.
		if f.Name = strings.TrimPrefix(f.Name, exit.CodeDir+"/"); t.file == "" || f.Name == t.file {
			f.addTo(&r)
		} else {
			r.foundNone = true
		}
	}
	// Vitest's report drops the message of a time-out, so those are counted in its output.
	r.timeouts = min(len(r.failing), max(r.timeouts, strings.Count(r.text, "\nError: Test timed out in ")))
	return r
}

func (f jestFile) addTo(r *report) {
	before, seen := len(r.failing), map[string]int{}
	for _, test := range f.AssertionResults {
		name := f.Name + " > " + strings.TrimSpace(test.FullName)
		// Tests may share a name, as the rows of a table often do. The report lists them as they are declared.
		if seen[name]++; seen[name] > 1 {
			name += fmt.Sprintf(" (#%d)", seen[name])
		}
		switch test.Status {
		case "passed":
			r.passing = append(r.passing, name)
		case "failed":
			why := strings.Join(test.FailureMessages, "\n")
			r.fail(name, strings.Contains(why, "Exceeded timeout of") || strings.Contains(why, "Test timed out in"))
		}
	}
	switch {
	case strings.Contains(f.Message, "must contain at least one test") || strings.HasPrefix(f.Message, "No test suite found"):
		r.foundNone = true
	case f.Status == "failed" && len(r.failing) == before:
		r.broken = append(r.broken, f.Name)
	}
}

func nodeRunner() runner { return runner{extensions: scriptExtensions, args: nodeArgs, read: readNode} }

func nodeArgs(test Command, t target) Command {
	var kept Command
	for i, word := range test {
		if strings.HasPrefix(word, "--test-reporter") || i > 0 && (test[i-1] == "--test-reporter" || test[i-1] == "--test-reporter-destination") {
			continue
		}
		if _, isFile := t.code.Stat(path.Clean(word)); !isFile || !IsTest(path.Base(word)) {
			kept = append(kept, word)
		}
	}
	files := []string{t.file}
	if t.file == "" {
		if files = testFiles(t.code, scriptExtensions); len(files) == 0 {
			return nil
		}
	}
	t.file = files[0]
	kept = kept.on(t)
	for _, file := range files[1:] {
		kept = append(kept, asArgument(file))
	}
	return kept.after("--test", "--test-reporter=spec", "--test-reporter-destination=stdout",
		"--test-reporter=junit", "--test-reporter-destination="+sandbox.Report)
}

func readNode(exit sandbox.Exit, t target) report {
	r := report{text: string(exit.Output)}
	var all junitSuite
	if xml.Unmarshal(exit.Report, &all) != nil {
		return r
	}
	all.each("", func(prefix string, c junitCase) {
		// Node reports a file as a test of its own if it failed to load or declared no test.
		file := strings.TrimPrefix(c.Name, exit.CodeDir+"/")
		_, isFile := t.code.Stat(file)
		switch {
		case c.Skipped != nil, isFile && c.Failure == nil:
		case isFile:
			r.broken = append(r.broken, file)
		case c.Failure == nil:
			r.passing = append(r.passing, prefix+c.Name)
		case c.Failure.Type == "hookFailed" || c.Failure.Type == "cancelledByParent":
			r.broken = append(r.broken, prefix+c.Name)
		default:
			r.fail(prefix+c.Name, c.Failure.Type == "testTimeoutFailure")
		}
	})
	return r
}
