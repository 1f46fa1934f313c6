package cli_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/app/cli"
	"github.com/saturday/saturday/shared/repo/git/gittest"
	"github.com/saturday/saturday/shared/wire"
)

func TestVoiceJudgesFiles(t *testing.T) {
	t.Chdir(gittest.New(t, map[string]string{
		".saturday/voice.yaml": "words: [synergy]\nmax: 40\n",
		"docs/banned.md":       "Fine.\n\nWe want synergy.\n",
		"docs/empty.md":        "",
		"mannered.md":          strings.Repeat("Moreover, this vibrant tapestry offers seamless insights, paving the way. ", 5),
		"logo.png":             "\x89PNG\x00",
		"other.yaml":           "words: [fine]\n",
		"broken.yaml":          "\nwrods: [a]\n",
	}).Dir)
	elsewhere := gittest.New(t, map[string]string{"a.md": "synergy"}).Dir
	for _, c := range []struct {
		args, want string
		exit       int
	}{
		{"--json|docs/empty.md", `{"file":"docs/empty.md","score":0,"words":0,"hits":[],"pass":true}`, 0},
		{"docs/banned.md|docs/empty.md", `docs/banned.md:3: "synergy": voice.yaml bans`, 1},
		{"-", `-:1: "Synergy"`, 1},
		{elsewhere + "/a.md", "in 1 word", 0},
		{"--rules=other.yaml|docs/banned.md", `:1: "Fine"`, 1},
		{"mannered.md", "over the limit of 40", 1},
		{"--max=100|mannered.md", `"tapestry"`, 0},
		{"--max=101|mannered.md", "from 0 to 100", 2},
		{"--rules=broken.yaml|-", "broken.yaml:2", 2},
		{"--rules=absent.yaml|-", "absent.yaml", 2},
		{"logo.png", "logo.png is binary", 2},
		{"absent.md|docs|docs/empty.md", "docs/empty.md: scores 0", 2},
	} {
		var out bytes.Buffer
		exit := cli.Run(t.Context(), append([]string{"voice"}, strings.Split(c.args, "|")...), cli.Process{
			System: wire.System{Getenv: func(string) string { return "" }},
			In:     strings.NewReader("Synergy."), Out: &out, Err: &out,
		})
		if exit != c.exit || !strings.Contains(out.String(), c.want) {
			t.Errorf("voice %s: exit %d, %s\nwant exit %d, %s", c.args, exit, &out, c.exit, c.want)
		}
	}
}
