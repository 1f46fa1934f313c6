package testrun

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/repo/sandbox"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/testenv"
)

func TestDetect(t *testing.T) {
	const pytest, venv, config = " python -m pytest {file}", "[python3 -m venv .venv ", ".saturday/config.yaml"
	for want, repo := range map[string]map[string]string{
		"[go mod download] go test ./...": {"go.mod": "", "a_test.go": "", "b_test.go": "", "tools/test_a.py": ""},
		"[] go test ./...":                {"go.mod": "", "vendor/modules.txt": ""},
		"[cargo fetch] cargo test":        {"Cargo.toml": ""},
		venv + "pip install pytest -e .[test] -r requirements.txt]" + pytest: {
			"pyproject.toml": "\uFEFF[project]\r\nname = 'a'\r\n[project.optional-dependencies]\r\ndocs = []\r\ntest = []", "requirements.txt": "", "test_a.py": "",
		},
		"[uv sync --frozen --group tests]" + pytest:   {"uv.lock": `name = "pytest"`, "pyproject.toml": "[dependency-groups]\ntests = []", "tests/a.py": ""},
		"[poetry install]" + pytest:                   {"poetry.lock": "pytest", "test_a.py": ""},
		venv + "pip install .] pytest -x":             {config: "setup: pip install .\ntest: pytest -x"},
		"[] python3 {file}":                           {config: "test: python3 {file}", "test_a.py": ""},
		"[npm ci] env TZ=UTC jest --config j.js":      {"package-lock.json": "", "package.json": `{"scripts": {"test": "tsc && cross-env TZ=UTC jest --config j.js --coverage"}}`},
		"[yarn install --immutable] jest {file}":      {"yarn.lock": "__metadata:", "package.json": `{"devDependencies": {"jest": "1"}}`},
		"[npm install] mocha {file}":                  {config: "test: mocha {file}", "package.json": `{"devDependencies": {"mocha": "1"}}`},
		"[pnpm install --frozen-lockfile] vitest run": {"pnpm-lock.yaml": "", "package.json": `{"scripts": {"test": "pnpm lint && vitest run"}}`},
	} {
		if c, err := Detect(t.Context(), snapshot.FromFiles(repo)); err != nil || fmt.Sprint(c.Setup, c.Test) != want {
			t.Errorf("want %s, got %v (%v)", want, c, err)
		}
	}
}

func TestOneFileIsChosenInEachRunnersWay(t *testing.T) {
	code := snapshot.FromFiles(map[string]string{"tools/go.mod": "", "tests/a.py": "", "crate/Cargo.toml": ""})
	for _, c := range []struct{ command, file, source, want string }{
		{"go test -race {file}", "a_test.go", "func TestA(\nfunc TestB(", "-race ./. -run ^(TestA|TestB)$"},
		{"go test ./...", "tools/x/a_test.go", "func TestA(", "test -C tools -json -count=1 -vet=off ./x/ -run"},
		{"uv run pytest -q tests", "tests/b.py", "", "pytest -q tests/b.py --junitxml"},
		{"pytest --rootdir tests", "-p.py", "", "pytest --rootdir tests ./-p.py"},
		{"npx jest", "a.test.js", "", "jest --runTestsByPath a.test.js"},
		{"cargo test", "crate/tests/a.rs", "", "test --test=a"},
		{"cargo test", "src/a.rs", "#[test]\n#[should_panic]\nfn one() {}\nfn helper() {}", "--no-fail-fast -- one"},
	} {
		command := Command(strings.Fields(c.command))
		if got := runnerFor(command).args(command, target{code, c.file, c.source}); !strings.Contains(got.String(), c.want) {
			t.Errorf("%s on %s: %s", c.command, c.file, got)
		}
	}
}

// CI installs neither Cargo, Jest nor Vitest, so these are short samples in their formats.
func TestReports(t *testing.T) {
	jest := func(file string) sandbox.Exit {
		return sandbox.Exit{Code: 1, CodeDir: "/c", Report: []byte(`{"testResults": [{"name": "/c/a.js", "status": "failed", ` + file + `}]}`)}
	}
	const cargo = "     Running tests/a.rs (target/debug/deps/a-0f3c)\ntest one ... ok\ntest m::two - should panic ... FAILED\ntest three ... ignored\n"
	for _, c := range []struct {
		read func(sandbox.Exit, target) report
		exit sandbox.Exit
		want string
	}{
		{readJest, jest(`"assertionResults": [{"fullName": "x", "status": "failed"}, {"fullName": "y", "status": "pending"}]`), "failed [] [a.js > x]"},
		{readJest, jest(`"assertionResults": [{"fullName": "x", "status": "failed", "failureMessages": ["Exceeded timeout of 5000 ms"]}]`), "timed out [] [a.js > x]"},
		{readJest, jest(`"assertionResults": [{"fullName": "x", "status": "passed"}, {"fullName": "x", "status": "skipped"}, {"fullName": "x", "status": "failed"}]`), "failed [a.js > x] [a.js > x (#3)]"},
		{readJest, jest(`"message": "Cannot find module"`), "did not build [] []"},
		{readJest, jest(`"message": "Your test suite must contain at least one test."`), "no test ran [] []"},
		{readJest, sandbox.Exit{Code: 1}, "did not build [] []"},
		{readCargo, sandbox.Exit{Code: 101, Output: []byte(cargo + "thread 'four' (7) has overflowed its stack")}, "failed [a::one] [a::m::two a::four]"},
		{readCargo, sandbox.Exit{Code: 101, Output: []byte(cargo)}, "failed [a::one] [a::m::two]"},
		{readCargo, sandbox.Exit{Code: 101, Output: []byte("error: could not compile `a` (lib test)")}, "did not build [] []"},
	} {
		r := c.read(c.exit, target{})
		if got := fmt.Sprintf("%s %v %v", r.status(c.exit), r.passing, r.failing); got != c.want {
			t.Errorf("want %s, got %s", c.want, got)
		}
	}
}

func TestNewlyRed(t *testing.T) {
	baseline := Result{Status: NotBuilt, Passing: []string{"a", "b"}, Failing: []string{"old"}, Broken: []string{"stale"}}
	for want, after := range map[string]Result{
		"":                                baseline,
		"b,pkg":                           {Status: NotBuilt, Passing: []string{"a"}, Failing: []string{"b", "hidden", "old"}, Broken: []string{"pkg", "stale::fixture"}},
		"the whole suite (did not build)": {Status: NotBuilt},
		"the whole suite (timed out)":     {Status: TimedOut, Passing: []string{"a", "b"}},
	} {
		if got := strings.Join(after.NewlyRed(baseline), ","); got != want {
			t.Errorf("want %q, got %q", want, got)
		}
	}
	revealed := Result{Status: Failed, Passing: []string{"a", "b"}, Failing: []string{"hidden", "old"}}
	if got := strings.Join(revealed.Unjudged(baseline), ","); got != "hidden" {
		t.Errorf("unjudged: %q", got)
	}
	if got := strings.Join(revealed.NewlyRed(Result{Status: Passed, Passing: []string{"a", "b"}}), ","); got != "hidden,old" {
		t.Errorf("failing tests added to a green suite: %q", got)
	}
	skipped := Result{Status: Passed, Passing: []string{"a", "old"}}
	if gone := strings.Join(skipped.Gone(baseline), ","); gone != "b" || len(skipped.NewlyRed(baseline)) > 0 {
		t.Errorf("gone: %q; red: %q", gone, skipped.NewlyRed(baseline))
	}
}

func TestSetUpGetsTheOwnersIndexesWithoutLogins(t *testing.T) {
	home := t.TempDir()
	for name, text := range map[string]string{
		".cargo/config.toml":   "[registries.a]\nindex = 'sparse+https://me:secret@crates.example/'\ntoken = 'secret'",
		".npmrc":               "registry=https://npm.example/\r\n//npm.example/:_authToken=secret\n@a:registry=https://a.example/\n_auth=secret",
		".config/pip/pip.conf": "[global]\nindex-url = https://me:sec@ret@pip.example/simple", "ca.pem": "",
	} {
		testenv.Want(t, os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700), nil)
		testenv.Want(t, os.WriteFile(filepath.Join(home, name), []byte(text), 0o600), nil)
	}
	ca := filepath.Join(home, "ca.pem")
	env := map[string]string{"HOME": home, "HTTPS_PROXY": "me:secret@proxy.example:3128", "GOPROXY": "https://secret@go.example,direct", "NPM_TOKEN": "secret", "SSL_CERT_FILE": ca}
	n := readNetwork(func(name string) string { return env[name] })
	for _, want := range []string{
		"npm_config_registry=https://npm.example/", "npm_config_@a:registry=https://a.example/", "PIP_INDEX_URL=https://pip.example/simple",
		"HTTPS_PROXY=proxy.example:3128", "GOPROXY=https://go.example,direct",
	} {
		if !slices.Contains(n.env, want) {
			t.Errorf("%s is missing", want)
		}
	}
	if got := cargoMirrors(func(name string) string { return env[name] }); !strings.Contains(got, "sparse+https://crates.example/") || strings.Contains(got, "secret") {
		t.Errorf("Cargo gets:\n%s", got)
	}
	if strings.Contains(fmt.Sprint(n.env), "secret") || !slices.Contains(n.files, ca) {
		t.Errorf("%+v", n)
	}
}
