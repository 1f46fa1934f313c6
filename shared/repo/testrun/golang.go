package testrun

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/repo/sandbox"
)

func detectGo(p project) Commands {
	switch {
	case !p.has("go.mod"):
		return Commands{}
	case p.has("vendor/modules.txt"):
		return Commands{Test: Command{"go", "test", "./..."}}
	}
	return Commands{Setup: []Command{{"go", "mod", "download"}}, Test: Command{"go", "test", "./..."}}
}

func goRunner() runner {
	return runner{
		extensions: ".go", args: goArgs, read: readGo,
		// The tests of one small standard package put package testing in the cache, even if the repository has no test yet.
		compile: Command{"go", "list", "-e", "-export", "-test", "-deps", "-f", "{{/**/}}", "./...", "container/list"},
		// What Go built from the repository names its folder, or else imports one of its modules.
		clean: Command{"sh", "-c", `{ pwd; go list -m -f '"{{.Path}}'; } | grep -rlZFf - "$(go env GOCACHE)" | xargs -0 rm -f`},
	}
}

var goTestFunc = regexp.MustCompile(`(?m)^func\s+((?:Test|Example|Fuzz)[\pL\pN_]*)\s*\(`)

// goArgs runs a file as the tests that it declares, in its package, since Go cannot build a test file alone.
func goArgs(test Command, t target) Command {
	test = test.after("test", "-json", "-count=1", "-vet=off")
	if t.file == "" {
		if test.hasPlaceholder() {
			return goPackages(test, "./...")
		}
		return test
	}
	var names []string
	for _, match := range goTestFunc.FindAllStringSubmatch(t.source, -1) {
		names = append(names, match[1])
	}
	if !strings.HasSuffix(t.file, "_test.go") {
		return nil
	}
	module := nearest(t.code, t.file, "go.mod")
	dir := path.Dir(t.file)
	if module != "." {
		dir = strings.TrimPrefix(dir+"/", module+"/")
		if !slices.Contains(test, "-C") {
			test = test.after("test", "-C", module)
		}
	}
	return append(goPackages(test, "./"+dir), "-run", "^("+strings.Join(names, "|")+")$")
}

// goPackages replaces the command's packages.
func goPackages(test Command, packages string) Command {
	start := slices.Index(test, "test")
	options := slices.DeleteFunc(slices.Clone(test[start:]), func(word string) bool {
		return !strings.HasPrefix(word, "-") && (word == "." || strings.HasPrefix(word, "./") || strings.HasSuffix(word, "...") || strings.Contains(word, placeholder))
	})
	return slices.Concat(test[:start], options, Command{packages})
}

// goEvent is a line of go test -json. See go doc cmd/test2json.
type goEvent struct{ Action, Package, Test, Output string }

// goPackage collects the events of one package.
type goPackage struct {
	running          map[string][]string // the output so far of each test that has not ended
	failed, timedOut bool
}

func readGo(exit sandbox.Exit, _ target) report {
	var (
		r        report
		text     strings.Builder
		packages = map[string]*goPackage{}
	)
	for line := range bytes.Lines(exit.Output) {
		var e goEvent
		if json.Unmarshal(line, &e) != nil || e.Action == "" {
			text.Write(line)
			continue
		}
		packages[e.Package] = cmp.Or(packages[e.Package], &goPackage{running: map[string][]string{}})
		text.WriteString(packages[e.Package].read(e, &r))
	}
	for _, p := range packages { // what was running when the sandbox stopped it
		for _, output := range p.running {
			text.WriteString(strings.Join(output, ""))
		}
	}
	r.text = text.String()
	return r
}

// read adds an event to the report, and returns the output to show. As in plain go test, passing tests show none.
func (p *goPackage) read(e goEvent, r *report) (shown string) {
	p.timedOut = p.timedOut || strings.HasPrefix(e.Output, "panic: test timed out after")
	fail := func(test string) {
		shown += strings.Join(p.running[test], "")
		p.failed = true
		r.fail(e.Package+"."+test, p.timedOut)
		delete(p.running, test)
	}
	_, running := p.running[e.Test]
	switch {
	case e.Test == "" && e.Action == "fail":
		for test := range p.running { // a crash ends a test without an event
			fail(test)
		}
		if !p.failed {
			r.broken = append(r.broken, e.Package)
		}
	case e.Action == "run":
		p.running[e.Test] = nil
	case !running:
		return e.Output
	case e.Action == "output" && !strings.HasPrefix(e.Output, "=== "):
		p.running[e.Test] = append(p.running[e.Test], e.Output)
	case e.Action == "fail":
		fail(e.Test)
	case e.Action == "pass", e.Action == "skip":
		delete(p.running, e.Test)
		// Passing subtests are not listed, because their names often vary between runs.
		if e.Action == "pass" && !strings.Contains(e.Test, "/") {
			r.passing = append(r.passing, e.Package+"."+e.Test)
		}
	}
	return shown
}
