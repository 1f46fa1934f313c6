package testrun

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/repo/sandbox"
)

func detectCargo(p project) Commands {
	if !p.has("Cargo.toml") {
		return Commands{}
	}
	test := Command{"cargo", "test"}
	if strings.Contains(p.text("Cargo.toml"), "[workspace]") {
		test = append(test, "--workspace")
	}
	return Commands{Setup: []Command{{"cargo", "fetch"}}, Test: test}
}

func cargoRunner() runner {
	return runner{
		extensions: ".rs", args: cargoArgs, read: readCargo, compile: Command{"cargo", "test", "--workspace", "--no-run"},
		clean: Command{"sh", "-c", "cargo clean --offline --workspace || rm -rf target"}, // an older Cargo lacks --workspace
	}
}

var (
	rustTestFunc  = regexp.MustCompile(`#\[(?:\w+::)*\w*test\b[^\]]*\](?:\s*#\[[^\]]*\])*\s*(?:pub\s+)?(?:async\s+)?fn\s+(\w+)`)
	cargoTarget   = regexp.MustCompile(`^\s+(?:Running .*[/\\]([\w-]+)-[0-9a-f]+\)|(Doc-tests \S+))$`)
	cargoTest     = regexp.MustCompile(`^test (.+?)(?: \(line \d+\))?(?: - [a-z ]+)? \.\.\. (ok|FAILED)$`)
	cargoOverflow = regexp.MustCompile(`thread '([^']+)'.* has overflowed its stack$`) // it aborts before the result is printed
	cargoBroken   = regexp.MustCompile("^error: could not compile `([^`]+)`")
)

// cargoArgs runs a file in tests/ as its own target, and any other file as the tests that it declares.
func cargoArgs(test Command, t target) Command {
	test = test.with()
	if !slices.Contains(test, "--no-fail-fast") {
		test = test.after("test", "--no-fail-fast")
	}
	if t.file == "" {
		return test
	}
	if path.Dir(t.file) == path.Join(nearest(t.code, t.file, "Cargo.toml"), "tests") {
		return test.after("test", "--test="+strings.TrimSuffix(path.Base(t.file), ".rs"))
	}
	declared := rustTestFunc.FindAllStringSubmatch(t.source, -1)
	if len(declared) == 0 {
		return nil
	}
	if !slices.Contains(test, "--") {
		test = append(test, "--")
	}
	for _, match := range declared {
		test = append(test, match[1])
	}
	return test
}

func readCargo(exit sandbox.Exit, _ target) report {
	r := report{text: string(exit.Output)}
	binary := ""
	for line := range strings.SplitSeq(r.text, "\n") {
		if match := cargoTarget.FindStringSubmatch(line); match != nil {
			binary = match[1] + match[2] + "::"
		} else if match := cargoBroken.FindStringSubmatch(line); match != nil {
			r.broken = append(r.broken, match[1])
		} else if match := cargoOverflow.FindStringSubmatch(line); match != nil && binary != "" {
			r.fail(binary+match[1], false)
		} else if match := cargoTest.FindStringSubmatch(line); match != nil && match[2] == "ok" {
			r.passing = append(r.passing, binary+match[1])
		} else if match != nil {
			r.fail(binary+match[1], false)
		}
	}
	return r
}
