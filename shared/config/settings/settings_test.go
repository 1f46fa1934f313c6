package settings

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/money"
)

type variables map[string]string

func (v variables) get(name string) string { return v[name] }

const full = `model: anthropic/big
effort: High
stages:
  brief: compatible/small:8b
  second_pass: {effort: max}
cache_ttl: 1h
prices:
  compatible/small:8b: {input: 2, output: 8, cache_read: 0}
caps: {scout: 40, files: 20}
url: https://saturday.example.com/
mail:
  from: Saturday <saturday@example.com>
  to: ana@example.com
repos:
  - acme/api
  - {name: acme/site, every: daily, public_briefs: true}
stack: {name: saturday, region: eu-west-1}
approved_lint:
  - make lint
  - [go, vet, ./...]
`

func TestDefaultsNameNoModel(t *testing.T) {
	s, err := Load(filepath.Join(t.TempDir(), "absent"), variables{"SATURDAY_MODEL_KEY": "set"}.get)
	if err != nil || s.For(Research).Model != "" || s.Caps != repoconfig.DefaultCaps() || s.URL != "http://127.0.0.1:7878" || s.LinkLife != 2*week || s.HourCache() {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestLoad(t *testing.T) {
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, "settings.yml"), []byte(full), 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := Load(home, variables{}.get)
	if err != nil {
		t.Fatal(err)
	}
	price := s.Prices["compatible/small:8b"]
	for name, holds := range map[string]bool{
		"general model": s.For(Research) == StageModel{"anthropic/big", "high"},
		"stage model":   s.For(Brief) == StageModel{"compatible/small:8b", "high"},
		"stage effort":  s.For(SecondPass) == StageModel{"anthropic/big", "max"},
		"cache":         s.HourCache(),
		"price":         price.Output == 8*money.Dollar && price.CacheRead == 0 && price.CacheWrite == 250*money.Cent,
		"caps":          s.Caps.Scout == 40*money.Dollar && s.Caps.Files == 20 && s.Caps.Lines == 500,
		"url":           s.URL == "https://saturday.example.com",
		"mail":          slices.Equal(s.Mail.To, []string{"ana@example.com"}),
		"repos":         slices.Equal(s.Repos, []Repo{{"acme/api", week, false}, {"acme/site", 24 * time.Hour, true}}),
		"stack":         s.Stack == Stack{"saturday", "eu-west-1"},
		"approved lint": s.Approves([]string{"make", "lint"}) && s.Approves([]string{"go", "vet", "./..."}),
		"other lint":    !s.Approves([]string{"make", "lint", "deploy"}) && !s.Approves(nil),
	} {
		if !holds {
			t.Errorf("%s is wrong in %+v", name, s)
		}
	}
}

func TestVariablesOverrideTheFile(t *testing.T) {
	s, err := Parse(FileName, []byte(full), variables{
		"SATURDAY_MODEL": "openai/other\r", "SATURDAY_AUDIT_EFFORT": "low", "SATURDAY_SCOUT_CAP": "$0.50", "SATURDAY_URL": "",
		"SATURDAY_MAIL_TO": "Ben <ben@example.com>, cy@example.com",
	}.get)
	if err != nil || s.For(Audit) != (StageModel{"openai/other", "low"}) || s.Caps.Scout != 50*money.Cent ||
		s.URL != "https://saturday.example.com" || !slices.Equal(s.Mail.To, []string{"ben@example.com", "cy@example.com"}) {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestMistakesNameTheirPlaceAndRemedy(t *testing.T) {
	for _, c := range []struct {
		text string
		env  variables
		want string
	}{
		{text: "\nmodel: antropic/x", want: `settings.yaml:2: unknown provider "antropic"; did you mean "anthropic"?`},
		{text: "stages:\n  brief: small", want: `:2: "small" is not a model's full name`},
		{text: "stages:\n  secondpass:\n    effort: low", want: `:2: unknown stage "secondpass"; did you mean "second_pass"?`},
		{text: "effort: hihg", want: `did you mean "high"?`},
		{text: "prices:\n  openai/x.1:\n    input: 1", want: ":2: the price of \"openai/x.1\" is incomplete"},
		{text: "caps:\n  month: 0", want: ":2: caps.month must be above zero"},
		{text: "caps:\n  lines: -1", want: ":2: caps.lines must be above zero"},
		{text: "caps:\n  build: 800.01", want: "ceiling"},
		{text: "mail:\n  resend_key: hunter2", want: ":2: \"resend_key\" is a secret"},
		{text: "model_url: http://me:hunter2@127.0.0.1", want: "holds a user name or password"},
		{text: "url: localhost:7878", want: "starting with https://"},
		{text: "url: ''", want: "starting with https://"},
		{text: "mail:\n  to:\n    - ana@example.com\n    - ben", want: ":4: \"ben\" is not one email address"},
		{text: "repos: [https://example.com/acme/api]", want: "owner/name"},
		{text: "repos:\n  - acme/api\n  - Acme/API", want: ":3: Acme/API is listed twice"},
		{text: "approved_lint: a | b", want: "needs a shell"},
		{text: "evolve:\n  agent: claude-code", want: `:2: "claude-code" is not a coding agent`},
		{text: "evolve: {agent: command}", want: "evolve.agent.command"},
		{text: "evolve:\n  agent:\n    reads: [tools]", want: `:3: "tools" is not a full path`},
		{text: "evolve: {agent: {env: [KEY=hunter2]}}", want: "only the variable's name"},
		{env: variables{"SATURDAY_AGENT": "codex"}, want: "SATURDAY_AGENT: "},
		{text: "lint: make lint", want: ".saturday/config.yaml"},
		{text: "caps: {scout: 5}", env: variables{"SATURDAY_SCOUT_CAP": "0"}, want: "SATURDAY_SCOUT_CAP: caps.scout must be above zero"},
		{env: variables{"SATURDAY_SCOUT_CAP": "-1"}, want: `SATURDAY_SCOUT_CAP: "-1" is not an amount`},
		{env: variables{"SATURDAY_BRIEF_MODEL": "x"}, want: "SATURDAY_BRIEF_MODEL: "},
	} {
		_, err := Parse(FileName, []byte(c.text), c.env.get)
		if bad := new(config.Error); !errors.As(err, &bad) || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q %v: got %v, want %s", c.text, c.env, err, c.want)
		}
	}
}

func TestTheCodingAgentIsNamedOrFollowsFromTheModel(t *testing.T) {
	byDefault := map[string]string{"linux": "claude-code/big"}[runtime.GOOS]
	for text, want := range map[string]string{
		"model: anthropic/big":                                    "",
		"model: claude-code/big":                                  byDefault,
		"model: claude-code/big\nevolve: {agent: none}":           "",
		"model: claude-code/big\nevolve: {agent: codex/other}":    "codex/other",
		"evolve: {agent: {name: claude-code/small, effort: low}}": "claude-code/small",
		"evolve: {agent: {command: my-agent --quiet}}":            CommandAgent,
	} {
		if s, err := Parse(FileName, []byte(text), variables{}.get); err != nil || s.Evolving().Agent.Name != want {
			t.Errorf("%q: got %+v, %v", text, s.Evolving().Agent, err)
		}
	}
}

func TestHome(t *testing.T) {
	data := t.TempDir()
	for _, c := range []struct {
		goos string
		env  variables
		want string
	}{
		{"linux", variables{"HOME": "/u"}, "/u/.local/share/saturday"},
		{"linux", variables{"HOME": "/u", "XDG_DATA_HOME": data}, data + "/saturday"},
		{"linux", variables{"HOME": "/u", "SATURDAY_HOME": "~/s"}, "/u/s"},
		{"darwin", variables{"HOME": "/u"}, "/u/Library/Application Support/saturday"},
		{"windows", variables{"LOCALAPPDATA": "/l"}, "/l/saturday"},
		{"windows", variables{"LOCALAPPDATA": "/l", "SATURDAY_HOME": "s"}, "s"},
	} {
		if got := homeOn(c.goos, c.env.get); got != filepath.FromSlash(c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
	if _, err := Home(variables{}.get); err == nil || !strings.Contains(err.Error(), "SATURDAY_HOME") {
		t.Errorf("with no home: got %v", err)
	}
}
