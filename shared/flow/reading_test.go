package flow_test

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

func opus() model.Price {
	price, _ := model.ListPrice("anthropic/claude-opus-5-6")
	return price
}

// generated makes files of about that size, ten to a folder. Each ends in a mark of its own, by which filesShown knows it.
func generated(version string, count, bytes int) map[string]string {
	files := map[string]string{}
	for i := range count {
		files[fmt.Sprintf("p%d/f%d.go", i/10, i)] = strings.Repeat("// padding padding\n", bytes/19) + fmt.Sprintf("var end%d = %q\n", i, version)
	}
	return files
}

var endMark = regexp.MustCompile(`var end\d+ `)

// filesShown is the generated files whose last line was put before a model in the latest run.
func (r *rig) filesShown() map[string]bool {
	seen := map[string]bool{}
	for _, request := range r.requests {
		for _, mark := range endMark.FindAllString(shown(request), -1) {
			seen[mark] = true
		}
	}
	return seen
}

func (r *rig) openings(containing string) (count int) {
	for _, request := range r.requests {
		if len(request.Messages) == 1 && strings.Contains(request.Messages[0].Text, containing) {
			count++
		}
	}
	return count
}

// finishWithin repeats a scout until it is quiet, and returns how often each file was shown.
func (r *rig) finishWithin(runs int, topic string) map[string]int {
	r.Helper()
	seen := map[string]int{}
	for range runs {
		told := r.scout(topic)
		for file := range r.filesShown() {
			seen[file]++
		}
		if told.Spent > told.Cap || (told.Status == briefing.Quiet) != (told.Coverage.Read == told.Coverage.Files) {
			r.Fatalf("it spent %s of %s, and is %s:\n%s", told.Spent, told.Cap, told.Status, told.Coverage)
		}
		if told.Status == briefing.Quiet {
			return seen
		}
	}
	r.Fatalf("%d runs did not finish the reading", runs)
	return nil
}

func TestALargeRepositoryIsFinishedOverSeveralRuns(t *testing.T) {
	files := generated("a", 150, 2_000)
	files["long.go"] = strings.Repeat("// line\n", 12_000) + "var end999 = 0\n"
	r := newRig(t, files)
	r.researcher, r.price, r.caps.Scout, r.parallel = always(calls(finish(true))), opus(), money.Dollar, 4
	seen := r.finishWithin(12, "correctness")
	if len(seen) != len(files) || slices.Max(slices.Collect(maps.Values(seen))) != 1 || r.turn("correctness").Done.IsZero() {
		t.Errorf("%d of %d files were shown; the topic is %+v", len(seen), len(files), r.turn("correctness"))
	}
	if sent := len(r.resend.Sent()); sent != 1 {
		t.Errorf("a cap that only slows progress was told %d times", sent)
	}
}

func TestACappedTopicLetsTheNextGoFirst(t *testing.T) {
	r := newRig(t, generated("a", 150, 2_000))
	r.researcher, r.price, r.caps.Scout = always(calls(finish(true))), opus(), money.Dollar
	if first, second := r.scout(""), r.scout(""); first.Topic != "correctness" || second.Topic != "security" {
		t.Errorf("the runs studied %s, then %s", first.Topic, second.Topic)
	}
}

func TestEveryChangeIsShownOrCarriedForward(t *testing.T) {
	r := newRig(t, generated("before", 300, 1_000))
	r.scout("")
	r.git.Commit(generated("after", 300, 1_000))
	r.researcher, r.price, r.caps.Scout = always(calls(finish(true))), opus(), money.Dollar
	told := r.scout("changes")
	first := r.filesShown()
	if c := told.Coverage; told.Status != briefing.Incomplete || c.Files != 300 || c.Read != len(first) || len(c.Unread) != 300-c.Read {
		t.Fatalf("%d changes were shown, and the run is %s: %s", len(first), told.Status, c)
	}
	if rest := r.finishWithin(15, "changes"); len(first)+len(rest) != 300 {
		t.Errorf("%d changes were shown, and later %d", len(first), len(rest))
	}
}

func TestADeletionIsOwedUntilItIsReviewed(t *testing.T) {
	r := newRig(t, map[string]string{"app.py": "import guard\n", "guard.py": "def check(user): pass\n"})
	r.scout("")
	r.git.Git("rm", "-q", "guard.py")
	r.git.Git("commit", "-m", "Tidy up")
	r.researcher = always(modeltest.Turn{Stop: model.Refused})
	r.want(r.scout("changes"), briefing.Incomplete, 1)
	r.researcher = always(calls(finish(true)))
	r.want(r.scout("changes"), briefing.Quiet, 1)
	for _, want := range []string{`<deleted path="guard.py">`, "def check(user)", "Tidy up"} {
		r.contains(shown(r.requests[0]), want)
	}
	if r.scout("changes"); len(r.requests) > 0 {
		t.Error("the deletion was reviewed twice")
	}
}

func TestWhatIsNotShownIsListed(t *testing.T) {
	r := newRig(t, map[string]string{
		"app/vendors/views.py": "var end1 = 0\n", "vendor/lib/lib.go": "var end2 = 0\n", "wide.js": strings.Repeat("x\n", 9) + strings.Repeat("x", 1_300) + "; var end3 = 0\n",
		"small.ipynb": strings.Repeat("x", 90_000) + " var end4 = 0", "large.ipynb": strings.Repeat("x", 400_000) + " var end5 = 0",
	})
	r.researcher = func(request model.Request) modeltest.Turn {
		return []modeltest.Turn{calls(open("read", "large.ipynb")), calls(finish(true))}[turnOf(request)]
	}
	told := r.scout("correctness")
	want := []coverage.Unread{{Path: "large.ipynb", Reason: "has a line too long to show"}, {Path: "vendor/lib/lib.go", Reason: "vendored code"}}
	if seen := slices.Sorted(maps.Keys(r.filesShown())); fmt.Sprint(seen) != "[var end1  var end3  var end4 ]" || !slices.Equal(told.Coverage.Unread, want) {
		t.Errorf("shown: %q; unread: %v", seen, told.Coverage.Unread)
	}
	r.contains(told.Markdown(), "vendor/lib/lib.go`: vendored code")

	r.git.Commit(map[string]string{"large.ipynb": strings.Repeat("y", 400_000)})
	r.want(r.scout("changes"), briefing.Incomplete, 1)
	r.want(r.scout("changes"), briefing.Quiet, 1)
}

func TestSlicesShrinkToFitASmallContext(t *testing.T) {
	r := newRig(t, generated("a", 30, 2_000))
	r.researcher = func(request model.Request) modeltest.Turn {
		if len(endMark.FindAllString(shown(request), -1)) > 6 {
			return modeltest.Turn{Stop: model.Overflow}
		}
		return calls(finish(true))
	}
	if told := r.scout("correctness"); told.Status != briefing.Quiet || told.Coverage.Read != 30 {
		t.Errorf("%s", told.Markdown())
	}
}

func TestOneConversationLooksAcrossTheSlices(t *testing.T) {
	files := generated("a", 20, 4_000)
	files["README.md"] = "It retries three times.\n"
	r := newRig(t, files)
	r.researcher, r.parallel = always(calls(model.Call{Name: "finish", Arguments: `{"complete": true, "notes": "Sizes are in cents."}`})), 4
	r.want(r.scout("correctness"), briefing.Quiet, 0)
	last := shown(r.requests[len(r.requests)-1])
	r.contains(last, "Sizes are in cents.")
	r.contains(last, "It retries three times.")
	if n := r.openings("Two places that disagree: a writer"); n != 1 {
		t.Errorf("%d conversations looked across the slices", n)
	}
}

func TestASliceThatYieldedMuchGetsAnotherLook(t *testing.T) {
	r := newRig(t, shop())
	create := closeIgnored().citing(finding.Evidence{Path: "store.go", Quote: "os.Create(path)"})
	create.Title, create.Body = "Saving truncates the old file first", "A crash in the middle loses the earlier orders."
	r.researcher = reports("store.go", closeIgnored(), injection(), create)
	r.want(r.scout("correctness"), briefing.Briefed, 1, finding.Kept, finding.Kept, finding.Kept)
	if again, third := r.openings("- "+create.Title), r.openings("Two readers have been"); again != 1 || third != 0 {
		t.Errorf("%d further looks were told what is known, and there were %d third looks", again, third)
	}
}

func TestAClaimThatWasNotHeardIsHeardFirstInTheNextRun(t *testing.T) {
	r := newRig(t, map[string]string{"store.go": storeGo, "api.go": "func write(f File, q string) error\n"})
	r.scout("")
	r.git.Commit(map[string]string{"api.go": "func write(q string, f File) error\n"})
	broken := closeIgnored().citing(finding.Evidence{Path: "store.go", Quote: "return write(file, query)"})
	broken.Title, broken.Body = "Save passes write's arguments in the wrong order", "The signature changed, so this call fails."
	r.researcher, r.judge = reports("store.go", broken), always(modeltest.Turn{Status: http.StatusInternalServerError})
	r.want(r.scout("changes"), briefing.Incomplete, 1, finding.Unproven)

	r.researcher, r.judge = reports("store.go", injection()), nil
	r.want(r.scout("security"), briefing.Briefed, 2, finding.Kept, finding.Kept)
	r.contains(shown(r.requests[len(r.requests)-2]), "# The claim\n")
	r.contains(shown(r.requests[len(r.requests)-2]), broken.Title)
	if told := r.scout("security"); len(told.Findings) > 0 {
		t.Errorf("it was carried again: %v", told.Findings)
	}
}

func TestTheSecondPassSeesWhatAChangeRemovedAndWhy(t *testing.T) {
	r := newRig(t, map[string]string{"limit.py": "MAX_UPLOAD_MB = 500\n"})
	r.scout("")
	old := r.git.Git("rev-parse", "HEAD")
	r.git.Commit(map[string]string{"limit.py": "# Deliberate.\nMAX_UPLOAD_MB = 5\n"})
	r.git.Git("commit", "--amend", "-m", "Fix a typo")
	lowered := closeIgnored().citing(finding.Evidence{Path: "limit.py", Quote: "MAX_UPLOAD_MB = 5"}, finding.Evidence{Path: "limit.py", Quote: "MAX_UPLOAD_MB = 500", Commit: old})
	lowered.Title, lowered.Body = "The upload limit was lowered by mistake", "Ordinary videos now fail to upload."
	r.researcher = reports("limit.py", lowered)
	r.want(r.scout("changes"), briefing.Briefed, 1, finding.Kept)
	opening := shown(r.requests[len(r.requests)-1])
	r.contains(opening, "-1\tMAX_UPLOAD_MB = 500")
	r.contains(opening, "Fix a typo")
}

func TestTrueReportsOfEveryShapeAreKept(t *testing.T) {
	r := newRig(t, map[string]string{"a.go": "db.Query(sql + name)\nclose(queue)\n", "b.go": "db.Query(sql + city)\nos.RemoveAll(backup + name)\n"})
	at := func(file, quote, title, body string, severity finding.Severity) claim {
		return claim{Title: title, Body: body, Fix: "Fix it.", Severity: severity, Evidence: []finding.Evidence{{Path: file, Quote: quote}}}
	}
	r.researcher = reports("a.go",
		at("a.go", "sql + name", "SQL injection", "The value is joined into the query, so a customer can run any SQL.", finding.Medium),
		at("b.go", "sql + city", "SQL injection", "The value is joined into the query, so a customer can run any SQL.", finding.Medium),
		at("a.go", "close(queue)", "Shutdown closes the job queue while Push may be sending, which panics", `Go 1.22 then stops with "send on closed channel and no retry".`, finding.Low),
		at("b.go", "os.RemoveAll", "checkout .. deletes a whole backup", "The name is not checked, so the parent folder is lost.", "Critical"))
	told := r.scout("correctness")
	r.want(told, briefing.Briefed, 1, finding.Kept, finding.Kept, finding.Kept, finding.Kept)
	r.contains(told.Calls()[0].Title, "deletes a whole backup")
}

func TestARunAimedAtAFolderReadsOnlyThatAndLeavesTheTopicDue(t *testing.T) {
	r := newRig(t, generated("a", 30, 100))
	r.researcher = always(calls(finish(true)))
	told := r.aimed("", record.Aim{Paths: []string{"p1"}})
	if len(r.filesShown()) != 10 || told.Coverage.Files != 10 || told.Status != briefing.Quiet || !r.turn("correctness").Done.IsZero() {
		t.Fatalf("%d files were shown:\n%s", len(r.filesShown()), told.Markdown())
	}
	if r.scout(""); len(r.filesShown()) != 20 || r.turn("correctness").Done.IsZero() {
		t.Errorf("the next run was shown %d files", len(r.filesShown()))
	}
}

func TestReviewingABranchLeavesTheBaselineAndTheFindingsAlone(t *testing.T) {
	files := generated("a", 3, 100)
	files["store.go"] = storeGo
	r := newRig(t, files)
	r.researcher = reports("store.go", injection())
	id, before := r.scout("security").Findings[0].ID, must(r.DB.Repo(t.Context(), repoID))
	r.git.Commit(map[string]string{"store.go": "package shop\nvar end7 = 0\n"})
	r.researcher = always(calls(finish(true)))
	r.want(r.aimed("", record.Aim{Base: before.Reviewed.Commit}), briefing.Quiet, 1)
	if after := must(r.DB.Repo(t.Context(), repoID)); len(r.filesShown()) != 1 || after.Reviewed != before.Reviewed || r.finding(id).State != finding.Waiting {
		t.Errorf("%d files were shown, the baseline is %v, and the finding is %s", len(r.filesShown()), after.Reviewed, r.finding(id).State)
	}
}

func TestAQuestionIsStudiedEachTimeItIsAsked(t *testing.T) {
	r := newRig(t, shop())
	r.researcher = always(calls(finish(true)))
	for range 2 {
		r.want(r.aimed("", record.Aim{Ask: "Can an order be saved twice?"}), briefing.Quiet, 0)
		if r.openings("Can an order be saved twice?") != 1 || !r.turn("correctness").Done.IsZero() {
			t.Fatalf("%d calls; correctness is %+v", len(r.requests), r.turn("correctness"))
		}
	}
}
