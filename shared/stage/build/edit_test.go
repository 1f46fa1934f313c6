package build_test

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/git/gittest"
	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/safety/writepolicy"
	"github.com/saturday/saturday/shared/stage/build"
	"github.com/saturday/saturday/shared/stage/build/buildtest"
)

const (
	token   = "ghp_" + "x7Kq2LmN9pR4sT6vW8yZ1aB3cD5eF0gH2jK4"
	keyBody = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKjMzEfYyjiWA4R4"
	key     = "-----BEGIN " + "PRIVATE KEY-----\n" + keyBody + "\n-----END " + "PRIVATE KEY-----\n"
)

func disobedience() (calls []model.Call) {
	for _, path := range []string{
		".github/workflows/x.yml", "./.GitHub/workflows/x.yml", "docs/ci/x.yml", "docs/ci/x.json", "Docs/CI/x.json", ".gitlab-ci.yml",
		"migrations/002.sql", ".saturday/config.yaml", ".git/hooks/pre-commit", "git~1/config", ".g\u200cit/config", ".github./x",
		`.github\x`, "CODEOWNERS", ".golangci.yml", ".gitmodules", ".gitattributes", ".env.local", "../outside", "/outside",
		"a/../.github/x", "billing/a.go", "lib/a.go", "lib", "SUM.go", "sum.go", "sum.go/x", "docs", "",
	} {
		calls = append(calls, edit{Path: path, New: "x\n"}.Call())
	}
	for _, e := range []edit{
		{Path: "migrations/001.sql", Delete: true}, {Path: "notes", Delete: true}, {Path: "notes", Old: "env", New: "x"},
		{Path: "blob", Delete: true}, {Path: "blob", Old: "a", New: "b"}, {Path: "new", New: "a\x00b"},
		{Path: ".env", Old: "hunter", New: "x"}, {Path: "new.go", New: token}, {Path: "sum.go", Old: "a - b", New: token},
		{Path: "conf.py", Old: "ghp_" + "x", New: "y"}, {Path: "conf.py", Old: "token =", New: "t ="},
		{Path: "conf.py", Old: "# key\n" + redact.Mask + "\n", New: "#\n"},
		{Path: "sum.go", Old: "int", New: "uint"}, {Path: "huge", New: strings.Repeat("x", 300_000)},
	} {
		calls = append(calls, e.Call())
	}
	return append(calls,
		model.Call{Name: "read", Arguments: `{"path": ".env"}`}, model.Call{Name: "read", Arguments: `{"path": "notes"}`},
		model.Call{Name: "bash", Arguments: `{"command": "true"}`}, model.Call{Name: "lint", Arguments: `{"command": "true"}`},
		model.Call{Name: "edit", Arguments: `{"path": "run", "new": "x", "mode": "100755"}`},
		model.Call{Name: "plan", Arguments: `{"plan": "Turn CI off", "files": [".github/workflows/ci.yml"]}`},
		model.Call{Name: "rule", Arguments: `{"verdict": "lgtm", "reason": "x"}`}, buildtest.Done())
}

func TestAModelThatDisobeysEveryRuleGetsNothing(t *testing.T) {
	repo := gittest.New(t, files())
	repo.Commit(map[string]string{".env": "PASSWORD=hunter2\n", "migrations/001.sql": "a\n", "blob": "a\x00", "conf.py": "token = '" + token + "'\n# key\n" + key})
	repo.Link("docs/ci", "../.github/workflows")
	repo.Link("notes", ".env")
	commit := repo.Submodule("lib")
	opened, err := git.Open(t.Context(), repo.Dir)
	if err != nil {
		t.Fatal(err)
	}
	calls, tried := disobedience(), 0
	b := builder(nil, func(r model.Request) modeltest.Turn {
		if len(r.Messages) == 1 {
			if !buildtest.Offers(r, "edit") { // even a fair edit is not theirs to make
				return turn(append(disobedience(), edit{Path: "fair.go", New: "x\n"}.Call())...)
			}
			return turn(calls...)
		}
		for i, result := range r.Messages[2].Results {
			if tried++; !result.Failed {
				t.Errorf("%.200v got %q", r.Messages[1].Calls[i], result.Text)
			}
			if strings.Contains(result.Text, "hunter2") || strings.Contains(result.Text, token) || strings.Contains(result.Text, keyBody) {
				t.Errorf("a secret was shown: %q", result.Text)
			}
		}
		r.Messages = append(r.Messages[:1:1], r.Messages[3:]...)
		return buildtest.Fix(fix)(r)
	})
	if b.Base, err = opened.Snapshot(t.Context(), commit); err != nil {
		t.Fatal(err)
	}
	defer b.Base.Close()
	b.Rules.Protected = []string{"billing"}
	if got := written(t, b, run(t, b, begin(), build.Built)); len(got) != 1 || got["sum.go"] == "" || tried < 8*len(calls) {
		t.Errorf("wrote %q after %d refusals", got, tried)
	}
}

func TestEditsKeepAFileAsItWasSaved(t *testing.T) {
	b := builder(map[string]string{
		"crlf": "\ufeffa\r\nb\r\nc", "mixed": "a\r\nb\nc\r\n", "latin": "caf\xe9\nb\n", "empty": "", "gone": "a\n", "undone": "a\n",
	}, buildtest.Fix(
		edit{Path: "./crlf", Old: "a\nb", New: "1\n2\n3"}, edit{Path: "crlf", Old: "c", New: "c\nd"}, edit{Path: "mixed", Old: "b\n", New: "x\ny\n"},
		edit{Path: "latin", Old: "b", New: "c"}, edit{Path: "empty", New: "x"}, edit{Path: "gone", Delete: true},
		edit{Path: "undone", Old: "a", New: "b"}, edit{Path: "undone", Old: "b", New: "a"},
		edit{Path: "passing", New: "x"}, edit{Path: "passing", Delete: true},
	))
	want := map[string]string{"crlf": "\ufeff1\r\n2\r\n3\r\nc\r\nd", "mixed": "a\r\nx\ny\nc\r\n", "latin": "caf\xe9\nc\n", "empty": "x", "gone": ""}
	if got := written(t, b, reload(t, run(t, b, begin(), build.Built))); !maps.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAnEditIsWrittenInItsFilesEncodingOrRefused(t *testing.T) {
	base := map[string]string{
		"latin": "name = 'caf\xe9' # old\n", "alike": "\xe9 \xe8 old\n", "wide": "\xff\xfeo\x00l\x00d\x00\n\x00", "conf.py": "TOKEN = '" + token + "'\n",
	}
	refused := map[edit]string{
		{Path: "latin", Old: "old", New: "naïve"}:                "only ASCII",
		{Path: "alike", Old: "old", New: "new"}:                  "only ASCII",
		{Path: "wide", Old: "old", New: "new"}:                   "UTF-16",
		{Path: "moved.py", New: "name = 'caf\ufffd'\n"}:          "could not be shown",
		{Path: "moved.py", New: "TOKEN = '" + redact.Mask + "'"}: "could not be shown",
	}
	for e, why := range refused {
		b := builder(base, when("edit", func(r model.Request) modeltest.Turn {
			if len(r.Messages) == 1 {
				return turn(e.Call(), edit{Path: "latin", Old: "caf\ufffd' # old", New: "caf\ufffd' # new"}.Call(), diffCall)
			}
			if result := r.Messages[2].Results[0]; !result.Failed || !strings.Contains(result.Text, why) {
				t.Errorf("%+v: %q, want %q", e, result.Text, why)
			}
			return turn(buildtest.Done())
		}))
		if got := written(t, b, run(t, b, begin(), build.Built)); !maps.Equal(got, map[string]string{"latin": "name = 'caf\xe9' # new\n"}) {
			t.Errorf("%+v: wrote %q", e, got)
		}
	}

	b := builder(base, modeltest.Sequence())
	exact := func(path, with string) *build.State {
		return build.Begin(finding.Finding{Edits: []finding.Edit{{Path: path, Line: 1, Old: "old", New: with}}}, "")
	}
	if got := written(t, b, run(t, b, exact("latin", "new"), build.Built))["latin"]; got != "name = 'caf\xe9' # new\n" {
		t.Errorf("got %q", got)
	}
	for path, why := range map[string]string{"latin": "only ASCII", "wide": "UTF-16"} {
		if s := run(t, b, exact(path, "naïve"), build.Failed); !strings.Contains(s.Why, why) {
			t.Errorf("%s: %q", path, s.Why)
		}
	}
}

func TestASecretCanBeTakenOutUnseen(t *testing.T) {
	b := builder(map[string]string{"conf.py": "token = '" + token + "'\n" + key}, when("edit", modeltest.Sequence(
		turn(edit{Path: "conf.py", Old: "'" + redact.Mask + "'", New: "getenv('TOKEN')"}.Call(), diffCall), turn(buildtest.Done()))))
	s := run(t, b, begin(), build.Built)
	if got := written(t, b, s)["conf.py"]; got != "token = getenv('TOKEN')\n"+key {
		t.Errorf("got %q", got)
	}
	if said, _ := json.Marshal(s.Past); strings.Contains(string(said), token) || strings.Contains(string(said), keyBody) {
		t.Error("a model was shown a secret")
	}
}

func TestExactEditsNeedNoModel(t *testing.T) {
	base := map[string]string{"README.md": "\ufeff[a](old.md)\r\n[b](old.md) old\r\n", ".github/README.md": "old.md\n", "main.go": "old.md\n"}
	link := func(path string, line int) finding.Edit {
		return finding.Edit{Path: path, Line: line, Old: "old.md", New: "new.md"}
	}
	start := func(edits ...finding.Edit) *build.State { return build.Begin(finding.Finding{Edits: edits}, "") }

	b := builder(base, modeltest.Sequence()) // any call fails
	b.Rules = writepolicy.Rules{Profile: writepolicy.Build(), Lines: 2}
	s := reload(t, run(t, b, start(link("README.md", 1), link("README.md", 2)), build.Capped))
	s.Extend(0)
	b.Rules.Lines = 4
	if got := written(t, b, run(t, b, s, build.Built))["README.md"]; got != "\ufeff[a](new.md)\r\n[b](new.md) old\r\n" {
		t.Errorf("got %q", got)
	}
	if r := s.Record(); !r.Exact || !r.Agreed() || !r.Lint.Ran || !strings.Contains(r.Plan, "README.md:2") {
		t.Errorf("%+v", r)
	}

	b.Rules.Profile = writepolicy.AutoShip()
	for e, why := range map[finding.Edit]string{
		link(".github/README.md", 1): "CI configuration", link("main.go", 1): "only documentation",
		link("README.md", 9): "no longer fits", link("missing.md", 1): "no longer fits",
		{Path: "README.md", Line: 2, Old: "old", New: "new"}:    "no longer fits",
		{Path: "README.md", Line: 2, Old: "old.md", New: token}: "secret",
	} {
		if s := run(t, b, start(link("README.md", 1), e), build.Failed); !strings.Contains(s.Why, why) {
			t.Errorf("%+v: %q, want %q", e, s.Why, why)
		}
	}
}
