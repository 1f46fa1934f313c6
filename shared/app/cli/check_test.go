package cli_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/app/cli"
	"github.com/saturday/saturday/shared/repo/git/gittest"
	"github.com/saturday/saturday/shared/wire"
)

func TestCheckJudgesAPatch(t *testing.T) {
	repo := gittest.New(t, map[string]string{".saturday/config.yaml": "protected: [billing]\ncaps: {lines: 1}\n"})
	repo.Link("shortcut", ".github")
	broken := gittest.New(t, map[string]string{".saturday/config.yaml": "protcted: [billing]\n"})
	create := func(name string) string { return "--- /dev/null\n+++ b/" + name + "\n@@ -0,0 +1 @@\n+x\n" }
	env := map[string]string{"SATURDAY_HOME": t.TempDir()}
	for _, c := range []struct {
		args, diff, want string
		exit             int
	}{
		{"--json -", create("billing/a.go") + create("b.go"), `{"allowed":true,"reasons":[]}`, 0},
		{"--json -", "", `{"allowed":false,"reasons":["the patch cannot be read`, 1},
		{"-", create("go.mod"), "only a person would merge it", 0},
		{"-", create(".github/x"), "Refused:\n  \".github/x\": CI configuration", 1},
		{"- --repo=" + repo.Dir, create("a.go"), "Allowed.", 0},
		{"- --repo=" + repo.Dir, create("billing/a.go"), `protects "billing"`, 1},
		{"- --repo=" + repo.Dir, create("shortcut/x"), "symbolic link", 1},
		{"- --repo=" + repo.Dir, create("a.go") + create("b.go"), "the cap is 1", 1},
		{"- --repo=" + broken.Dir, create("a.go"), "config.yaml:1", 2},
		{"no-such.patch", "", "no-such.patch", 2},
	} {
		var out bytes.Buffer
		exit := cli.Run(t.Context(), append([]string{"check"}, strings.SplitN(c.args, " ", 2)...), cli.Process{
			System: wire.System{Getenv: func(name string) string { return env[name] }},
			In:     strings.NewReader(c.diff), Out: &out, Err: &out,
		})
		if exit != c.exit || !strings.Contains(out.String(), c.want) {
			t.Errorf("check %s: exit %d, %s\nwant exit %d, %s", c.args, exit, &out, c.exit, c.want)
		}
	}
}
