package writepolicy

import (
	"context"
	"slices"

	"github.com/saturday/saturday/shared/repo/patch"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// steering lists the files that decide what CI runs or what agents do. Even a new one counts.
func steering() []rule {
	return []rule{
		{"agent instructions", `
			agents.md agents.*.md agent.md claude.md claude.*.md gemini.md skill.md copilot-instructions.md *.prompt.md
			*.instructions.md prompts .agents .claude .codex .cursor .cursorrules .windsurf .windsurfrules .clinerules .roo .kiro
			.gemini .continue .aider* .mcp.json`},
		{"a manifest or lock file", `
			go.{mod,sum,work} go.work.sum package.json {package-lock,npm-shrinkwrap}.json pnpm-*.yaml .pnpmfile.* .yarnrc* .yarn *.lock
			*.lockb deno.{json,jsonc} pyproject.toml setup.{py,cfg} *requirements*.{txt,in} requirements/*.{txt,in} constraints*.txt
			pipfile environment.{yml,yaml} cargo.toml .cargo gemfile *.gemspec composer.json pom.xml *.{csproj,fsproj,vbproj,sln,props,targets}
			nuget.config mix.exs pubspec.yaml package.swift podfile *.cabal *.nix vendor node_modules
			.tool-versions .nvmrc .{node,python,ruby}-version {,.}mise.toml rust-toolchain*`},
		{"a build script", `
			{,gnu}makefile makefile.* *.mk *.mak {,.}justfile taskfile*.{yml,yaml} rakefile *.rake magefile.go magefiles cmakelists.txt
			*.cmake meson.build configure configure.ac *.gradle *.gradle.kts gradle.properties gradle gradlew* mvnw* .mvn build.{rs,sbt,xml,zig}
			*.bazel *.bzl .bazelrc dockerfile* *.dockerfile containerfile {docker-,}compose*.{yml,yaml} earthfile .devcontainer .goreleaser.*
			*.{sh,bash,ps1,bat,cmd} scripts/**/*.{py,js,mjs,cjs,ts,rb,go} {gulp,grunt}file.* *.config.{js,mjs,cjs,ts,mts,cts} .babelrc* tsconfig*.json`},
		{"test configuration", `
			conftest.py sitecustomize.py *.pth {,.}pytest.{ini,toml} tox.ini noxfile.py .coveragerc jest.config.* jest.setup.* .mocharc* .nycrc*
			karma.conf.* .rspec phpunit.xml* __mocks__`},
	}
}

func tests() []rule {
	return []rule{{existingTest, `
		test tests testdata __tests__ __snapshots__ spec e2e cypress fixtures *.tests *_test.* *_tests.* test_*.* tests.{py,rs} *.test.*
		*.spec.* *_spec.* *.cy.* *.snap *.golden *.feature`}}
}

// IsTest reports whether a path is, by its name, a test or a test's data.
func IsTest(name string) bool {
	// Letter case is what tells UserTest.java from Contest.java.
	return firstMet(tests(), name) != "" || matches(name, "**/*{Test,Tests,Spec,IT}.{java,kt,scala,groovy,cs,php,swift}")
}

// SteersTests reports whether a path decides how tests are installed, built or run: test configuration such as
// conftest.py, a manifest or a build script.
func SteersTests(name string) bool { return firstMet(steering()[1:], name) != "" }

// NeedsPerson lists the changes with which an agent could turn CI green without fixing anything.
// They may be written, but only a person merges them. Base may be nil, and then adding a test to a file counts too.
func NeedsPerson(ctx context.Context, base *snapshot.Snapshot, p patch.Patch) []string {
	var reasons []string
	for _, f := range p.Files {
		for _, name := range f.Names() {
			if what := needsPerson(base, f, name); what != "" && (what != existingTest || !addsTests(ctx, base, p, name)) {
				reasons = append(reasons, reason(name, "it changes "+what))
			}
		}
	}
	slices.Sort(reasons)
	return slices.Compact(reasons)
}

const existingTest = "an existing test"

// addsTests reports whether all that a patch does to a file is to add tests. What cannot be read does not count.
func addsTests(ctx context.Context, base *snapshot.Snapshot, p patch.Patch, name string) bool {
	if base == nil {
		return false
	}
	if entry, _ := base.Stat(name); entry.Mode == snapshot.Executable {
		return false
	}
	changes, err := p.Apply(ctx, base)
	if err != nil {
		return false
	}
	before, errBefore := base.Text(ctx, name)
	after, errAfter := base.With(changes...).Text(ctx, name)
	return errBefore == nil && errAfter == nil && onlyAddsTests(name, before, after)
}

func needsPerson(base *snapshot.Snapshot, f patch.File, name string) string {
	existed, executable := name == f.From, f.OldMode == patch.Executable
	if base != nil {
		e, ok := base.Stat(name)
		existed, executable = existed || ok, executable || e.Mode == snapshot.Executable
	}
	switch what := firstMet(steering(), name); {
	case what != "":
		return what
	case existed && IsTest(name):
		return existingTest
	case executable:
		return "an executable script"
	}
	return ""
}
