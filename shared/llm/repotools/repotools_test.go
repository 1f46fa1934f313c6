package repotools_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/llm/repotools"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/git/gittest"
	"github.com/saturday/saturday/shared/safety/redact/gitleaks"
)

const keyLine = "MIIEowIBAAKCAQEAx7Kq9mPz2RvL4nWb8TcY1dHs6JfA3gUe5oZiQw8ErT2yUi4oPa6sDf"

func explorer(t *testing.T) repotools.Explorer {
	files := map[string]string{
		"long.go":           strings.Repeat("line\n", 1000),
		"docs/año 1.md":     "\ufefffirst\r\nsecond\r\n",
		"min.js":            strings.Repeat("é", 24_500),
		"logo.bin":          "\x00\x01",
		".env":              "NEEDLE=1\n",
		"vendor/lib/lib.go": "// NEEDLE\n",
		"config.go":         "-----BEGIN RSA " + "PRIVATE KEY-----\n" + keyLine + "\n" + keyLine + "\n-----END RSA " + "PRIVATE KEY-----\n",
	}
	for i := range 250 {
		files[fmt.Sprintf("many/f%03d.txt", i)] = "x\n"
	}
	repo := gittest.New(t, files)
	commit := repo.Link("shortcut", ".env")
	checkout, err := git.Open(t.Context(), repo.Dir)
	if err != nil {
		t.Fatal(err)
	}
	code, err := checkout.Snapshot(t.Context(), commit)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = code.Close() })
	return repotools.Of(code, gitleaks.New())
}

func call(t *testing.T, x repotools.Explorer, tool, arguments string) model.Result {
	c := agent.Open("system", "go", x.Tools(), 1)
	script := modeltest.Sequence(modeltest.Turn{Calls: []model.Call{{Name: tool, Arguments: arguments}}})
	if err := agent.New(agent.Config{Model: model.Choice{Model: script}, Budget: &agent.Budget{}}).Run(t.Context(), c, x.Tools()); err != nil {
		t.Fatal(err)
	}
	return c.Messages[2].Results[0]
}

func TestTools(t *testing.T) {
	x := explorer(t)
	for _, c := range []struct {
		tool, arguments, want string
		failed                bool
	}{
		{"read", `{"path": "./docs/año 1.md"}`, "1\tfirst\n2\tsecond\n", false},
		{"read", `{"path": "long.go"}`, "lines 801-1000 are not shown. Read on with from=801", false},
		{"read", `{"path": "long.go", "from": 2000}`, "has 1000 lines", true},
		{"read", `{"path": "min.js"}`, "é [line cut; 9000 more bytes]", false},
		{"read", `{"path": "lib.go"}`, "files of that name: vendor/lib/lib.go", true},
		{"read", `{"path": "docs"}`, "is a folder", true},
		{"read", `{"path": "logo.bin"}`, "not a text file", true},
		{"read", `{"path": "docs/../.env"}`, "may hold secrets", true},
		{"read", `{"path": "shortcut"}`, "not a text file", true},
		{"read", `{"path": "../../etc/passwd"}`, "there is no file etc/passwd", true},
		{"list", `{}`, "many/ (250 files)", false},
		{"list", `{"path": "many"}`, "50 more. Go on with skip=200", false},
		{"list", `{"path": "many", "skip": 200}`, "many/f249.txt", false},
		{"list", `{"path": "many", "skip": 250}`, "the list has 250 rows", true},
		{"list", `{"path": "**/*.md"}`, "docs/año 1.md", false},
		{"search", `{"pattern": "NEEDLE"}`, "No match", false},
		{"search", `{"pattern": "NEEDLE", "in": "vendor"}`, "vendor/lib/lib.go\n1\t// NEEDLE", false},
		{"search", `{"pattern": "NEEDLE", "in": ".env"}`, "no file that can be searched", true},
		{"search", `{"pattern": "^line"}`, "only the first 60 matches", false},
		{"search", `{"pattern": "MIIE"}`, "config.go", false},
		{"search", `{"pattern": "f("}`, "set literal", true},
	} {
		got := call(t, x, c.tool, c.arguments)
		if got.Failed != c.failed || !strings.Contains(got.Text, c.want) || strings.Contains(got.Text, keyLine) {
			t.Errorf("%s %s gave (failed: %v)\n%.300s\nwant %q", c.tool, c.arguments, got.Failed, got.Text, c.want)
		}
	}
}

func TestAReadTellsWhichLinesItShowed(t *testing.T) {
	x := explorer(t)
	var turns []modeltest.Turn
	for _, arguments := range []string{`{"path": "long.go"}`, `{"path": "./long.go", "from": 5, "to": 9}`, `{"path": "long.go", "from": 801}`, `{"path": "long.go", "to": 2}`} {
		turns = append(turns, modeltest.Turn{Calls: []model.Call{{Name: "read", Arguments: arguments}}})
	}
	c := agent.Open("system", "go", x.Tools(), len(turns))
	if err := agent.New(agent.Config{Model: model.Choice{Model: modeltest.Sequence(turns...)}, Budget: &agent.Budget{}}).Run(t.Context(), c, x.Tools()); err != nil {
		t.Fatal(err)
	}
	var shown []string
	for _, s := range c.Shown { // the last read's result never reached the model
		shown = append(shown, fmt.Sprint(s.Path, " ", s.From, "-", s.To, " ", s.To == s.Lines))
	}
	if got := strings.Join(shown, ", "); !strings.HasPrefix(got, "long.go 1-800 false, long.go 5-9 false, long.go 801-") || !strings.HasSuffix(got, "true") {
		t.Errorf("shown: %s", got)
	}
}
