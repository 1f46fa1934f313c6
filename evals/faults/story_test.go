package faults

import (
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/stage/build/buildtest"
)

// The story is a repository with four defects, a model that finds them all, and an answer to each.

type files = map[string]string

const workflow = ".github/workflows/" + fix.Workflow

func shop() files {
	return files{
		"total.go":      "package shop\n\nfunc Total(a, b int) int { return a - b }\n",
		"save.go":       "package shop\n\nfunc Save(file *os.File) { defer file.Close() }\n",
		"query.go":      "package shop\n\nfunc Query(id string) string { return \"SELECT * FROM orders WHERE id = \" + id }\n",
		workflow:        "name: build\n\npermissions: write-all\non:\n  workflow_dispatch:\n    inputs:\n      id:\n        required: true\n",
		repoconfig.File: "checks: [test]\n",
	}
}

// defect is what the model reports, and what the owner makes of it.
type defect struct {
	Title    string             `json:"title"`
	Body     string             `json:"body"`
	Fix      string             `json:"fix"`
	Severity finding.Severity   `json:"severity"`
	Evidence []finding.Evidence `json:"evidence"`

	answer finding.Answer
	// builds and issues are how many of each the answer must lead to.
	builds, issues int
}

func defects() []defect {
	at := func(path, quote string) []finding.Evidence {
		return []finding.Evidence{{Path: path, Line: 3, Quote: quote}}
	}
	return []defect{{
		"Total subtracts", "Total takes the second amount from the first, so every bill is wrong.", "Add them.",
		finding.High, at("total.go", "return a - b"), finding.Yes, 1, 0,
	}, {
		"Workflow may write everything", "The token has every permission, so a bad dependency can push to any branch.", "Grant only read.",
		finding.High, at(workflow, "permissions: write-all"), finding.Yes, 0, 1,
	}, {
		"SQL injection through the order id", "The id is joined into the query unescaped, so a customer can run any SQL.", "Use a parameter.",
		finding.High, at("query.go", `WHERE id = " + id`), finding.Other, 0, 1,
	}, {
		"Close error ignored", "Save ignores the error from Close, so a failed write goes unnoticed.", "Return it.",
		finding.Medium, at("save.go", "defer file.Close()"), finding.No, 0, 0,
	}}
}

// researcher reads every file and reports the defects. Like the other scripts it keeps no state, so it can be resumed.
func researcher(found ...defect) modeltest.Script {
	return func(request model.Request) modeltest.Turn {
		var calls []model.Call
		if len(request.Messages) == 1 {
			for _, d := range defects() {
				calls = append(calls, modeltest.Call("read", map[string]string{"path": d.Evidence[0].Path}))
			}
			return buildtest.Turn(calls...)
		}
		for _, d := range found {
			calls = append(calls, modeltest.Call("report_finding", d))
		}
		return buildtest.Turn(append(calls, modeltest.Call("finish", map[string]bool{"complete": true}))...)
	}
}

// cast plays every stage.
func cast(research modeltest.Script) map[string]modeltest.Script {
	say := func(turn modeltest.Turn) modeltest.Script { return func(model.Request) modeltest.Turn { return turn } }
	return map[string]modeltest.Script{
		"research": research,
		"judge":    say(buildtest.Rule("confirmed", "Nothing guards it.")),
		"brief":    say(modeltest.Turn{Text: "Total subtracts, so every bill is wrong."}),
		"build":    buildtest.Fix(buildtest.Edit{Path: "total.go", Old: "a - b", New: "a + b"}),
	}
}
