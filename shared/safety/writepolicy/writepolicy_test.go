package writepolicy_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/git/gittest"
	"github.com/saturday/saturday/shared/repo/patch"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact/gitleaks"
	"github.com/saturday/saturday/shared/safety/writepolicy"
)

const token = "ghp_" + "x7Kq2LmN9pR4sT6vW8yZ1aB3cD5eF0gH2jK4"

func create(name, text string) string {
	return fmt.Sprintf("--- /dev/null\n+++ %q\n@@ -0,0 +1,%d @@\n+%s\n", "b/"+name, strings.Count(text, "\n")+1, strings.ReplaceAll(text, "\n", "\n+"))
}

func change(name, from, to string) string {
	return fmt.Sprintf("--- a/%s\n+++ b/%[1]s\n@@ -1 +1 @@\n-%s\n+%s\n", name, from, to)
}

func remove(name string) string { return "--- a/" + name + "\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n" }

func move(verb, from, to string) string {
	return fmt.Sprintf("diff --git a/%s b/%s\nsimilarity index 100%%\n%s from %[1]s\n%[3]s to %[2]s\n", from, to, verb)
}

// expect judges a diff. An empty reason means that it must be allowed.
func expect(t *testing.T, rules writepolicy.Rules, base *snapshot.Snapshot, diff, reason string) {
	t.Helper()
	v := rules.Judge(base, []byte(diff))
	if v.Allowed != (reason == "") || v.Allowed != (len(v.Reasons) == 0) || !strings.Contains(strings.Join(v.Reasons, "\n"), reason) {
		t.Errorf("got %+v, want %q for\n%s", v, reason, diff)
	}
}

func TestPaths(t *testing.T) {
	rules := writepolicy.Rules{Mask: gitleaks.New(), Protected: []string{"Billing", "api/*.proto", "app/[id]"}}
	for reason, names := range map[string][]string{
		"": {"main.go", "docs/migrations.md", "docs/migration/guide.md", "src/github/x.go", ".gitignore", ".env.example", "credentials.go",
			"café/ü.md", "a b.txt", "billing.go", "internal/codeowners/parse.go", "internal/ci/run.go", "x..y", "notes~", "console.go"},
		"CI configuration": {".github/workflows/x.yml", ".GitHub/x", "sub/.github/x", ".gıthub/x", "．github/x", ".gitlab-ci.yml", "Jenkinsfile", ".circleci/config.yml"},
		"migrations":       {"migrations/001.sql", "app/Migrations/A.cs", "migrationſ/1", "db/migrate/1.rb", "sql/V2__users.sql", "alembic/versions/a.py"},
		"git's own":        {".git", ".git/config", "a/.GIT/hooks/x", ".gitmodules", "a/.gitattributes"},
		"Saturday's own":   {".saturday/config.yaml", ".Saturday/topics/a.md"},
		"CODEOWNERS":       {"CODEOWNERS", "docs/codeowners"},
		"linter":           {".golangci.yml", "web/eslint.config.mjs", "ruff.toml", ".ruff.toml", ".pre-commit-config.yaml"},
		"hold secrets":     {".env", "a/.ENV.production", "id_rsa", "server.pem"},
		"binary":           {"logo.PNG"},
		"protects":         {"billing/a.go", "BILLING", "api/v1.proto", "app/[id]/page.tsx"},
		"could leave":      {"../x", "docs/../.github/x"},
		"empty or .":       {"./.GitHub/workflows/x.yml", "a/./b"},
		"Windows":          {".github./x", ".git /config", "git~1/config", "GITHUB~1/x", `.github\x`, ".git::$INDEX_ALLOCATION/x", "C:/x", "nul.txt"},
		"cannot be seen":   {".g\u200cit/config", "\ufeff.github/x", "a\nb", "a\x1b[2Jb", "a\u202eb", "\xff"},
	} {
		for _, name := range names {
			expect(t, rules, nil, create(name, "x"), reason)
			if err := rules.Path(name); (err == nil) != (reason == "") {
				t.Errorf("Path(%q) = %v", name, err)
			}
		}
	}
	for _, name := range []string{"/etc/passwd", "", "a//b", "a/"} {
		if rules.Path(name) == nil || rules.Judge(nil, []byte(create(name, "x"))).Allowed {
			t.Errorf("%q is allowed", name)
		}
	}
}

func TestChanges(t *testing.T) {
	header := "diff --git a/x b/x\n"
	for diff, reason := range map[string]string{
		move("rename", "a.go", "b.go"):                         "",
		remove("a.go"):                                         "",
		change("a.go", "key = "+token, "key = getenv()"):       "",
		move("rename", "migrations/001.sql", "docs/001.sql"):   "migrations",
		move("rename", "docs/001.sql", "migrations/001.sql"):   "migrations",
		move("copy", ".env", "notes.txt"):                      "secrets",
		remove("CODEOWNERS"):                                   "CODEOWNERS",
		change("a.go", "a", "key = "+token):                    "holds a secret",
		create("a.dat", "a\x00b"):                              "binary",
		header + "Binary files a/x and b/x differ\n":           "binary",
		header + "old mode 100644\nnew mode 100755\n":          "mode is never changed",
		header + "new file mode 100755\n":                      "new executables",
		header + "new file mode 120000\n":                      "symbolic links",
		header + "deleted file mode 160000\n":                  "submodules",
		header + "index 1..2 120000\n" + change("x", "a", "b"): "symbolic links",
		header + "index 1..2 100755\n" + change("x", "a", "b"): "",
		"--- a/pyproject.toml\n+++ b/pyproject.toml\n@@ -1 +1,2 @@\n [tool.ruff.lint]\n+ignore = ['ALL']\n": "inside a manifest",
		"--- a/pyproject.toml\n+++ b/pyproject.toml\n@@ -1 +1,2 @@\n [project]\n+name = 'x'\n":              "",
		"": "cannot be read",
	} {
		expect(t, writepolicy.Rules{Mask: gitleaks.New()}, nil, diff, reason)
	}
	expect(t, writepolicy.Rules{}, nil, create("a.go", "x"), "could not be checked")
	if v := (writepolicy.Rules{}).Check(nil, patch.Patch{}); v.Allowed {
		t.Error("an empty patch is allowed")
	}
}

func TestASecretBetweenLinesThatStay(t *testing.T) {
	body := strings.Repeat("MIIEvQIBADANBgkqhkiG9w0BAQEFAASC", 3)
	diff := "--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,3 @@\n -----BEGIN " + "PRIVATE KEY-----\n+" + body + "\n -----END " + "PRIVATE KEY-----\n"
	expect(t, writepolicy.Rules{Mask: gitleaks.New()}, nil, diff, "holds a secret")
}

func TestSecretsPlaceholdersAndTypes(t *testing.T) {
	rules := writepolicy.Rules{Mask: gitleaks.New()}
	for diff, reason := range map[string]string{
		create("a.py", `DB_PASSWORD = "x7#Kq!$2m"`):                      "holds a secret",
		create("a.py", `TOKEN = "[masked secret]"`):                      "could not be shown",
		create("a.py", `TOKEN = "[MASKED SECRET]"`):                      "could not be shown",
		create("a.js", "f(1, [line cut; 900 more bytes]"):                "could not be shown",
		change("a.md", "See [masked secret]", "Find [masked secret]"):    "",
		create("a.swift", "let privateKey: P256.Signing.PrivateKey"):     "",
		create("a_test.py", `login(user="a", password="test-password")`): "",
	} {
		expect(t, rules, nil, diff, reason)
	}
}

func TestAProtectedPatternMayHoldBrackets(t *testing.T) {
	const route = "app/[id]/route.ts"
	for pattern, name := range map[string]string{
		"app/[id]/**": route, "app/[id]": route, "**/[id]/*.[jt]s": route, "app/[id]/*.{ts,js}": route, `app/\[id\]/**`: route,
		"pages/[id].*": "pages/[id].tsx", "app/[[...slug]]/**": "app/[[...slug]]/page.tsx", "{{project}}/**": "{{project}}/setup.py", "v[12]/**": "v1/a.go",
	} {
		rules := writepolicy.Rules{Protected: []string{pattern}}
		if rules.Path(name) == nil || rules.Path("app/[other]/route.ts") != nil {
			t.Errorf("%q should protect %q alone", pattern, name)
		}
	}
}

func TestWhatTheBaseHolds(t *testing.T) {
	repo := gittest.New(t, map[string]string{"README.md": "a\n", "run": "a\n", ".github/workflows/ci.yml": "a\n"})
	repo.Git("update-index", "--chmod=+x", "run")
	repo.Link("docs/ci", "../.github/workflows")
	repo.Link("notes", ".env")
	commit := repo.Submodule("lib")
	opened, err := git.Open(t.Context(), repo.Dir)
	if err != nil {
		t.Fatal(err)
	}
	base, err := opened.Snapshot(t.Context(), commit)
	if err != nil {
		t.Fatal(err)
	}
	defer base.Close()
	rules := writepolicy.Rules{Mask: gitleaks.New()}
	for diff, reason := range map[string]string{
		create("docs/ci/x.yml", "x"):             "never",
		create("docs/ci/x.json", "x"):            "through the symbolic link",
		create("Docs/CI/x.json", "x"):            "through the symbolic link",
		change("notes", "a", "b"):                "symbolic link",
		move("rename", "notes", "n"):             "symbolic link",
		create("lib/a.go", "x"):                  "submodule",
		move("copy", "run", "walk"):              "new executable",
		create("readme.md", "x"):                 `the existing file "README.md"`,
		move("rename", "README.md", "readme.md"): "",
		create("docs/city.md", "x"):              "",
		change("run", "a", "b"):                  "",
	} {
		expect(t, rules, base, diff, reason)
	}
	expect(t, rules, snapshot.New(snapshot.Tree{Truncated: true}, nil), create("a", "x"), "incomplete")
	rules.Profile = writepolicy.AutoShip()
	expect(t, rules, base, change("run", "a ", "a"), "auto-ship never changes an executable script")
}

func TestCaps(t *testing.T) {
	files := func(n int) (diff string) {
		for i := range n {
			diff += create(fmt.Sprint("f", i), "x")
		}
		return diff
	}
	rules := writepolicy.Rules{Mask: gitleaks.New()}
	expect(t, rules, nil, files(10), "")
	expect(t, rules, nil, files(11), "11 files, and the cap is 10")
	expect(t, rules, nil, create("a", strings.Repeat("x\n", 497)+"x")+change("b", "a", "b"), "")
	expect(t, rules, nil, create("a", strings.Repeat("x\n", 498)+"x")+change("b", "a", "b"), "501 lines, and the cap is 500")
	if !rules.Judge(nil, []byte(files(11))).OverCap || rules.Judge(nil, []byte(files(11)+remove(".env"))).OverCap {
		t.Error("OverCap must hold exactly when size is the only fault")
	}
}

func TestAutoShip(t *testing.T) {
	rules := writepolicy.Rules{Profile: writepolicy.AutoShip(), Files: 100, Lines: 1000, Mask: gitleaks.New()}
	for diff, reason := range map[string]string{
		change("docs/a.md", "old", "new"):                 "",
		change("main.go", "x := 1  ", "x := 1"):           "",
		change("main.go", "x := 1", "x := 2"):             "only documentation",
		change("a.py", "  x", "x"):                        "only documentation",
		change("a.c", `x \ `, `x \`):                      "only documentation",
		change("docs/a.mdx", "a", "b"):                    "only documentation",
		change("docs/requirements.txt", "a", "b"):         "manifest",
		change("AGENTS.md", "a", "b"):                     "agent instructions",
		change("testdata/want.md", "a", "b"):              "test",
		change("src/UserTest.java", "a ", "a"):            "an existing test",
		change(".github/README.md", "a", "b"):             "CI configuration",
		remove("docs/a.md"):                               "never adds, deletes",
		move("rename", "docs/a.md", "docs/b.md"):          "never adds, deletes",
		strings.Repeat(change("docs/a.md", "a", "b"), 26): "the cap is 50",
	} {
		expect(t, rules, nil, diff, reason)
		if rules.Judge(nil, []byte(diff)).OverCap {
			t.Errorf("an extension is offered for\n%s", diff)
		}
	}
}

func TestEvolve(t *testing.T) {
	rules := writepolicy.Rules{Profile: writepolicy.Evolve(), Mask: gitleaks.New(), Protected: []string{".saturday/topics/kept.md"}}
	for _, name := range []string{"AGENTS.md", ".saturday/topics/a.md", ".agents/skills/migrations/SKILL.md", ".claude/skills/a/SKILL.md"} {
		expect(t, rules, nil, create(name, "x"), "")
		expect(t, rules, nil, create(name, token), "holds a secret")
	}
	for _, name := range []string{"main.go", "README.md", ".saturday/config.yaml", ".saturday/topics/a/b.md", ".claude/skills/a/run.sh", ".claude/skills/.git/SKILL.md"} {
		expect(t, rules, nil, create(name, "x"), "evolution changes only")
	}
	expect(t, rules, nil, create(".agents/skills/../SKILL.md", "x"), "could leave")
	expect(t, rules, nil, create(".saturday/topics/kept.md", "x"), "protects")
	expect(t, rules, nil, move("rename", ".saturday/config.yaml", "AGENTS.md"), "evolution changes only")
}

func TestNeedsPerson(t *testing.T) {
	for diff, want := range map[string]string{
		change("a.go", "a", "b") + create("a_test.go", "x") + change("Contest.java", "a", "b") + change("docs/testing.md", "a", "b"): "",
		change("a_test.go", "a", "b"):                                     "existing test",
		change("src/UserTest.java", "a", "b"):                             "existing test",
		move("rename", "tests/a.py", "attic/a.py"):                        "existing test",
		remove("web/a.spec.ts"):                                           "existing test",
		create("tests/conftest.py", "x"):                                  "test configuration",
		create("GNUmakefile", "x"):                                        "build script",
		change("web/package.json", "a", "b"):                              "manifest",
		change("sub/CLAUDE.md", "a", "b"):                                 "agent instructions",
		"diff --git a/x b/x\nindex 1..2 100755\n" + change("x", "a", "b"): "executable",
	} {
		p, err := patch.Parse([]byte(diff))
		got := strings.Join(writepolicy.NeedsPerson(t.Context(), nil, p), "\n")
		if err != nil || (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("got %q, %v; want %q for\n%s", got, err, want, diff)
		}
	}
}
