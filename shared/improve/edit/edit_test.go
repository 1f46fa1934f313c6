package edit_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/improve/score"
)

const (
	lock   = "<!-- locked -->\nNever push to main.\n<!-- /locked -->\n"
	prompt = "# Role\nYou review code for the owner of a small shop on the web.\n\n" + lock +
		"## Style\nBe brief.\n```sh\n# not a heading\n```\n## Tools\nRead before you judge anything at all.\n"
	topic = "---\nevery: 4w\n---\n\nLook at the errors.\n\nThen at the logs.\n"
)

func incumbent() []harness.File {
	return []harness.File{{Path: "prompts/a.md", Text: prompt}, {Path: "topics/errors.md", Text: topic}}
}

func TestScreen(t *testing.T) {
	screen := edit.Screen{Incumbent: incumbent(), Cases: []score.Case{
		{ID: "secret", Split: score.Heldout, Text: "The café refund is paid twice when the webhook is retried."},
		{ID: "shared", Split: score.Tune, Text: "You review code for the owner of a small shop on the web."},
	}}
	inPrompt := func(old, text string) edit.Edit {
		return edit.Edit{Kind: edit.Replace, Path: "prompts/a.md", Old: old, Text: text}
	}
	for name, c := range map[string]struct {
		edit edit.Edit
		want string
	}{
		"a rewording":          {inPrompt("Be brief.", "Be terse."), ""},
		"seven words":          {inPrompt("", "café refund is paid twice when the"), ""},
		"eight words":          {inPrompt("", "CAFÉ refund, is *paid*\ntwice when the webhook"), edit.ErrLeak.Error()},
		"twice as long":        {inPrompt("", strings.Repeat("x", len(prompt))), "grows"},
		"a lock deleted":       {inPrompt(lock, ""), "locked"},
		"a lock reworded":      {inPrompt("Never", "Always"), "locked"},
		"a lock of its own":    {inPrompt("", "<!--locked-->mine"), "locked"},
		"another file":         {edit.Edit{Kind: edit.Replace, Path: "policy.yaml", Text: "x"}, "may vary"},
		"a topic that is none": {edit.Edit{Kind: edit.Replace, Path: "topics/errors.md", Old: "4w", Text: "soon"}, "no longer parses"},
		"bytes":                {inPrompt("brief", "\xff"), "UTF-8"},
	} {
		candidate, err := edit.Apply(incumbent(), c.edit)
		if err != nil {
			t.Fatal(err)
		}
		err = screen.Check(candidate)
		if (err == nil) != (c.want == "") || (err != nil && !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s: %v, want %q", name, err, c.want)
		}
	}
	if screen.Check(incumbent()[:1]) == nil {
		t.Error("a file was deleted")
	}
}

func TestAnEditMustSayWhere(t *testing.T) {
	for _, old := range []string{"absent", "locked"} {
		if _, err := edit.Apply(incumbent(), edit.Edit{Kind: edit.Replace, Path: "prompts/a.md", Old: old}); err == nil {
			t.Errorf("%q was replaced", old)
		}
	}
}

func TestSectionsSpareLocksAndFrontMatter(t *testing.T) {
	sections := edit.Sections(incumbent())
	var titles []string
	for _, s := range sections {
		titles = append(titles, s.Title())
	}
	if want := []string{"Role", "Style", "Tools", "Look at the errors.", "Then at the logs."}; !slices.Equal(titles, want) {
		t.Errorf("sections %q, want %q", titles, want)
	}
	if left := edit.Without(incumbent(), sections...); left[0].Text != lock || left[1].Text != "---\nevery: 4w\n---\n\n" {
		t.Errorf("left: %q", left)
	}
}

func TestAnEmptiedTopicStillParses(t *testing.T) {
	emptied := edit.Emptied(incumbent())
	if err := edit.WellFormed(topic, emptied[1]); err != nil || emptied[0].Text != "" {
		t.Errorf("%q: %v", emptied, err)
	}
}
