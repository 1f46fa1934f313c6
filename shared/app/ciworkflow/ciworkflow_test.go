package ciworkflow_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/saturday/saturday/shared/app/ciworkflow"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/testenv"
)

const address = "https://api.example.com/job"

type files = map[string]string

func detect(of files) ciworkflow.Project {
	tree := fstest.MapFS{}
	for name, text := range of {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return ciworkflow.Detect(tree)
}

type project struct {
	files          files
	installs, lint string
}

func projects() map[string]project {
	const scripts = "\ufeff{\"scripts\": {\"lint\": \"eslint .\"}}\r\n"
	return map[string]project{
		"nothing": {nil, "bubblewrap", ""},
		"make":    {files{"Makefile": "lint:\n\ttrue\n"}, "bubblewrap", "make lint"},
		"go":      {files{"go.mod": "", "Makefile": "lint:\n"}, "go mod download", "go vet ./..."},
		"npm":     {files{"package.json": scripts, "package-lock.json": "", ".nvmrc": "22"}, "npm ci --ignore-scripts", "npm run lint"},
		"pnpm":    {files{"package.json": "{}", "pnpm-lock.yaml": ""}, "pnpm install", ""},
		"yarn1":   {files{"package.json": scripts, "yarn.lock": ""}, "yarn install --frozen-lockfile", "npm run lint"},
		"yarn4":   {files{"package.json": "{", "yarn.lock": "__metadata:\n"}, "yarn install --immutable", ""},
		"uv":      {files{"pyproject.toml": "[tool.ruff.lint]\n", "uv.lock": "", ".python-version": "3.13"}, "uv sync", "ruff check ."},
		"poetry":  {files{"pyproject.toml": "", "poetry.lock": ""}, "poetry install", ""},
		"pip":     {files{"requirements.txt": "", "tox.ini": "[flake8]\n"}, "pip install -r", "flake8 --extend-exclude .venv"},
		"tools":   {files{"pyproject.toml": "[tool.black]\n"}, "setup-python", ""},
		"rust":    {files{"Cargo.toml": ""}, "cargo fetch", "cargo clippy --offline"},
		"mixed":   {files{"go.mod": "", "package.json": scripts}, "npm install", "go vet ./..."},
	}
}

func render(t *testing.T, of files) string {
	text, err := detect(of).Workflow(address)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEachProjectGetsASafeWorkflow(t *testing.T) {
	all := func(pattern, text string) []string { return regexp.MustCompile(pattern).FindAllString(text, -1) }
	for name, p := range projects() {
		text := render(t, p.files)
		added, err := detect(p.files).Additions(nil)
		conf, parseErr := repoconfig.Parse(repoconfig.File, []byte(added))
		if strings.Join(conf.Lint, " ") != p.lint || err != nil || parseErr != nil {
			t.Errorf("%s: lint is %q, %v, %v", name, conf.Lint, err, parseErr)
		}
		if !strings.Contains(text, p.installs) || !strings.Contains(text, "persist-credentials: false") ||
			len(all(`uses: `, text)) != len(all(`uses: \S+@[0-9a-f]{40} `, text)) ||
			!slices.Equal(all(`\S+: (read|write)`, text), []string{"contents: read", "id-token: write"}) ||
			!slices.Equal(all(`\S+ \$\{\{.*`, text), []string{ciworkflow.IDVariable + ": ${{ inputs.id }}"}) {
			t.Errorf("%s:\n%s", name, text)
		}
	}
}

func TestPythonInstallsOnlyWhatIsDeclared(t *testing.T) {
	const project = "\ufeff[project]\r\nname = 'shop'\r\nrequires-python = '>=3.10,<3.12'\r\n"
	for name, c := range map[string]struct {
		files            files
		install, version string
	}{
		"only Ruff's settings": {files{"pyproject.toml": "[tool.ruff]\n", "app/a.py": "", "web/b.py": ""}, "pip install ruff", "python-version: 3.x"},
		"a project":            {files{"pyproject.toml": project + "[tool.ruff]"}, "pip install ruff; pip install uv; uv pip install --system -r pyproject.toml", "file: pyproject.toml"},
		"a pinned version":     {files{"pyproject.toml": project, ".python-version": "3.11", "requirements.txt": ""}, "pip install -r requirements.txt", "file: .python-version"},
		"Poetry with no lock":  {files{"pyproject.toml": "[tool.poetry.dependencies]\npython = '^3.9'"}, "pip install poetry; POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-root", "file: pyproject.toml"},
		"setup.py":             {files{"setup.py": "", "pyproject.toml": "["}, "pip install uv; uv pip install --system -r setup.py", "python-version: 3.x"},
	} {
		text, install := render(t, c.files), strings.Join(detect(c.files).Toolchains[0].Install, "; ")
		if install != c.install || !strings.Contains(text, c.version) || !strings.Contains(text, "dependencies\n        continue-on-error: true") {
			t.Errorf("%s installs with %q:\n%s", name, install, text)
		}
	}
}

func TestActionlint(t *testing.T) {
	program, dir := testenv.Tool(t, "actionlint"), t.TempDir()
	texts := files{"broken": strings.Replace(render(t, nil), "inputs.id", "inputs.di", 1)}
	for name, p := range projects() {
		texts[name] = render(t, p.files)
	}
	search, err := ciworkflow.Project{}.EvolveWorkflow("https://example.com/job")
	if texts["evolve"] = string(search); err != nil || !strings.Contains(string(search), ciworkflow.ProposalVariable) {
		t.Fatalf("%v\n%s", err, search)
	}
	reproduce, err := ciworkflow.Project{}.ReproduceWorkflow("https://example.com/job")
	if texts["reproduce"] = string(reproduce); err != nil || !strings.Contains(string(reproduce), ciworkflow.ReproductionVariable) {
		t.Fatalf("%v\n%s", err, reproduce)
	}
	args, _ := filepath.Glob(filepath.Join(testenv.Root(t), ciworkflow.Dir, "*.yml"))
	for name, text := range texts {
		args = append(args, filepath.Join(dir, name+".yml"))
		if err := os.WriteFile(args[len(args)-1], []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	out, _ := exec.Command(program, append([]string{"-oneline"}, args...)...).CombinedOutput()
	if strings.Count(string(out), "\n") != 1 || !strings.Contains(string(out), "broken.yml") {
		t.Errorf("only the broken copy should be faulted:\n%s", out)
	}
}

func TestChecks(t *testing.T) {
	const jobs = "\njobs:\n  test: {}\n"
	for text, want := range map[string]struct {
		checks string
		unsure int
	}{
		"on: push" + jobs:                 {"test", 0},
		"on: [push, pull_request]" + jobs: {"test", 0},
		"\ufeffon:\r\n  schedule:\r\n    - cron: 0 0 * * *\r\n  pull_request:\r\n\r\njobs:\r\n  a:\r\n    name: Vérifier\r\n": {"Vérifier", 0},
		"on: {pull_request: {branches: [main]}}" + jobs: {"test", 0},
		"on: {push: {tags: v*}}" + jobs:                 {"", 0},
		"on: workflow_dispatch" + jobs:                  {"", 0},
		"on: {pull_request: {paths: [src]}}" + jobs:     {"", 1},
		"on: {pull_request: {types: [closed]}}" + jobs:  {"", 1},
		"on: [" + jobs: {"", 1},
		"on: push" + jobs + "  b: {if: github.actor == 'x'}\n  c: {uses: ./x.yml}":                                                   {"test", 2},
		"on: push" + jobs + "  b: {if: false}\n  c: {if: always()}":                                                                  {"c|test", 1},
		"on: push\njobs:\n  t:\n    strategy:\n      matrix:\n        os: [a, b]\n        go:\n          - '1.20'\n          - 22\n": {"t (a, 1.20)|t (a, 22)|t (b, 1.20)|t (b, 22)", 0},
		"on: push\njobs: {t: {strategy: {matrix: {os: [a], include: [{os: b}]}}}}":                                                   {"", 1},
		"on: push\njobs:\n  t:\n    name: on ${{ matrix.os }}\n":                                                                     {"", 1},
	} {
		if got := detect(files{ciworkflow.Dir + "/ci.yaml": text}); strings.Join(got.Checks, "|") != want.checks || len(got.Unsure) != want.unsure {
			t.Errorf("%s\nhas the checks %q, and leaves out %q", text, got.Checks, got.Unsure)
		}
	}
}

func TestAdditionsChangeNothingThatIsSet(t *testing.T) {
	p := ciworkflow.Project{Lint: "go vet ./...", Checks: []string{`a: "b" #c`}}
	for existing, want := range map[string]string{
		"":                          `go vet ./...|a: "b" #c`,
		"\ufefflint: make lint\r\n": `make lint|a: "b" #c`,
		"checks: []":                "go vet ./...|",
		"lint: x\nchecks: [y]\n":    "x|y",
	} {
		added, err := p.Additions([]byte(existing))
		conf, parseErr := repoconfig.Parse(repoconfig.File, []byte(existing+added))
		if got := strings.Join(conf.Lint, " ") + "|" + strings.Join(conf.Checks, ","); got != want || err != nil || parseErr != nil {
			t.Errorf("%q became %s, %v, %v", existing, got, err, parseErr)
		}
	}
	if _, err := p.Additions([]byte("lnit: x")); err == nil {
		t.Error("a configuration with a mistake was added to")
	}
}

func TestAddresses(t *testing.T) {
	for text, good := range map[string]bool{
		address: true, "http://127.0.0.1:8080/job": true,
		"": false, "http://api.example.com/job": false, "https://a.example.com/${{github.token}}": false, "https://u:p@a.example.com/job": false,
	} {
		if err := ciworkflow.CheckAddress(text); (err == nil) != good {
			t.Errorf("%q: %v", text, err)
		}
	}
}
