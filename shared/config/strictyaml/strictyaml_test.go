package strictyaml_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/config/strictyaml"
)

type limits struct {
	Files int `yaml:"files"`
}

type document struct {
	Name   string       `yaml:"name"`
	On     bool         `yaml:"enabled"`
	Paths  []string     `yaml:"paths"`
	Limits limits       `yaml:"limits"`
	Cube   [][][]string `yaml:"cube"`
}

func TestDecodeReadsFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "name: café\nenabled: true\npaths:\n  - a\nlimits:\n  files: 10\n"
	want := document{Name: "café", On: true, Paths: []string{"a"}, Limits: limits{10}}
	for _, text := range []string{
		clean,
		"\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		strings.ReplaceAll(clean, "\n", "\r"),
		strings.ReplaceAll(clean, "\n", " \t\n\t\n"),
		strings.ReplaceAll(clean, "\n", " # note\n\n  # more\n"),
		strings.ReplaceAll(clean, "\n", "\n\t# note\n"),
		strings.ReplaceAll(clean, ": ", ":\t"),
		strings.ReplaceAll(clean, "- ", "-\t"),
		"---\n# an empty document\n---\n" + clean,
		"%YAML 1.2\n---\n" + clean + "...\n",
		"# note\n---\n" + clean + "---\n",
		"name: 'café' # note\nenabled: Yes\npaths: a\nlimits: {files: 010}",
		`{"name": "café", "enabled": true, "paths": ["a"], "limits": {"files": "10"}}`,
	} {
		var got document
		if err := strictyaml.Decode("f.yaml", []byte(text), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestWhatIsLeftOutKeepsItsDefault(t *testing.T) {
	for _, text := range []string{"", "\ufeff", "\n\n", "# only a comment", "---\n", "name:\nlimits:\n  # files: 3\n"} {
		got := document{Name: "default", Limits: limits{7}}
		if err := strictyaml.Decode("f.yaml", []byte(text), &got); err != nil || got.Name != "default" || got.Limits.Files != 7 {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestAliasesWork(t *testing.T) {
	var got document
	if err := strictyaml.Decode("f.yaml", []byte("name: &n\n  a\npaths: [*n]"), &got); err != nil || !reflect.DeepEqual(got.Paths, []string{"a"}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestMistakesNameLineAndRemedy(t *testing.T) {
	bomb := "paths: &a [" + strings.Repeat("x,", 999) + "x]\ncube: [&b [" + strings.Repeat("*a ,", 999) + "*a ]" + strings.Repeat(", *b ", 999) + "]"
	for _, c := range []struct {
		text string
		line int
		want string
	}{
		{"name: a\n\npahts: b", 3, `did you mean "paths"?`},
		{"# one\r\n# two\r\nName: a", 3, `did you mean "name"?`},
		{"colour: red", 1, "use one of: name, enabled, paths"},
		{"name: a\nname: b", 2, `key "name" is set twice`},
		{"name: a\n'name': b", 2, "is set twice"},
		{"limits:\n  files: many", 2, "limits.files: \"many\" is not a whole number"},
		{"limits:\n  files: 1.5", 2, "not a whole number"},
		{"enabled: maybe", 1, "write true or false"},
		{"name: [a, b]", 1, "takes a single value"},
		{"limits: 3", 1, "its keys are files"},
		{"name:a", 1, "a space after the colon"},
		{"paths:\n  - a\n  -\n", 3, "empty item"},
		{"paths:\n  - *.go", 2, "in quotes"},
		{"paths:\n  - **/x", 2, "in quotes"},
		{"name: *other", 1, "in quotes"},
		{"paths:\n  - ! vendor", 2, "as a tag"},
		{"name: a\n# \a", 2, "control character"},
		{"name: a\u2028b", 1, "control character"},
		{"paths:\n  - !vendor x", 2, "as a tag"},
		{"paths:\n  a\n  b", 2, `the one value "a b"`},
		{"paths:\n  - a\n    - b", 3, "at the same depth"},
		{"paths: a, b", 1, "write [a, b] for several"},
		{"name:\u00a0a", 1, "no-break space"},
		{"```yaml\nname: a\n```", 1, "Markdown code fence"},
		{"name: a\n---\n---\nenabled: true", 4, "second YAML document"},
		{"name: “a”", 1, "curly quotes"},
		{"limits:\n\tfiles: 3", 2, "indent with spaces"},
		{"limits:\n\u00a0\u00a0files: 3", 2, "no-break spaces"},
		{"name: a\npaths: [a, b", 2, "not valid YAML"},
		{"name: a\n---\nname: b", 3, "second YAML document"},
		{"\xff\xfen\x00a\x00", 1, "UTF-16"},
		{"name: a\n# caf\xe9", 2, "save the file as UTF-8"},
		{"name: &a\n  *a", 2, "not valid YAML"},
		{"cube: &a [*a]", 1, "takes a single value"},
		{"limits:\n    files: 3\n  name: a", 3, "not valid YAML"},
		{"name: \"a\nenabled: true\n", 1, "not valid YAML"},
		{bomb, 1, "aliases expand"},
		{"paths: " + strings.Repeat("[", 1000), 1, "nested more than"},
		{strings.Repeat("#", strictyaml.MaxSize+1), 1, "shorten it"},
	} {
		err := strictyaml.Decode("f.yaml", []byte(c.text), new(document))
		if bad := new(config.Error); !errors.As(err, &bad) || bad.File != "f.yaml" || bad.Line != c.line || !strings.Contains(bad.Message, c.want) {
			t.Errorf("%.50q: got %v, want line %d and %s", c.text, err, c.line, c.want)
		}
	}
}

func TestDuration(t *testing.T) {
	for text, hours := range map[string]time.Duration{
		"36h": 36, "7d": 168, "2W": 336, "3 days": 72, "Daily": 24, "weekly": 168, "week": 168, "monthly": 720,
		"": 0, "7": 0, "d": 0, "0d": 0, "-1d": 0, "1m": 0, "1.5d": 0, "9999999999999w": 0,
	} {
		var got strictyaml.Duration
		if err := got.UnmarshalText([]byte(text)); time.Duration(got) != hours*time.Hour || (err != nil) != (hours == 0) {
			t.Errorf("%q: got %s, %v", text, time.Duration(got), err)
		}
	}
}
