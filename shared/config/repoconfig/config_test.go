package repoconfig_test

import (
	"errors"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

const full = `ignore: [./examples/, "dist/**"]
protected: src/billing
caps:
  files: 3
  scout: $2.50
  build: 100
lint: golangci-lint run --build-tags "a b" './*'
checks: [test, 1.10]
auto_ship: yes
skip: Performance
`

func load(t *testing.T, files map[string]string) (repoconfig.Config, error) {
	t.Helper()
	files["src/billing/pay.go"], files["examples/a.sql"], files["list/b.go"] = "", "", ""
	return repoconfig.Load(t.Context(), snapshot.FromFiles(files))
}

func TestLoad(t *testing.T) {
	for _, file := range []string{repoconfig.File, ".saturday/config.yml", ".Saturday/Config.YAML"} {
		c, err := load(t, map[string]string{file: "\ufeff" + strings.ReplaceAll(full, "\n", "\r\n")})
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(c.Ignore, []string{"examples", "dist/**"}) || !slices.Equal(c.Protected, []string{"src/billing"}) ||
			!slices.Equal(c.Lint, []string{"golangci-lint", "run", "--build-tags", "a b", "./*"}) ||
			!slices.Equal(c.Checks, []string{"test", "1.10"}) || !slices.Equal(c.Skip, []string{"performance"}) ||
			c.AutoShip != (repoconfig.AutoShip{Enabled: true, PerWeek: 3}) {
			t.Errorf("%s: got %+v", file, c)
		}
		want := repoconfig.DefaultCaps()
		want.Files, want.Scout = 3, 250*money.Cent
		if got := repoconfig.DefaultCaps().Lower(c.Caps); got != want {
			t.Errorf("caps: got %+v, want %+v", got, want)
		}
	}
}

func TestNoConfigurationLeavesTheOwnersCaps(t *testing.T) {
	c, err := load(t, map[string]string{})
	owner := repoconfig.DefaultCaps()
	owner.Scout = 50 * money.Dollar
	if err != nil || c.AutoShip.Enabled || owner.Lower(c.Caps) != owner {
		t.Errorf("got %+v, %v", c, err)
	}
}

func TestMistakesNameLineAndRemedy(t *testing.T) {
	for text, want := range map[string]string{
		"\nmodel: openai/x":               `:2: "model" is the owner's to choose`,
		"endpoint: http://127.0.0.1":      "SATURDAY_MODEL_URL",
		"recipients: [a@example.com]":     "SATURDAY_MAIL_TO",
		"autoship: true":                  `did you mean "auto_ship"?`,
		"caps:\nfiles: 3":                 `:2: unknown key "files" here; indent it under "caps"`,
		"caps:\n  lines: 5\n  files: 0":   ":3: caps.files must be above zero",
		"caps: {scout: 801}":              "ceiling of $800.00",
		"caps:\n  month: 20":              ":2: caps.month covers all repositories",
		"auto_ship:\n  per_week: 0":       ":2: auto_ship.per_week must be 1 or more",
		"lint: go vet && make lint":       ":1: lint: '&' needs a shell",
		"lint: eslint \"$DIR\"":           "needs a shell",
		"lint: |\n  go vet\n  make lint":  "needs a shell",
		"lint: [go, vet, '|', tee]":       `"|" needs a shell`,
		"lint: [go vet, make lint]":       "a list is one command",
		"lint: CI=1 make lint":            "setting a variable needs a shell",
		"lint: shellcheck *.sh":           "no shell will expand",
		"lint: make 'lint":                "never closes it",
		"ignore:\n  - dist\n  - exmaples": `:3: ignore: "exmaples" matches no committed file; did you mean "examples"?`,
		"protected: src/biling/**":        `did you mean "src/billing/**"?`,
		"protected: '*.sql'":              `did you mean "**/*.sql"?`,
		"ignore:\n  - a\n  - 'b{'":        ":3: ignore[1]",
		strings.Repeat("# pad\n", 20000):  "the limit is 65536",
	} {
		_, err := load(t, map[string]string{repoconfig.File: text})
		if bad := new(config.Error); !errors.As(err, &bad) || bad.File != repoconfig.File || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %s", text, err, want)
		}
	}
}

func TestBracesKeepAPatternThatLooksMistyped(t *testing.T) {
	if _, err := load(t, map[string]string{repoconfig.File: `ignore: "{example/**}"`}); err != nil {
		t.Error(err)
	}
}

func TestMisplacedFilesAreNamed(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"merge them into one":             {repoconfig.File: "", ".saturday/config.yml": ""},
		"rename it to " + repoconfig.File: {".saturday.yaml": ""},
	} {
		if _, err := load(t, files); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestCheckSkip(t *testing.T) {
	c, _ := repoconfig.Parse(repoconfig.File, []byte("skip:\n  - tests\n  - securty"))
	if err := c.CheckSkip([]string{"security", "tests"}); err == nil || !strings.Contains(err.Error(), `:3: skip: unknown topic "securty"; did you mean "security"?`) {
		t.Errorf("got %v", err)
	}
}

func TestStarterIsHarmlessAndItsExamplesAreTrue(t *testing.T) {
	data, _ := fs.ReadFile(repoconfig.Starter(), "config.yaml")
	c, err := repoconfig.Parse(repoconfig.File, data)
	if err != nil || c.Caps != (repoconfig.Caps{}) || c.AutoShip.Enabled || len(slices.Concat(c.Ignore, c.Protected, c.Lint, c.Checks, c.Skip)) > 0 {
		t.Errorf("as written: got %+v, %v", c, err)
	}
	c, err = repoconfig.Parse(repoconfig.File, regexp.MustCompile(`(?m)^# ([a-z_]+:|  )`).ReplaceAll(data, []byte("$1")))
	defaults := repoconfig.DefaultCaps()
	defaults.Month = 0 // the owner's alone
	if err != nil || c.Caps != defaults || !c.AutoShip.Enabled {
		t.Errorf("uncommented: got %+v, %v", c, err)
	}
	text, _ := fs.ReadFile(repoconfig.Starter(), "topics/error-handling.md")
	example, err := topic.Parse("error-handling.md", string(text))
	if err != nil || example.CheckPaths([]string{"notes.txt"}) != nil {
		t.Errorf("topic: got %+v, %v", example, err)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{full, "", "caps: &a {files: *a}", "lint: [a, 'b c']", "auto_ship: {enabled: on}", "? [a]\n: !!str b", "checks: >\n  a\n---\nb"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := repoconfig.Parse(repoconfig.File, data)
		if err != nil {
			if bad := new(config.Error); !errors.As(err, &bad) || bad.File != repoconfig.File || bad.Line < 1 {
				t.Fatalf("the error has no place: %v", err)
			}
			return
		}
		owner := repoconfig.DefaultCaps()
		got := owner.Lower(c.Caps)
		if got.Files < 1 || got.Files > owner.Files || got.Scout < 1 || got.Scout > owner.Scout || slices.Contains(c.Lint, "&&") || slices.Contains(c.Ignore, "") {
			t.Fatalf("accepted %+v", c)
		}
	})
}
