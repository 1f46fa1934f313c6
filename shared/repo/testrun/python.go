package testrun

import (
	"encoding/xml"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/saturday/saturday/shared/repo/sandbox"
)

// pyproject is the part of pyproject.toml that says how to install the tests' needs. Only the keys of its maps are read.
type pyproject struct {
	Project struct {
		Name   string
		Extras map[string]any `toml:"optional-dependencies"`
	}
	Groups map[string]any `toml:"dependency-groups"`
	Tool   struct{ Poetry struct{ Name string } }
}

func requirementFiles() []string {
	return strings.Fields(`requirements.txt requirements-dev.txt requirements_dev.txt dev-requirements.txt requirements-test.txt
		requirements_test.txt requirements-tests.txt test-requirements.txt requirements/test.txt requirements/tests.txt tests/requirements.txt`)
}

func hasPythonManifest(p project) bool {
	return slices.ContainsFunc(append(requirementFiles(), "pyproject.toml", "setup.py"), p.has)
}

func detectPython(p project) Commands {
	var meta pyproject
	_ = toml.Unmarshal([]byte(p.text("pyproject.toml")), &meta) // set-up reports a malformed file better
	extra, group := forTests(meta.Project.Extras), forTests(meta.Groups)
	var setup []Command
	switch {
	case p.has("uv.lock"):
		setup = []Command{slices.Concat(Command{"uv", "sync", "--frozen"}, option("--extra", extra), option("--group", group))}
		if !strings.Contains(p.text("uv.lock"), `name = "pytest"`) {
			setup = append(setup, Command{"uv", "pip", "install", "pytest"})
		}
	case p.has("poetry.lock") || meta.Tool.Poetry.Name != "":
		setup = []Command{append(Command{"poetry", "install"}, option("--extras", extra)...)}
		if !strings.Contains(p.text("poetry.lock")+p.text("pyproject.toml"), "pytest") {
			setup = append(setup, Command{"poetry", "run", "pip", "install", "pytest"})
		}
	default:
		setup = pipSetup(p, meta.Project.Name != "" || p.has("setup.py"), extra, group)
	}
	return Commands{Setup: setup, Test: Command{"python", "-m", "pytest", placeholder}}
}

var setupExtra = regexp.MustCompile(`(?m)["'](tests?|testing)["']\s*:|^(tests?|testing)\s*=`)

func pipSetup(p project, installable bool, extra, group string) []Command {
	install := Command{"pip", "install", "pytest"}
	if match := setupExtra.FindStringSubmatch(p.text("setup.py") + p.text("setup.cfg")); extra == "" && match != nil {
		extra = match[1] + match[2]
	}
	if installable {
		install = append(install, "-e", strings.TrimSuffix(".["+extra+"]", "[]"))
	}
	for _, file := range requirementFiles() {
		if p.has(file) {
			install = append(install, "-r", file)
		}
	}
	if group == "" {
		return withVenv(install)
	}
	return append(withVenv(Command{"pip", "install", "pip>=25.1"}), append(install, "--group", group)) // the first pip with --group
}

// withVenv gives pip a virtual environment to install into, since the machine's Python is read-only.
func withVenv(setup Command) []Command {
	if setup.index("uv") < 0 && setup.index("poetry") < 0 && (setup.calls("pip", "install") || setup.calls("pip3", "install")) {
		return []Command{{"python3", "-m", "venv", ".venv"}, setup}
	}
	return []Command{setup}
}

// forTests picks the extra or dependency group that is most likely to hold what the tests need.
func forTests(sets map[string]any) string {
	for _, name := range []string{"test", "tests", "testing", "dev"} {
		if _, ok := sets[name]; ok {
			return name
		}
	}
	return ""
}

func option(name, value string) []string {
	if value == "" {
		return nil
	}
	return []string{name, value}
}

func pytestRunner() runner {
	args := func(test Command, t target) Command {
		return append(test.on(t), "--junitxml="+sandbox.Report, "--continue-on-collection-errors", "--maxfail=0")
	}
	return runner{extensions: ".py", args: args, read: readPytest}
}

// junitSuite is an element of a JUnit report, which pytest and node both write.
type junitSuite struct {
	Name   string       `xml:"name,attr"`
	Suites []junitSuite `xml:"testsuite"`
	Cases  []junitCase  `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
}

type junitProblem struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
}

// each visits every case, with the names of the suites around it.
func (s junitSuite) each(prefix string, visit func(prefix string, c junitCase)) {
	for _, c := range s.Cases {
		visit(prefix, c)
	}
	for _, inner := range s.Suites {
		inner.each(prefix+inner.Name+" > ", visit)
	}
}

func readPytest(exit sandbox.Exit, _ target) report {
	r := report{text: string(exit.Output)}
	var all junitSuite
	if xml.Unmarshal(exit.Report, &all) != nil {
		return r
	}
	all.each("", func(_ string, c junitCase) {
		switch name := strings.TrimPrefix(c.Class+"::"+c.Name, "::"); {
		case c.Failure != nil:
			r.fail(name, strings.HasPrefix(c.Failure.Message, "Failed: Timeout"))
		case c.Error != nil: // in collection or in a fixture
			r.broken = append(r.broken, name)
		case c.Skipped == nil && c.Name != "":
			r.passing = append(r.passing, name)
		}
	})
	const nothingCollected = 5
	r.foundNone = exit.Code == nothingCollected
	return r
}
