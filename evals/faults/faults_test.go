package faults

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/backend/store"
	"github.com/saturday/saturday/shared/backend/store/sqlite"
)

var (
	full   = flag.Bool("full", false, "run every schedule, and not a sample")
	seed   = flag.Uint64("seed", 1, "the seed that samples and mixed schedules are drawn from")
	replay = flag.String("schedule", "", "the schedule for TestReplay, such as 41:lost,97:kill")
)

func size(quick, whole int) int {
	if *full {
		return whole
	}
	return quick
}

func openSQLite(t *testing.T) store.Backend {
	backend := must(sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "saturday.db")))
	t.Cleanup(func() { _ = backend.Close() })
	return backend
}

func onSQLite() place { return place{"SQLite", openSQLite, newMemHub} }

// rehearse plays the story with no fault, and returns its calls.
func rehearse(t *testing.T, at place) []op {
	w := newWorld(t, at, nil)
	w.play()
	if breaches := w.audit(); len(breaches) > 0 || w.ending() != "build merged" || len(w.owner.promised) != len(defects()) {
		t.Fatalf("with no fault the story ends as %q after %d answers: %q", w.ending(), len(w.owner.promised), breaches)
	}
	return w.injector.calls
}

// singles spoils each call in turn: a write in every way, and a read by failing it, since a read leaves nothing behind.
// Outages and blackouts begin where each sort of call is first made.
func singles(calls []op) (all []faultPlan) {
	met := map[op]bool{}
	for n, o := range calls {
		ways := []kind{fail}
		if o.effect != reads {
			ways = append(ways, lost, kill, twin)
		}
		if o.effect == writes {
			ways = append(ways, repeat)
		}
		if !met[o] {
			ways = append(ways, outage)
		}
		if !met[o] && o.effect != reads {
			ways = append(ways, blackout)
		}
		met[o] = true
		for _, way := range ways {
			all = append(all, faultPlan{{n, way}})
		}
	}
	return all
}

// mixed draws schedules of two to eight faults. Most follow close on the last, so that they hit its recovery.
func mixed(calls []op, n int) (all []faultPlan) {
	random := rand.New(rand.NewPCG(*seed, 1))
	for range n {
		var s faultPlan
		at := random.IntN(len(calls))
		for range 2 + random.IntN(7) {
			s = append(s, fault{at, kinds()[random.IntN(len(kinds()))]})
			at += 1 + random.IntN([]int{3, 20, 100}[random.IntN(3)])
		}
		all = append(all, s)
	}
	return all
}

func sample(all []faultPlan, n int) []faultPlan {
	rand.New(rand.NewPCG(*seed, 2)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all[:min(n, len(all))]
}

func try(t *testing.T, at place, schedules []faultPlan) {
	endings, struck := map[string]int{}, 0
	for _, s := range schedules {
		t.Run(s.String(), func(t *testing.T) {
			w := newWorld(t, at, s)
			w.play()
			endings[w.ending()]++
			struck += len(w.injector.struck)
			w.require()
		})
	}
	t.Logf("%s: %d schedules, %d faults struck, endings %v", at.name, len(schedules), struck, endings)
}

// require fails the test unless a fault struck and every invariant holds.
func (w *world) require() {
	if len(w.injector.struck) == 0 {
		w.t.Error("no fault struck")
	}
	if breaches := w.audit(); len(breaches) > 0 {
		w.t.Errorf("-seed %d -schedule %s\n%s\nbroke:\n%s", *seed, w.injector.schedule, strings.Join(w.injector.struck, "\n"), strings.Join(breaches, "\n"))
	}
}

func TestOneFaultAtEachCall(t *testing.T) {
	calls := rehearse(t, onSQLite())
	all := singles(calls)
	t.Logf("the story makes %d calls, which %d single faults cover", len(calls), len(all))
	try(t, onSQLite(), sample(all, size(30, len(all))))
}

func TestSeveralFaults(t *testing.T) {
	try(t, onSQLite(), mixed(rehearse(t, onSQLite()), size(10, 300)))
}

func TestOnGitHubsStandIn(t *testing.T) {
	at := place{"SQLite and real git", openSQLite, newGitHub}
	calls := rehearse(t, at)
	unanswered := slices.DeleteFunc(singles(calls), func(s faultPlan) bool { return calls[s[0].call].service != "github" || s[0].kind != lost })
	try(t, at, sample(unanswered, size(1, len(unanswered))))
}

func TestOnDynamoDB(t *testing.T) {
	at := place{"DynamoDB", motoTables(t), newMemHub}
	calls := rehearse(t, onSQLite())
	atCommits := slices.DeleteFunc(singles(calls), func(s faultPlan) bool { return calls[s[0].call].service != "store" || calls[s[0].call].effect == reads })
	try(t, at, append(sample(atCommits, size(0, 10)), mixed(calls, size(1, 10))...))
}

func TestReplay(t *testing.T) {
	if *replay == "" {
		t.Skip("it needs -schedule")
	}
	s, err := parseSchedule(*replay)
	if err != nil {
		t.Fatal(err)
	}
	w := newWorld(t, onSQLite(), s)
	w.injector.show = func(format string, args ...any) { fmt.Printf(format+"\n", args...) }
	w.play()
	for _, m := range w.resend.Sent() {
		t.Log(m.Subject, "\n", m.Text)
	}
	w.require()
}
