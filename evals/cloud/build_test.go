package cloud

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/saturday/saturday/evals/cloud/rig"
	"github.com/saturday/saturday/shared/backend/codehost/codehosttest"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/config/stack"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/flow/learn"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/stage/build/buildtest"
	"github.com/saturday/saturday/shared/testenv"
)

const mended = "return file.Close()"

// fixer finds the flaw, and then builds its fix.
func fixer() modeltest.Script {
	find, fix := auditor(true), buildtest.Fix(buildtest.Edit{Path: "store.go", Old: flaw + "\n\treturn nil", New: mended})
	return func(request model.Request) modeltest.Turn {
		if building(request) {
			return fix(request)
		}
		return find(request)
	}
}

// building reports whether a request is from one of a build's phases.
func building(request model.Request) bool {
	objects := func(t model.Tool) bool {
		return t.Name == "rule" && strings.Contains(string(t.Schema), "agree or object")
	}
	return offers(request, "plan") || offers(request, "edit") || slices.ContainsFunc(request.Tools, objects)
}

// fitted is a stack with merging on, and a repository that holds what saturday init --github wrote for it.
func fitted(t *testing.T, r *rig.Rig, more map[string]string) (*rig.World, *codehosttest.Repo) {
	return fittedFor(t, r, fixer(), more)
}

func fittedFor(t *testing.T, r *rig.Rig, script modeltest.Script, more map[string]string) (*rig.World, *codehosttest.Repo) {
	w := r.Deploy(t, nil).SetUp(script)
	w.EnableActions()
	files := shop()
	maps.Copy(files, more)
	files[".github/workflows/ci.yml"] = "on: pull_request\njobs: {test: {runs-on: ubuntu-24.04, steps: [{run: make test}]}}\n"
	repo := w.GitHub.Add("acme/shop", files)
	w.GitHub.Configure(func(c *codehosttest.Config) { c.Undecided = 0 })
	w.Watch("Acme/Shop")
	w.Switch(switches.Merge, true)
	dir := w.Clone(repo)
	succeeds(t)(w.Saturday(dir, "init", "--github"))
	for _, name := range []string{repoconfig.File, ".github/workflows/" + fix.Workflow, ".github/workflows/" + learn.Workflow} {
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		files[name] = string(text)
	}
	repo.Commit(files)
	return w, repo
}

func succeeds(t *testing.T) func(string, error) string {
	return func(output string, err error) string {
		if t.Helper(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return output
	}
}

func says(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("no %q in:\n%s", word, text)
		}
	}
}

// wantBuild returns the build of the one finding.
func wantBuild(t *testing.T, w *rig.World, state record.BuildState, why string) *record.Build {
	t.Helper()
	b, err := record.Get[record.Build](t.Context(), w.DB, theFinding(t, w).Build)
	if err != nil || b.State != state || !strings.Contains(b.Why, why) {
		t.Fatalf("want a build that is %s (%s), got %+v, %v", state, why, b, err)
	}
	return b
}

func latest[T any](all []T) T { return all[len(all)-1] }

func yesToMerge(t *testing.T, r *rig.Rig) {
	testenv.SystemTool(t, "curl")
	testenv.SystemTool(t, "jq")
	w, repo := fitted(t, r, map[string]string{repoconfig.File: "lint: grep -q package store.go\n"})
	defer adoptEveryPrompt(t, w)()
	w.Tick()
	run, email := briefed(t, w)
	phone := w.Browser()
	page := phone.Open(w.Link(email, "Yes"))
	says(t, page.Text, "opens a pull request, and merges it")
	var twice sync.WaitGroup
	for range 2 {
		twice.Go(func() { phone.Submit(page, passphrase()) })
	}
	twice.Wait()
	w.Settle()
	dispatch := one(t, "dispatch, with no wait for the schedule", repo.Dispatches())

	repo.Commit(map[string]string{"NEWS": "The branch moves before the job starts.\n"})
	duplicate := dispatch
	duplicate.Run = repo.AddRun(dispatch.Commit, fix.Workflow, "queued")
	says(t, succeeds(t)(w.RunJob(repo, duplicate, false)), "Nothing to do")
	log := succeeds(t)(w.RunJob(repo, dispatch, true))
	says(t, log, "saturday: OK", "8/8", "The job ended: built")
	for _, private := range []string{"Close", "store.go", "planned", "stand-in-key", "X-Amz", "eyJ", "::"} {
		if strings.Contains(log, private) {
			t.Errorf("the job's log holds %q:\n%s", private, log)
		}
	}

	w.Settle()
	pull := one(t, "pull request, with no wait for the schedule", repo.PullRequests())
	wantBuild(t, w, record.BuildChecking, "")
	repo.Check(pull.Head, "test", "success")
	w.Age(5 * time.Minute)
	w.Publish()
	w.Publish()
	b := wantBuild(t, w, record.BuildMerged, "")
	code, _ := repo.File("main", "store.go")
	says(t, code, mended)
	if f := theFinding(t, w); f.State != finding.Shipped || b.Spent == 0 || run.Spent+b.Spent != w.Billed() {
		t.Errorf("the finding is %s; the scout spent %s and the build %s of %s", f.State, run.Spent, b.Spent, w.Billed())
	}
	says(t, one(t, "outcome", w.Resend.Sent()[1:]).Text, "GitHub confirms", b.Change.URL)
	one(t, "dispatch", repo.Dispatches())
	none(t, "issue", repo.Issues())
	dryDispatch(t, w, repo, strings.Contains(b.Lint, "passed"))
}

// dryDispatch should find a sandbox just if the build's linter did.
func dryDispatch(t *testing.T, w *rig.World, repo *codehosttest.Repo, linted bool) {
	calls := len(w.Model.Requests())
	repo.OnDispatch(func(d codehosttest.Dispatch) string {
		if log, err := w.RunJob(repo, d, false); err != nil {
			t.Error(log)
		}
		return "success"
	})
	report, _ := w.Saturday(t.TempDir(), "doctor", "--dispatch", repo.Name) // other checks are of no matter here
	says(t, report, map[bool]string{true: "acme/shop downloaded Saturday and signed in to the stack", false: "acme/shop signed in to the stack, but has no sandbox"}[linted])
	t.Log("the job had a sandbox:", linted)
	if len(w.Model.Requests()) != calls {
		t.Error("a dry run called the model")
	}
}

// buildsThatStop takes one finding through a pause, a job that dies, and a branch that is pushed to after its seal.
func buildsThatStop(t *testing.T, r *rig.Rig) {
	w, repo := fitted(t, r, nil)
	w.Tick()
	yes := func() {
		succeeds(t)(w.Saturday(t.TempDir(), "decide", theFinding(t, w).ID, "yes"))
		w.Sweep()
	}
	w.Switch(switches.Build, false)
	yes()
	none(t, "dispatch with build off", repo.Dispatches())
	w.Switch(switches.Build, true)
	w.Sweep()

	calls := len(w.Model.Requests())
	w.Switch(switches.Build, false)
	says(t, succeeds(t)(w.RunJob(repo, one(t, "dispatch", repo.Dispatches()), false)), "stopped")
	none(t, "call to the model with build off", w.Model.Requests()[calls:])
	w.Switch(switches.Build, true)
	w.Age(5 * time.Minute)
	w.Sweep()

	repo.SetRun(one(t, "new dispatch", repo.Dispatches()[1:]).Run, "timed_out")
	w.Age(5 * time.Minute)
	w.Sweep()
	wantBuild(t, w, record.BuildFailed, "timed_out")
	says(t, one(t, "outcome", w.Resend.Sent()[1:]).Subject, "The build failed")

	yes()
	succeeds(t)(w.RunJob(repo, latest(repo.Dispatches()), false))
	w.Settle()
	b := wantBuild(t, w, record.BuildChecking, "")
	repo.Check(repo.Push(b.Change.Branch, codehosttest.Change{Write: map[string]string{"store.go": "package shop\n"}}), "test", "success")
	w.Switch(switches.Merge, false)
	w.Age(5 * time.Minute)
	w.Publish()
	says(t, wantBuild(t, w, record.BuildWaiting, "seal").Why, "the merge switch is off")
	if code, _ := repo.File("main", "store.go"); code != shop()["store.go"] {
		t.Errorf("main has:\n%s", code)
	}
	says(t, one(t, "outcome", w.Resend.Sent()[2:]).Subject, "The pull request has changed")

	// The next run reads the build of a finding whose pull request is open.
	scoutForDrift(t, w, repo)
	if run := w.Runs()[0]; run.Topic != "drift" || run.Status != briefing.Quiet {
		t.Errorf("the run after it is %+v", run)
	}
}

func scoutForDrift(t *testing.T, w *rig.World, repo *codehosttest.Repo) {
	if _, failure := rig.Invoke[stack.Started](w.Stack, "Researcher", stack.Event{Task: stack.Scout, Repo: repo.Name, Topic: "drift"}); failure != nil {
		t.Fatal(failure)
	}
	w.Settle()
}

// autoShip lets a link drift twice: with the switch off, and then on.
func autoShip(t *testing.T, r *rig.Rig) {
	w, repo := fitted(t, r, map[string]string{
		repoconfig.File: "auto_ship: {enabled: true}\n", "docs/a.md": "See [install](install.md).\n", "docs/guide/install.md": "# Install\n",
	})
	scoutForDrift(t, w, repo)
	w.Sweep()
	none(t, "dispatch with autoship off", repo.Dispatches())
	one(t, "briefing", w.Resend.Sent())

	pages := dashboardOf(t, w)
	pages.turn(switches.AutoShip, true)
	repo.Commit(map[string]string{"docs/b.md": "See [usage](usage.md).\n", "docs/guide/usage.md": "# Usage\n"})
	answered := 0
	w.Meanwhile = func() {
		failure := errors.Join(fire(w, "Sweeper"), fire(w, "Gatekeeper"))
		for _, d := range repo.Dispatches()[answered:] {
			answered++
			_, err := w.RunJob(repo, d, false)
			failure = errors.Join(failure, err)
		}
		for _, pull := range repo.PullRequests() {
			repo.Check(pull.Head, "test", "success")
		}
		if failure != nil {
			t.Error(failure)
		}
	}
	scoutForDrift(t, w, repo)
	text, _ := repo.File("main", "docs/b.md")
	says(t, text, "guide/usage.md")
	says(t, one(t, "briefing", w.Resend.Sent()[1:]).Text, repo.PullRequests()[0].URL)
	says(t, pages.follow(pages.inbox(), "Activity").Text, "Done and merged", "started automatically")
	pages.turn(switches.AutoShip, false)
}

func fire(w *rig.World, function string) error {
	if failure := w.Fire(function, time.Now()); failure != nil {
		return failure
	}
	return nil
}
