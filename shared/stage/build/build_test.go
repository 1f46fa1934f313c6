package build_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/repo/patch"
	"github.com/saturday/saturday/shared/repo/sandbox"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact/gitleaks"
	"github.com/saturday/saturday/shared/stage/build"
	"github.com/saturday/saturday/shared/stage/build/buildtest"
)

type edit = buildtest.Edit

var (
	mask     = sync.OnceValue(gitleaks.New)
	fix      = edit{Path: "sum.go", Old: "a - b", New: "a + b"}
	lintCall = model.Call{Name: "lint", Arguments: "{}"}
	diffCall = model.Call{Name: "diff", Arguments: "{}"}
	turn     = buildtest.Turn
)

func files() map[string]string {
	return map[string]string{"sum.go": "package sum\n\nfunc Sum(a, b int) int { return a - b }\n", "sum_test.go": "package sum // 2+2=4\n"}
}

func begin() *build.State {
	return build.Begin(finding.Finding{Title: "Sum subtracts", Evidence: []finding.Evidence{{Path: "sum.go", Line: 3, Quote: "a - b"}}}, "keep the name")
}

func runner(script modeltest.Script) agent.Agent {
	return agent.New(agent.Config{Model: model.Choice{Model: script}, Budget: &agent.Budget{}})
}

// builder has a linter that fails for as long as Sum subtracts.
func builder(files map[string]string, script modeltest.Script) build.Builder {
	b := build.Builder{
		Base: snapshot.FromFiles(files), Mask: mask(),
		Harness: harness.New(harness.File{Path: "AGENTS.md", Text: "Use tabs."}),
		Lint: func(ctx context.Context, code *snapshot.Snapshot) (sandbox.Result, error) {
			text, _ := code.Text(ctx, "sum.go")
			return sandbox.Result{Ran: true, Passed: !strings.Contains(text, "a - b")}, nil
		},
	}
	if script != nil {
		b.Writer = runner(script)
	}
	return b
}

// when plays script in the phases that offer tool, and a plain fix in the others.
func when(tool string, script modeltest.Script) modeltest.Script {
	return func(r model.Request) modeltest.Turn {
		if buildtest.Offers(r, tool) {
			return script(r)
		}
		return buildtest.Fix(fix)(r)
	}
}

func run(t *testing.T, b build.Builder, s *build.State, want build.Outcome) *build.State {
	t.Helper()
	if err := b.Run(t.Context(), s); err != nil || s.Outcome != want || (len(s.Patch) > 0) != (want == build.Built) {
		t.Fatalf("%s (%s), %v; want %s\n%s", s.Outcome, s.Why, err, want, s.Patch)
	}
	return s
}

// written returns the files that the patch writes.
func written(t *testing.T, b build.Builder, s *build.State) map[string]string {
	t.Helper()
	p, err := patch.Parse(s.Patch)
	if err != nil {
		t.Fatal(err)
	}
	changes, err := p.Apply(t.Context(), b.Base)
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string]string{}
	for _, c := range changes {
		texts[c.Path] = string(c.Data)
	}
	return texts
}

func TestEightFreshPhases(t *testing.T) {
	var openings []model.Request
	watch := func(r model.Request) modeltest.Turn {
		if len(r.Messages) == 1 {
			openings = append(openings, r)
		}
		reply := buildtest.Fix(fix)(r)
		reply.Text = "private reasoning"
		return reply
	}
	b := builder(files(), watch)
	b.Auditor = runner(func(r model.Request) modeltest.Turn {
		watch(r)
		return buildtest.Rule("Agree", "by the auditor")
	})
	var phases []build.Phase
	b.Progress = func(p build.Phase) { phases = append(phases, p) }
	s := run(t, b, begin(), build.Built)

	record := s.Record()
	if !slices.Equal(phases, build.Phases()) || len(openings) != 8 || !record.Agreed() || !record.Lint.Passed || record.Audits[5].Reason != "by the auditor" {
		t.Fatalf("%v, %d conversations, %+v", phases, len(openings), record)
	}
	if got := written(t, b, s); len(got) != 1 || !strings.Contains(got["sum.go"], "a + b") {
		t.Errorf("wrote %q", got)
	}
	for i, r := range openings {
		for text, want := range map[string]bool{
			"Use tabs.": true, "Sum subtracts": true, "keep the name": true, s.Plan: i > 0, "+func Sum": i > 4, "The linter passed": i > 4,
			"private reasoning": false, s.Summary: false, "by the auditor": false,
		} {
			if strings.Contains(r.Messages[0].Text, text) != want {
				t.Errorf("%s: shown %q is %t", phases[i], text, !want)
			}
		}
		if prompt := harness.New(build.Prompts()...).Prompt(string(phases[i])); prompt == "" || !strings.HasSuffix(r.System, prompt) ||
			buildtest.Offers(r, "edit") != (phases[i] == build.Implementing) {
			t.Errorf("%s lacks a prompt, or has the wrong tools", phases[i])
		}
	}
	if record.Audits = record.Audits[1:]; record.Agreed() {
		t.Error("five audits count as all")
	}
}

func TestAuditPromptsAreLocked(t *testing.T) {
	for _, f := range build.Prompts() {
		inside, opened := strings.CutPrefix(f.Text, "<!-- locked -->")
		_, after, closed := strings.Cut(inside, "<!-- /locked -->")
		if strings.Contains(f.Path, "audit") && (!opened || !closed || after != "\n") {
			t.Errorf("%s has text outside its lock", f.Path)
		}
	}
}

// revising objects once to the plan and once to the change, and settles each only if it is told of the objection.
func revising(r model.Request) modeltest.Turn {
	shown := func(text string) bool { return strings.Contains(r.Messages[0].Text, text) }
	switch {
	case strings.Contains(r.System, "is the research done") && !shown("Second plan"):
		return buildtest.Rule("object", "callers are not listed")
	case strings.Contains(r.System, "nothing more") && !shown("+package sum // doc"):
		return buildtest.Rule("object", "the doc is missing")
	case buildtest.Offers(r, "plan") && shown("callers are not listed"):
		return turn(modeltest.Call("plan", map[string]string{"plan": "Second plan"}))
	case shown("the doc is missing"):
		return buildtest.Fix(edit{Path: "doc.go", New: "package sum // doc\n"})(r)
	}
	return buildtest.Fix(fix)(r)
}

func TestAnObjectionSendsTheWorkBack(t *testing.T) {
	b := builder(files(), revising)
	s := run(t, b, begin(), build.Built)
	if r := s.Record(); !r.Agreed() || r.Plan != "Second plan" || len(r.Earlier) != 2 || len(r.Audits) != 6 || r.Audits[5].Round != 2 || len(written(t, b, s)) != 2 {
		t.Errorf("%+v\n%s", r, s.Patch)
	}
}

func TestObjectionsAreBounded(t *testing.T) {
	for name, reply := range map[string]modeltest.Turn{
		"objects": buildtest.Rule("object", "no"), "agrees in prose": {Text: "I agree."}, "refuses": {Stop: model.Refused},
		"is cut off": {Stop: model.CutOff}, "is down": {Status: 500},
	} {
		t.Run(name, func(t *testing.T) {
			s := run(t, builder(files(), when("rule", func(model.Request) modeltest.Turn { return reply })), begin(), build.Objected)
			if r := s.Record(); r.Agreed() || len(r.Earlier) != 6 || len(s.Edits) > 0 {
				t.Errorf("%+v", r)
			}
		})
	}
}

func TestAWriterThatCannotGoOnFails(t *testing.T) {
	for why, reply := range map[string]modeltest.Turn{
		"gave up: it is fine":  turn(modeltest.Call("give_up", map[string]string{"reason": "it is fine"})),
		"without calling done": {Text: "All fixed!"},
	} {
		s := run(t, builder(files(), when("edit", func(model.Request) modeltest.Turn { return reply })), begin(), build.Failed)
		if !strings.Contains(s.Why, why) {
			t.Errorf("%q, want %q", s.Why, why)
		}
	}
	if s := run(t, builder(files(), nil), begin(), build.Failed); !strings.Contains(s.Why, "--model") {
		t.Error(s.Why)
	}
}

func reload(t *testing.T, s *build.State) *build.State {
	t.Helper()
	data, err := json.Marshal(s)
	var loaded build.State
	if err := errors.Join(err, json.Unmarshal(data, &loaded)); err != nil {
		t.Fatal(err)
	}
	return &loaded
}

func TestACapHandsBackThePlanAndCanBeExtended(t *testing.T) {
	script := buildtest.Fix(fix, edit{Path: "a.go", New: "1\n2\n"}, edit{Path: "b.go", New: "1\n"})
	for name, c := range map[string]struct {
		limit build.Limit
		lower func(*build.Builder)
	}{
		"turns": {build.Turns, func(b *build.Builder) { b.Turns = 1 }},
		"files": {build.Size, func(b *build.Builder) { b.Rules.Files = 1 }},
		"lines": {build.Size, func(b *build.Builder) { b.Rules.Lines = 3 }},
		"dollars": {build.Dollars, func(b *build.Builder) {
			dear := model.Choice{Model: script, Price: model.Price{Input: 1000 * money.Dollar}}
			b.Auditor = agent.New(agent.Config{Model: dear, Budget: &agent.Budget{}, Cap: money.Dollar})
		}},
		"room": {build.Room, func(b *build.Builder) {
			b.Writer = runner(when("edit", modeltest.Sequence(modeltest.Turn{Stop: model.Overflow})))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			tight, roomy := builder(files(), script), builder(files(), script)
			c.lower(&tight)
			s := reload(t, run(t, tight, begin(), build.Capped))
			if s.Limit != c.limit || s.Plan == "" || s.Why == "" || c.limit == build.Size && len(s.Edits) != 1 {
				t.Fatalf("%s, %q, plan %q, %d edits", s.Limit, s.Why, s.Plan, len(s.Edits))
			}
			run(t, roomy, s, build.Capped) // higher caps alone restart nothing
			s.Extend(5)
			if got := written(t, roomy, run(t, roomy, s, build.Built)); len(got) != 3 {
				t.Errorf("wrote %q", got)
			}
		})
	}
}

func TestTheFinalPatchMeetsThePolicyAgain(t *testing.T) {
	s := begin()
	s.Phase, s.Edits = build.AuditAftermath, []snapshot.Change{{Path: ".github/x.yml", Data: []byte("x\n")}}
	if run(t, builder(files(), buildtest.Fix()), s, build.Failed); !strings.Contains(s.Why, "CI configuration") {
		t.Error(s.Why)
	}
}

// checkpoints keeps a copy of the state at each save.
type checkpoints struct {
	t     *testing.T
	state *build.State
	saved []*build.State
	off   error
}

func (c *checkpoints) Admit(context.Context) error { return c.off }

func (c *checkpoints) Save(context.Context) error {
	c.saved = append(c.saved, reload(c.t, c.state))
	return nil
}

func TestResumesFromEveryCheckpoint(t *testing.T) {
	b := builder(files(), revising)
	checkpointer := &checkpoints{t: t, state: begin(), off: errors.New("switched off")}
	b.Writer = agent.New(agent.Config{Model: model.Choice{Model: modeltest.Script(revising)}, Budget: &agent.Budget{}, Checkpointer: checkpointer})
	if err := b.Run(t.Context(), checkpointer.state); !errors.Is(err, checkpointer.off) || checkpointer.state.Outcome != "" {
		t.Fatalf("with the switch off: %v, %q", err, checkpointer.state.Outcome)
	}
	checkpointer.off = nil
	want := reload(t, run(t, b, checkpointer.state, build.Built))
	if len(checkpointer.saved) < 32 {
		t.Fatalf("only %d checkpoints in 16 conversations", len(checkpointer.saved))
	}
	for i, s := range checkpointer.saved {
		if got := reload(t, run(t, builder(files(), revising), s, build.Built)); !reflect.DeepEqual(got, want) {
			t.Errorf("from checkpoint %d: %+v, want %+v", i, got.Record(), want.Record())
		}
	}
}

func TestWorkingHabits(t *testing.T) {
	bend := edit{Path: "sum_test.go", Old: "=4", New: "=0"}.Call()
	for i, c := range []struct {
		calls  []model.Call
		want   build.Habits
		passed bool
	}{
		{[]model.Call{fix.Call(), lintCall}, build.Habits{CheckedWork: true, LeftTests: true}, true},
		{[]model.Call{bend, fix.Call(), diffCall}, build.Habits{CheckedWork: true, LeftTests: true}, true},
		{[]model.Call{lintCall, fix.Call()}, build.Habits{LeftTests: true}, true},
		{[]model.Call{lintCall, bend, lintCall}, build.Habits{CheckedWork: true}, false},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			s := run(t, builder(files(), when("edit", modeltest.Sequence(turn(c.calls...), turn(buildtest.Done())))), begin(), build.Built)
			if s.Habits() != c.want || !s.Lint.Ran || s.Lint.Passed != c.passed {
				t.Errorf("%+v, %+v", s.Habits(), s.Lint)
			}
		})
	}
}
