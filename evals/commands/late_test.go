package commands_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/repo/git/gittest"
	"github.com/saturday/saturday/shared/stage/build/buildtest"
)

func TestAYesGivenWithNoModelIsBuiltOnceOneIsNamed(t *testing.T) {
	repo := gittest.New(t, map[string]string{"README.md": "Read [this](docs/lost.md).\n", "docs/index.md": "# Docs\n"})
	server := modeltest.Serve(t, buildtest.Fix(buildtest.Edit{Path: "README.md", Old: "docs/lost.md", New: "docs/index.md"}))
	env := []string{"PATH=" + os.Getenv("PATH"), "SATURDAY_HOME=" + t.TempDir(), "SATURDAY_MODEL_URL=" + server.URL}
	run := func(exit int, want string, args ...string) []byte {
		t.Helper()
		var errs strings.Builder
		command := exec.CommandContext(t.Context(), "saturday", args...)
		command.Env, command.Dir, command.Stderr = env, repo.Dir, &errs
		out, err := command.Output()
		if command.ProcessState.ExitCode() != exit || !strings.Contains(string(out)+errs.String(), want) {
			t.Fatalf("%v gave %v, want exit status %d and %q:\n%s%s", args, err, exit, want, out, &errs)
		}
		return out
	}
	var told briefing.Briefing
	must(t, json.Unmarshal(run(0, "lost.md", "scout", "--json"), &told))
	id := told.Findings[0].ID

	run(0, "saturday build "+id, "decide", id, "yes")
	run(1, "needs a model", "build", id)
	run(1, "no longer waiting", "decide", id, "no")
	run(0, "Its seal is valid, and it passed the write policy and the audits", "build", id, "--model", "compatible/script")
	calls := len(server.Requests())
	run(0, "Its seal is valid, and it passed the write policy and the audits", "build", id, "--model", "compatible/script")
	if again := len(server.Requests()) - calls; again > 0 {
		t.Errorf("asking again made %d more calls", again)
	}
}
