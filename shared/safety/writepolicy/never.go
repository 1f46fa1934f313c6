package writepolicy

import (
	"path"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/repo/patch"
	"github.com/saturday/saturday/shared/safety/redact"
)

// rule is a space-separated list of patterns, with the message for a path that matches one. A pattern is in lower case,
// applies at any depth, and covers everything below a folder of that name.
type rule struct{ why, patterns string }

func never() []rule {
	return []rule{
		{"git's own files are never changed", `.git .gitmodules .gitattributes .lfsconfig`},
		{"git hooks are never changed", `.githooks .husky lefthook.* .lefthook*`},
		{"Saturday's own configuration is never changed", `.saturday`},
		// A patch does not show that a file is binary if it only moves it, or if Git LFS holds it.
		{"binary files are never changed", `*.{png,jpg,jpeg,gif,webp,ico,pdf,zip,gz,tgz,jar,class,pyc,wasm,exe,dll,so,dylib,ttf,woff,woff2,mp3,mp4}`},
		{"CI configuration and all under .github are never changed", `
			.github .gitlab .gitlab-ci* *.gitlab-ci.{yml,yaml} .gitea .forgejo .ci ci/**/*.{yml,yaml,sh} .circleci .buildkite
			buildkite.{yml,yaml} .travis.{yml,yaml} jenkinsfile* *.jenkinsfile .jenkins azure-pipelines*.{yml,yaml} .azure-pipelines*
			.azuredevops bitbucket-pipelines.{yml,yaml} .drone.* .woodpecker* appveyor.{yml,yaml} .appveyor.* .cirrus.* .semaphore
			.teamcity .tekton .builds .build.yml cloudbuild*.{yml,yaml,json} buildspec*.{yml,yaml} codemagic.yaml bitrise.yml
			codefresh.yml .harness .zuul* zuul.d .mergify* codecov.{yml,yaml} .codecov.*
			{,.}vsts-ci*.{yml,yaml} .pipelines screwdriver.yaml .prow* bamboo-specs .depot .buddy buddy.yml wercker.yml`},
		{"database migrations are never changed", `
			migrations db_migrations db-migrations db/migrate db/post_migrate db/migration db/changelog migration/src
			{migrate,migration,drizzle}/**/*.sql alembic flyway liquibase v[0-9]*__*.sql *.{up,down}.sql`},
		{"linter configuration is never changed", `
			.golangci.* staticcheck.conf {,.}revive.toml .eslintrc* .eslintignore eslint.config.* {,.}biome.{json,jsonc} .oxlintrc*
			tslint.json .jshintrc .jshintignore .prettierrc* .prettierignore prettier.config.* .stylelintrc* .stylelintignore
			stylelint.config.* .lintstagedrc* lint-staged.config.* .commitlintrc* commitlint.config.* {,.}ruff.toml .flake8
			{,.}pylintrc{,.toml} {,.}mypy.ini pyrightconfig.json .isort.cfg .bandit .pre-commit-config.* .rubocop* .standard.yml
			{,.}clippy.toml {,.}rustfmt.toml .clang-tidy .clang-format .swiftlint.* .swiftformat detekt*.{yml,yaml} checkstyle*.xml
			phpstan*.{neon,dist} {,.}phpcs.xml* psalm.xml* .php-cs-fixer* analysis_options.yaml .credo.exs .scalafmt.conf .luacheckrc
			.shellcheckrc .hadolint.* .yamllint* .markdownlint* .tflint.hcl .sqlfluff* .vale.ini .editorconfig .semgrep* .gitleaks*
			.gitlint .htmlhintrc .ansible-lint* .style.yapf .pydocstyle* .codespellrc .remarkrc* .textlintrc* .spectral.* .solhint* .hlint.yaml
			.scalafix.conf .lintr .perlcriticrc cpplint.cfg .cfnlintrc* .mega-linter.* .trunk {,.}stylua.toml {,.}dprint.json{,c} .globalconfig`},
	}
}

// neverFault returns why a path may never be written, if a rule forbids it.
func neverFault(name string) string {
	switch folded := fold(name); {
	case redact.IsFile(folded):
		return "files that hold secrets are never changed"
	case path.Base(folded) == "codeowners":
		return "CODEOWNERS is never changed"
	}
	return firstMet(never(), name)
}

func firstMet(rules []rule, name string) string {
	folded := fold(name)
	for _, r := range rules {
		if slices.ContainsFunc(strings.Fields(r.patterns), func(pattern string) bool { return matches(folded, "**/"+pattern) }) {
			return r.why
		}
	}
	return ""
}

// linterSectionFault finds linter configuration inside a manifest, as far as the patch shows the section's heading.
// A change further from the heading still waits for a person, as every change to a manifest does.
func linterSectionFault(f patch.File) string {
	const why = "linter configuration is never changed, even inside a manifest"
	if path.Base(fold(f.Path())) == "package.json" && slices.ContainsFunc(f.Hunks, changesLinterKey) {
		return why
	}
	if !slices.Contains([]string{"pyproject.toml", "setup.cfg", "tox.ini", "cargo.toml"}, path.Base(fold(f.Path()))) {
		return ""
	}
	linters := strings.Fields("ruff flake8 pylint mypy pyright black isort bandit pycodestyle lints")
	for _, hunk := range f.Hunks {
		inside := false
		for _, line := range hunk {
			text := strings.TrimSpace(line.Text)
			if heading, ok := strings.CutPrefix(text, "["); ok {
				heading = strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(heading, "["), "tool."), "workspace.")
				inside = slices.ContainsFunc(linters, func(name string) bool { return strings.HasPrefix(heading, name) })
			}
			if inside && line.Op != patch.Keep && text != "" {
				return why
			}
		}
	}
	return ""
}

// changesLinterKey reads a hunk of package.json. A dependency on a linter has the same key, but text for its value.
func changesLinterKey(hunk patch.Hunk) bool {
	linters := strings.Fields(`"eslintConfig" "eslintIgnore" "prettier" "stylelint" "standard" "xo" "lint-staged" "commitlint"`)
	depth := 0
	for _, line := range hunk {
		key, value, _ := strings.Cut(line.Text, ":")
		if depth <= 0 && (!slices.Contains(linters, strings.TrimSpace(key)) || strings.HasPrefix(strings.TrimSpace(value), `"`)) {
			continue
		}
		if line.Op != patch.Keep {
			return true
		}
		depth += strings.Count(line.Text, "{") + strings.Count(line.Text, "[") - strings.Count(line.Text, "}") - strings.Count(line.Text, "]")
	}
	return false
}
