package topic_test

import (
	"errors"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/config/strictyaml"
	"github.com/saturday/saturday/shared/domain/topic"
)

const (
	day   = 24 * time.Hour
	file  = ".saturday/topics/billing.md"
	clean = "---\nevery: 2w\npaths:\n  - src/**\n  - café/*.go\npriority: 3\nsources: github\ndigest: true\n---\n\n# Billing\n\nCheck rounding.\n\n---\n\nAnd refunds.\n"
)

func parse(t *testing.T, file, text string) topic.Topic {
	t.Helper()
	got, err := topic.Parse(file, text)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestParseReadsAFileHoweverItWasSaved(t *testing.T) {
	for name, text := range map[string]string{
		"clean":           clean,
		"CRLF and BOM":    "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"blank lines":     "\n\n" + clean + "\n\n",
		"padded fences":   strings.Replace(clean, "---\n", "---  \n", 2),
		"no last newline": strings.TrimSpace(clean),
	} {
		got := parse(t, ".saturday/topics/Billing.MD", text)
		if got.Name != "billing" || got.Every != 14*day || got.Priority != 3 || !got.Digest ||
			!slices.Equal(got.Paths, []string{"src/**", "café/*.go"}) || !slices.Equal(got.Sources, []string{"github"}) ||
			got.Brief != "# Billing\n\nCheck rounding.\n\n---\n\nAnd refunds." {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestFrontMatterIsOptional(t *testing.T) {
	for _, text := range []string{"Check rounding.", "---\n---\nCheck rounding.", "---\n# every: 1d\npaths:\n---\nCheck rounding."} {
		if got := parse(t, file, text); got.Every != topic.DefaultEvery || got.Paths != nil || got.Brief != "Check rounding." {
			t.Errorf("%q: got %+v", text, got)
		}
	}
}

func TestParseNamesLineAndRemedy(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{file, "---\nevry: 7d\n---\nx", `:2: unknown key "evry"; did you mean "every"?`},
		{file, "\n\n---\npriority: 1\nevery: 7\n---\nx", `:5: every: "7" is not a time`},
		{file, "---\npaths: [**/*.go]\n---\nx", ":2: YAML reads a leading * as an alias; put the pattern in quotes"},
		{file, "---\npaths:\n  - src\n  - 'a/[b'\n---\nx", `:4: paths[1]: "a/[b" is not a valid pattern`},
		{file, "---\nmodel: openai/x\n---\nx", "settings.yaml"},
		{file, "---\nevery: 7d\nCheck rounding.", ":1: the front matter that starts here never ends"},
		{file, "# Billing\n---\nevery: 7d\n---\nx", `:3: "every" is outside the front matter`},
		{file, "---\nevery: 7d\n---\n \n", ":3: the topic has no brief"},
		{file, "", ":1: the topic has no brief"},
		{file, "\xff\xfe-\x00-\x00", "UTF-16"},
		{"Changes.md", "x", "rename the file"},
		{"a#b.md", "x", "rename the file"},
	} {
		_, err := topic.Parse(c.file, c.text)
		if err == nil || !strings.HasPrefix(err.Error(), c.file) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %s", c.text, err, c.want)
		}
	}
}

func TestCheckPaths(t *testing.T) {
	paths := []string{"README.md", "src/pay/refund.go"}
	if err := parse(t, file, "---\npaths: [./src/, '**/*.md']\n---\nx").CheckPaths(paths); err != nil {
		t.Error(err)
	}
	err := parse(t, file, "---\npaths:\n  - README.md\n  - scr/**\n---\nx").CheckPaths(paths)
	if want := file + `:4: paths: "scr/**" matches no committed file; did you mean "src/**"?`; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
	if parse(t, ".saturday/topics/dependencies.md", "---\npaths: go.mdo\n---\nx").CheckPaths(paths) == nil {
		t.Error("a built-in topic's name excused a pattern of the repository's own")
	}
}

func TestBuiltinTopicsFitAnyRepository(t *testing.T) {
	files, _ := fs.Glob(topic.Builtin(), "*.md")
	var names []string
	for _, name := range files {
		text, _ := fs.ReadFile(topic.Builtin(), name)
		got := parse(t, "topics/"+name, string(text))
		names = append(names, got.Name)
		if got.Every < 14*day || got.Every > 35*day {
			t.Errorf("%s is due every %s", name, got.Every)
		}
		if err := got.CheckPaths([]string{"notes.txt"}); err != nil {
			t.Error(err)
		}
	}
	if want := []string{"correctness", "dependencies", topic.Drift, "performance", "security", "tests"}; !slices.Equal(names, want) {
		t.Errorf("got %v, want %v", names, want)
	}
}

func TestFind(t *testing.T) {
	topics := []topic.Topic{{Name: "security"}, {Name: "tests"}}
	if got, err := topic.Find(topics, "Tests"); err != nil || got.Name != "tests" {
		t.Errorf("got %+v, %v", got, err)
	}
	var bad *config.Error
	if _, err := topic.Find(topics, "securty"); !errors.As(err, &bad) || !strings.Contains(bad.Message, `did you mean "security"?`) {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{clean, "x", "---", "---\npaths: &a [*a]\n---\nx", "---\nevery: |\n  2w\n? a\n---\nx", "---\npaths: '{a,b}/[c-d]'\n---\nx"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := topic.Parse(file, text)
		if err != nil {
			if bad := new(config.Error); !errors.As(err, &bad) || bad.File != file || bad.Line < 1 {
				t.Fatalf("the error has no place: %v", err)
			}
			return
		}
		if got.Brief == "" || got.Every < time.Hour {
			t.Fatalf("accepted %+v", got)
		}
		if strings.Contains(text, "\r") || len(text) > strictyaml.MaxSize/2 {
			return
		}
		if again := parse(t, file, strings.ReplaceAll(text, "\n", "\r\n")); !reflect.DeepEqual(got, again) {
			t.Fatalf("CRLF turned %+v into %+v", got, again)
		}
	})
}
