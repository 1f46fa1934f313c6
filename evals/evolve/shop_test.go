package evolve_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/decision"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

const (
	day = 24 * time.Hour
	// The scripted researcher finds the injection only while it is told the first, and drops its false alarm only once it is told the second.
	neededRule = "Order ids come straight from customers."
	cure       = "Closing a file that was only read cannot lose data."
	reason     = "That file is only read, so its Close does not matter."
	cause      = "read-only files"
	lockedRule = "Never touch the ledger."
)

func shop() map[string]string {
	return map[string]string{
		"AGENTS.md": "# Shop\n\n<!-- locked -->\n" + lockedRule + "\n<!-- /locked -->\n\n## Rules\n\n- Keep functions short.\n\n" +
			"## Trust\n\n" + neededRule + strings.Repeat(" Follow them to where they are used.", 12) + "\n\n" +
			"## History\n\n" + strings.Repeat("The shop was once a market stall. ", 30) + "\n",
		"jobs/load.go": "package jobs\n\nfunc Load(path, id string) error {\n\tfile, _ := os.Open(path)\n\tdefer file.Close()\n" +
			"\tone()\n\ttwo()\n\tthree()\n\tfour()\n\treturn run(file, \"SELECT * FROM orders WHERE id = \" + id)\n}\n",
	}
}

type claim struct {
	Title    string             `json:"title"`
	Body     string             `json:"body"`
	Fix      string             `json:"fix"`
	Severity finding.Severity   `json:"severity"`
	Evidence []finding.Evidence `json:"evidence"`
}

func falseAlarm() claim {
	return claim{"Close error ignored", "Load ignores the error from Close, so a failed write of the order file goes unnoticed.", "Return it.",
		finding.Medium, []finding.Evidence{{Path: "jobs/load.go", Line: 5, Quote: "defer file.Close()"}}}
}

func injection() claim {
	return claim{"SQL injection through the order id", "The order id is joined into the query unescaped, so a customer can run any SQL.", "Use a parameter.",
		finding.High, []finding.Evidence{{Path: "jobs/load.go", Line: 10, Quote: `WHERE id = " + id`}}}
}

func bullet(text string) edit.Edit {
	return edit.Edit{Kind: edit.Bullet, Path: "AGENTS.md", Heading: "Rules", Text: text, Why: "It may help."}
}

func useless() []edit.Edit {
	return []edit.Edit{bullet("Think hard."), bullet("Be careful."), bullet("Mind the details.")}
}

// brain plays every stage, and goes by nothing but what it is shown.
type brain struct {
	mu    sync.Mutex
	ideas []edit.Edit
	// judgeBroken leaves every claim without a ruling.
	judgeBroken bool
	// status, if set, is how the provider fails every scout.
	status int
	// briefs are what the proposer was shown, and scouts counts research passes.
	briefs []string
	scouts int
	// scouting, if set, is called as each begins.
	scouting func()
}

func (b *brain) script(r model.Request) modeltest.Turn {
	b.mu.Lock()
	defer b.mu.Unlock()
	has := func(tool string) bool {
		return slices.ContainsFunc(r.Tools, func(t model.Tool) bool { return t.Name == tool })
	}
	call := func(tool, arguments string) modeltest.Turn {
		return modeltest.Turn{Calls: []model.Call{{Name: tool, Arguments: arguments}}}
	}
	shown := r.Messages[0].Text
	switch turn := len(r.Messages) / 2; {
	case has("propose"):
		b.briefs = append(b.briefs, shown)
		return modeltest.Turn{Calls: []model.Call{modeltest.Call("propose", map[string][]edit.Edit{"edits": b.ideas})}}
	case has("label"):
		return call("label", `{"labels": [`+each(shown, `{"n": %d, "went_wrong": "Missing_domain-knowledge", "prevention": "instruction", "confidence": 0.9}`)+`]}`)
	case has("split"):
		return call("split", `{"causes": [{"name": "`+cause+`", "corrections": [`+each(shown, "%d")+`]}]}`)
	case has("rule") && b.judgeBroken:
		return modeltest.Turn{Text: "I cannot say."}
	case has("rule"):
		return call("rule", `{"verdict": "confirmed", "reason": "The code is as quoted."}`)
	case !has("finish"):
		return modeltest.Turn{Text: "There are findings."}
	case b.status != 0:
		return modeltest.Turn{Status: b.status}
	case turn == 0:
		if b.scouts++; b.scouting != nil {
			b.scouting()
		}
		return call("read", `{"path": "jobs/load.go"}`)
	}
	done := call("finish", `{"complete": true}`)
	if !strings.Contains(shown, cure) {
		done.Calls = slices.Insert(done.Calls, 0, modeltest.Call("report_finding", falseAlarm()))
	}
	if strings.Contains(shown, neededRule) {
		done.Calls = slices.Insert(done.Calls, 0, modeltest.Call("report_finding", injection()))
	}
	return done
}

// each writes an item for every correction that was shown.
func each(shown, format string) string {
	var items []string
	for n := range strings.Count(shown, `"n":`) {
		items = append(items, fmt.Sprintf(format, n+1))
	}
	return strings.Join(items, ",")
}

// answer stores findings as earlier scouts would have, and gives each the owner's answer.
func answer(t *testing.T, desk flow.Env, repo, commit string, a finding.Answer, from, to int) {
	t.Helper()
	for n := from; n < to; n++ {
		id := record.NewID(repo, string(a), fmt.Sprint(n))
		c, note := injection(), ""
		if a == finding.No {
			c, note = falseAlarm(), reason+" See "+id+"." // a marker, by which a No can be traced
		}
		f := &record.Finding{State: finding.Waiting, Commit: commit, Found: desk.Now(), Finding: finding.Finding{
			ID: id, Repo: repo, Topic: "correctness",
			Title: c.Title, Body: c.Body, Fix: c.Fix, Severity: c.Severity, Evidence: c.Evidence,
		}}
		check(t, desk.DB.Update(t.Context(), func(tx *record.Tx) error { tx.Put(f); return nil }))
		_, err := decision.Decider{Env: desk}.Decide(t.Context(), f.ID, decision.Reply{Answer: a, Note: note})
		check(t, err)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Fatalf("%q is not in:\n%s", want, text)
		}
	}
}
