package commands_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/backend/codehost/codehosttest"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/repo/git/gittest"
)

func TestALaptopsBuildEndsInAPullRequest(t *testing.T) {
	t.Parallel()
	hub := codehosttest.Serve(t)
	hub.Configure(func(c *codehosttest.Config) { c.Undecided = 0 })
	remote := hub.Add("acme/shop", map[string]string{
		"README.md": "Read [one](docs/install.md).\nRead [two](docs/usage.md).\n", "docs/install.md": "# Install\n", "docs/usage.md": "# Usage\n",
		".saturday/config.yaml": "checks: [test]\n",
	})
	repo := gittest.Init(t)
	repo.Git("pull", "-q", remote.Dir, "main")
	repo.Git("remote", "add", "origin", "https://github.com/acme/shop") // only its name is read
	for _, name := range []string{"install", "usage"} {
		repo.Git("mv", "docs/"+name+".md", name+".md")
		repo.Git("commit", "-qm", "Move "+name)
	}

	env := []string{"PATH=" + os.Getenv("PATH"), "SATURDAY_HOME=" + t.TempDir(), "SATURDAY_GITHUB_API_URL=" + hub.URL}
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
	must(t, json.Unmarshal(run(0, "usage.md", "scout", "--json"), &told))
	first, second := told.Findings[0].ID, told.Findings[1].ID

	run(1, "needs a GitHub token", "build", first, "--pr")
	env = append(env, "SATURDAY_GITHUB_TOKEN="+hub.Token)

	// The owner's own commits are never pushed. The branch is kept, and can be opened once they are.
	run(1, "which GitHub does not have; push that first", "build", first, "--pr")
	run(1, "push that first", "build", first, "--pr")
	repo.Git("push", "-q", remote.Dir, "main")
	run(0, "A pull request waits for you", "build", first, "--pr")
	run(0, "A pull request waits for you", "build", first, "--pr")
	pulls := remote.PullRequests()
	if len(pulls) != 1 || remote.Git("rev-parse", pulls[0].Branch+"^{tree}") != repo.Git("rev-parse", pulls[0].Branch+"^{tree}") {
		t.Fatalf("want one pull request with the local branch's files, got %+v", pulls)
	}
	remote.Check(pulls[0].Head, "test", "failure")
	run(0, "A check failed on the pull request", "build", first)

	// With the setting, Confirm promises a pull request. This fix is on the next line, so it waits for the first.
	env = append(env, "SATURDAY_PULL_REQUESTS=true")
	run(0, "opens a pull request", "decide", second, "yes", "--dry-run")
	run(1, "Waiting for an earlier fix", "build", second)
	run(0, "A pull request waits for you", "build", second, "--now")

	remote.Merge(pulls[0].Number)
	run(0, "Done and merged", "build", first)
	run(0, "The pull request now conflicts with main", "build", second)
	repo.Git("pull", "-q", remote.Dir, "main")
	run(0, "", "scout")
	run(0, first, "findings", "--state", "shipped")
}
