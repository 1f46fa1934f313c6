package ciworkflow

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Toolchain is a language that a repository uses. Its commands are fixed strings, chosen by which files
// exist, and never contain text from those files.
type Toolchain struct {
	Language    string   `json:"language"`
	VersionFile string   `json:"version_file,omitempty"`
	Install     []string `json:"install"`

	lint string
}

// findToolchains prefers a linter that the workflow installs to a make target, which may need any tool.
func (p *Project) findToolchains(root folder) {
	for _, detect := range []func(folder) *Toolchain{golang, node, python, rust} {
		if found := detect(root); found != nil {
			p.Toolchains, p.Lint = append(p.Toolchains, *found), cmp.Or(p.Lint, found.lint)
		}
	}
	if p.Lint == "" && strings.Contains("\n"+root.text("Makefile"), "\nlint:") {
		p.Lint = "make lint"
	}
}

func golang(root folder) *Toolchain {
	if !root.has("go.mod") {
		return nil
	}
	return &Toolchain{Language: "Go", Install: []string{"go mod download"}, lint: "go vet ./..."}
}

// node disables install scripts, because any process in the job could obtain the job's credentials.
func node(root folder) *Toolchain {
	if !root.has("package.json") {
		return nil
	}
	t := &Toolchain{Language: "Node", VersionFile: root.first(".nvmrc", ".node-version")}
	const corepack = "npm install --global --force corepack && corepack enable"
	switch {
	case root.has("pnpm-lock.yaml"):
		t.Install = []string{corepack, "pnpm install --frozen-lockfile --ignore-scripts"}
	case strings.Contains(root.text("yarn.lock"), "__metadata:"):
		t.Install = []string{corepack, "YARN_NODE_LINKER=node-modules yarn install --immutable --mode=skip-build"}
	case root.has("yarn.lock"):
		t.Install = []string{corepack, "yarn install --frozen-lockfile --ignore-scripts"}
	case root.has("package-lock.json", "npm-shrinkwrap.json"):
		t.Install = []string{"npm ci --ignore-scripts"}
	default:
		t.Install = []string{"npm install --ignore-scripts"}
	}
	var manifest struct{ Scripts struct{ Lint string } }
	if json.Unmarshal([]byte(root.text("package.json")), &manifest) == nil && manifest.Scripts.Lint != "" {
		t.lint = "npm run lint" // npm runs any manager's scripts, and needs no network to start
	}
	return t
}

// pyproject is what pyproject.toml declares. Many such files only configure tools, and have neither table.
type pyproject struct {
	Project *struct {
		RequiresPython string `toml:"requires-python"`
	}
	Tool struct {
		Poetry *struct{ Dependencies struct{ Python string } }
	}
}

// namesVersion reports whether setup-python will find a version. It reads Poetry's only if there is no project table.
func (p pyproject) namesVersion() bool {
	if p.Project != nil {
		return p.Project.RequiresPython != ""
	}
	return p.Tool.Poetry != nil && p.Tool.Poetry.Dependencies.Python != ""
}

// python installs the declared dependencies and never the project itself, which in an application is seldom a package.
// The linter comes first, so that it is there even if a dependency fails to install.
func python(root folder) *Toolchain {
	if !root.has("pyproject.toml", "setup.py", "requirements.txt") {
		return nil
	}
	t := &Toolchain{Language: "Python", VersionFile: root.first(".python-version"), Install: []string{}}
	var declared pyproject
	if toml.Unmarshal([]byte(root.text("pyproject.toml")), &declared) == nil && t.VersionFile == "" && declared.namesVersion() {
		t.VersionFile = "pyproject.toml"
	}
	switch {
	case root.has("ruff.toml", ".ruff.toml") || strings.Contains(root.text("pyproject.toml"), "[tool.ruff"):
		t.Install, t.lint = []string{"pip install ruff"}, "ruff check ."
	case root.has(".flake8") || strings.Contains(root.text("setup.cfg")+root.text("tox.ini"), "[flake8]"):
		t.Install, t.lint = []string{"pip install flake8"}, "flake8 --extend-exclude .venv"
	}
	t.Install = append(t.Install, pythonDependencies(root, declared)...)
	return t
}

func pythonDependencies(root folder, declared pyproject) []string {
	const uv = "pip install uv"
	poetry := []string{"pip install poetry", "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-root"}
	switch {
	case root.has("uv.lock"):
		return []string{uv, "uv sync --frozen --no-install-project"}
	case root.has("poetry.lock"):
		return poetry
	case root.has("requirements.txt"):
		return []string{"pip install -r requirements.txt"}
	case declared.Tool.Poetry != nil:
		return poetry
	case declared.Project != nil:
		return []string{uv, "uv pip install --system -r pyproject.toml"}
	case root.has("setup.py"):
		return []string{uv, "uv pip install --system -r setup.py"}
	case strings.Contains(root.text("setup.cfg"), "install_requires"):
		return []string{uv, "uv pip install --system -r setup.cfg"}
	}
	return nil
}

func rust(root folder) *Toolchain {
	if !root.has("Cargo.toml") {
		return nil
	}
	return &Toolchain{Language: "Rust", Install: []string{"rustup component add clippy", "cargo fetch"}, lint: "cargo clippy --offline"}
}
