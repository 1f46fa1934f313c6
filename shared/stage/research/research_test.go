package research_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/check/evidence"
	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/llm/repotools"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/stage/research"
)

type hideToken struct{}

func (hideToken) Mask(text string) string { return strings.ReplaceAll(text, "tok_123", redact.Mask) }

const (
	inA    = `[{"path": "a.py", "line": 1, "quote": "run(sql + name)"}]`
	inB    = `[{"path": "b.py", "line": 1, "quote": "run(sql + city)"}]`
	absent = `[{"path": "a.py", "quote": "no such line"}]`
)

var finish = model.Call{Name: "finish", Arguments: `{"complete": true}`}

func report(title, evidence string) model.Call {
	return model.Call{Name: "report_finding", Arguments: fmt.Sprintf(
		`{"title": %q, "body": "A customer can run any SQL, which leaks every order.", "fix": "Bind it.", "severity": "high", "evidence": %s}`, title, evidence)}
}

// study runs one session on a.py. The model makes the calls of each turn, and then finishes.
func study(t *testing.T, turns ...[]model.Call) *research.Session {
	t.Helper()
	code := snapshot.FromFiles(map[string]string{
		"a.py": "run(sql + name)\nkey = 'tok_123'\n" + strings.Repeat(" ", 1_300) + "late()\n", "b.py": "run(sql + city)\n",
	})
	var script []modeltest.Turn
	for _, calls := range append(turns, []model.Call{finish}) {
		script = append(script, modeltest.Turn{Calls: calls})
	}
	r := research.Researcher{
		Evidence: evidence.Checker{Code: code, Mask: hideToken{}}, Explorer: repotools.Of(code, hideToken{}), Harness: harness.New(research.Prompts()...),
		Agent: agent.New(agent.Config{Model: model.Choice{Model: modeltest.Sequence(script...)}, Budget: &agent.Budget{}}),
	}
	slice := coverage.Slice{Parts: []coverage.Part{{Read: coverage.Read{Path: "a.py", From: 1, To: 3, Lines: 3}}}}
	s, err := r.Begin(t.Context(), research.Assignment{Topic: topic.Topic{Name: "security"}, Slice: slice, Files: code.Entries(), MaxTurns: 9})
	if err == nil {
		err = r.Run(t.Context(), s)
	}
	if err != nil || s.Conversation.End != agent.Finished {
		t.Fatalf("%v, %+v", err, s.Conversation)
	}
	return s
}

func TestTheOpeningHoldsTheWholeSliceMaskedAndOutlinesTheRest(t *testing.T) {
	s := study(t)
	opening := s.Conversation.Messages[0].Text
	for text, want := range map[string]bool{"1\trun(sql + name)": true, "late()": true, "b.py": true, "sql + city": false, "tok_123": false} {
		if strings.Contains(opening, text) != want {
			t.Errorf("%q is in the opening: %t", text, !want)
		}
	}
	if got := fmt.Sprint(s.Conversation.Shown); got != "[{a.py 1 3 3}]" {
		t.Errorf("shown: %s", got)
	}
}

func TestAReportIsReadGenerously(t *testing.T) {
	const words = `"title": "SQL injection", "body": "A customer can run any SQL."`
	for arguments, severity := range map[string]finding.Severity{
		`{` + words + `, "severity": "critical", "evidence": ` + inA + `}`:                                                   finding.Urgent,
		`{` + words + `, "severity": "Minor.", "confidence": 0.9, "evidence": ` + inA + `}`:                                  finding.Low,
		`{` + words + `, "severity": 7, "fix": null, "evidence": {"file": "./a.py", "line": "1-2", "quote": "run(sql + n"}}`: finding.Medium,
		`{` + words + `, "evidence": ` + fmt.Sprintf("%q", inA) + `}`:                                                        finding.Medium,
		`{"description": "A customer can inject SQL.", "path": "a.py", "line": 1, "quote": "run(sql + name)"}`:               finding.Medium,
	} {
		s := study(t, []model.Call{{Name: "report_finding", Arguments: arguments}})
		if got := s.Standing(); len(got) != 1 || got[0].Severity != severity || got[0].Evidence[0].Where() != "a.py:1" || !s.Sound() {
			t.Errorf("%s gave %+v, refused %v", arguments, s.Claims, s.Refused)
		}
	}
}

func TestNoReportIsLostOrDoubled(t *testing.T) {
	garbled := model.Call{Name: "report_finding", Arguments: `{"title": "SQL inj`}
	for name, c := range map[string]struct {
		turns                     [][]model.Call
		claims, standing, refused int
	}{
		"after finish":          {[][]model.Call{{finish, report("SQL injection", inA)}}, 1, 1, 0},
		"one title, two files":  {[][]model.Call{{report("SQL injection", inA), report("SQL injection", inB)}}, 2, 2, 0},
		"repeated":              {[][]model.Call{{report("SQL injection", inA)}, {report("sql injection", inA)}}, 1, 1, 0},
		"corrected":             {[][]model.Call{{report("SQL injection", absent)}, {report("SQL injection", inA)}}, 1, 1, 0},
		"failed, then let go":   {[][]model.Call{{report("SQL injection", absent), report("SQL injection", inB)}}, 2, 1, 0},
		"garbled":               {[][]model.Call{{garbled, report("SQL injection", inB)}}, 1, 1, 1},
		"garbled, then retried": {[][]model.Call{{garbled}, {report("SQL injection", inA)}}, 1, 1, 0},
	} {
		s := study(t, c.turns...)
		if len(s.Claims) != c.claims || len(s.Standing()) != c.standing || len(s.Refused) != c.refused || s.Sound() != (c.refused == 0) {
			t.Errorf("%s: %d claims, %d standing, %d refused", name, len(s.Claims), len(s.Standing()), len(s.Refused))
		}
	}
}

func TestTheModelIsToldAtOnceOfAnAllClear(t *testing.T) {
	s := study(t, []model.Call{{Name: "report_finding", Arguments: `{"title": "Auth works as expected", "body": "Auth works as expected.", "evidence": ` + inA + `}`}})
	if result := s.Conversation.Messages[2].Results[0]; !result.Failed || !strings.Contains(result.Text, "nothing is wrong") || len(s.Standing()) > 0 {
		t.Errorf("it was told: %+v", result)
	}
}
