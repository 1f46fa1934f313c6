package flow_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

// site is one place that has an injection, until it is guarded or given a parameter.
type site struct {
	file                    int
	variable                string
	wrapped, guarded, bound bool
}

// program is one defect in two places.
type program [2]site

func (s site) live() bool { return !s.guarded && !s.bound }

func (p program) live() bool { return p[0].live() || p[1].live() }

func (p program) query(i int) string {
	s, table := p[i], []string{"users", "orders"}[i]
	arguments := fmt.Sprintf(`"SELECT * FROM %s WHERE name = " + %s`, table, s.variable)
	if s.bound {
		arguments = fmt.Sprintf(`"SELECT * FROM %s WHERE name = ?", [%s]`, table, s.variable)
	}
	if s.wrapped {
		arguments = "\n        " + strings.ReplaceAll(arguments, `"`, "'") + ",\n    "
	}
	return "    db.execute(" + arguments + ")\n"
}

func (p program) path(i int) string { return fmt.Sprintf("app/m%d.py", p[i].file) }

func (p program) files() map[string]string {
	files := map[string]string{}
	for i, s := range p {
		files[p.path(i)] += fmt.Sprintf("def find%d(db, %s):\n", i, s.variable)
		if s.guarded {
			files[p.path(i)] += "    require_plain(" + s.variable + ")\n"
		}
		files[p.path(i)] += p.query(i)
	}
	return files
}

func (p program) edit(random *rand.Rand, past []program) (program, string) {
	s := &p[random.IntN(2)]
	fix := func(s *site) {
		s.guarded = random.IntN(2) == 0
		s.bound = !s.guarded
	}
	kind := []string{"reformat", "rename", "move", "partly fix", "fix", "revert"}[random.IntN(6)]
	switch kind {
	case "reformat":
		s.wrapped = !s.wrapped
	case "rename":
		s.variable = fmt.Sprint("name", random.IntN(100))
	case "move":
		s.file = random.IntN(4)
	case "partly fix":
		fix(s)
	case "fix":
		fix(&p[0])
		fix(&p[1])
	default:
		p = past[random.IntN(len(past))]
	}
	return p, kind
}

func (r *rig) become(before, after program) {
	for _, file := range slices.Sorted(maps.Keys(before.files())) {
		if _, stays := after.files()[file]; !stays {
			r.git.Remove(file)
		}
	}
	if !maps.Equal(before.files(), after.files()) {
		r.git.Commit(after.files())
	}
}

// The judge knows the truth, and never gives evidence. The researcher reports only a defect that has no open finding
// because it came back, so every other step rests on what Saturday remembers. One run in four has no model.
func TestRandomEditsNeverCloseALiveDefectNorMailAFixedOne(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random, p := rand.New(rand.NewPCG(seed, 15)), program{{file: 0, variable: "name"}, {file: 1, variable: "name"}}
			r := newRig(t, p.files())
			report := func() claim { return urgent(nameInjection(quote(p.path(0), p.query(0)), quote(p.path(1), p.query(1)))) }
			id, past, edits := r.found(report()), []program{p}, []string{}
			for range 10 {
				next, kind := p.edit(random, past)
				r.become(p, next)
				p, past, edits = next, append(past, next), append(edits, kind)
				if id == "" && p.live() {
					id = r.found(report())
					continue
				}
				if r.researcher = idle(); random.IntN(4) == 0 {
					r.researcher = nil
				}
				r.judge = func(request model.Request) modeltest.Turn {
					return rules(ruling{Verdict: map[bool]string{true: "confirmed", false: "refuted"}[p.live()], Reason: "I read it."})(request)
				}
				r.wait(week)
				mails := len(r.resend.Sent())
				r.scout("")
				open := must(r.DB.Findings(t.Context(), repoID, finding.Waiting))
				switch mailed := len(r.resend.Sent()) > mails; {
				case p.live() && (len(open) != 1 || open[0].ID != id):
					t.Fatalf("after %q a live defect has %d open findings", edits, len(open))
				case p.live() && r.researcher != nil && !mailed:
					t.Fatalf("after %q an urgent defect is no longer mailed: %+v", edits, open[0])
				case !p.live() && (mailed || (r.researcher != nil && len(open) > 0)):
					t.Fatalf("after %q a fixed defect has %d open findings; mailed: %t", edits, len(open), mailed)
				case len(open) == 0:
					id = ""
				}
			}
		})
	}
}

func TestARevertedFixIsReportedEvenIfTheResearcherMissesIt(t *testing.T) {
	broken := map[string]string{"a.py": findUser + unsafeQuery}
	r := newRig(t, broken)
	id := r.found(nameInjection(quote("a.py", unsafeQuery)))
	r.git.Commit(map[string]string{"a.py": findUser + safeQuery})
	r.judge = fixedNow()
	r.scout("")
	r.wantState(id, finding.Outdated)
	r.git.Commit(broken)
	r.judge = nil
	if told := r.scout(""); len(told.Calls()) != 1 || len(r.resend.Sent()) != 2 {
		t.Errorf("%d emails, and:\n%s", len(r.resend.Sent()), told.Markdown())
	}
}
