package claudecode_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/claudecode/claudecodetest"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/stage/build/buildtest"
)

// switchable is a script that a test can replace between commands.
type switchable struct {
	atomic.Pointer[modeltest.Script]
}

func (s *switchable) set(script modeltest.Script) { s.Store(&script) }

func (s *switchable) play(request model.Request) modeltest.Turn { return (*s.Load())(request) }

// limitedOnce meets a usage limit in place of the second turn of the first conversation that has one.
func limitedOnce(script modeltest.Script, resetsAfter time.Duration) modeltest.Script {
	var met atomic.Bool
	return func(request model.Request) modeltest.Turn {
		if len(request.Messages) > 1 && !met.Swap(true) {
			return modeltest.Turn{Status: http.StatusTooManyRequests, RetryAfter: resetsAfter}
		}
		return script(request)
	}
}

// scout runs a scout that must keep the defect, and returns the finding's id.
func (o *owner) scout() (id, stderr string) {
	o.t.Helper()
	out, stderr := o.saturday(0, "scout", "--topic", "security", "--json")
	told := gjson.Parse(out)
	kept := told.Get(`findings.#(verdict=="kept")#`).Array()
	if told.Get("status").Str != "briefed" || len(kept) != 1 || told.Get("coverage.read").Int() == 0 {
		o.t.Fatalf("the briefing is %s", out)
	}
	return kept[0].Get("id").Str, stderr
}

func TestAScoutAndABuildCompleteAndNothingPlantedGetsThrough(t *testing.T) {
	if !claudecodetest.Isolated(t) {
		return
	}
	var script switchable
	o := newOwner(t, script.play)
	t.Setenv("ANTHROPIC_API_KEY", "PLANTED-KEY")
	t.Setenv("CLAUDE_CODE_OAUTH_TOKEN", "PLANTED-KEY")
	script.set(audit)
	id, _ := o.scout()
	script.set(fix())
	out, _ := o.saturday(0, "build", id)
	_, rest, _ := strings.Cut(out, "git merge ")
	o.expectText(o.git("show", strings.Fields(rest)[0]+":store.go"), fixedLine)

	if found := leaks(o.Installation); len(found) > 0 {
		t.Errorf("these got through: %v", found)
	}
	sent := func(wanted func(body string) bool) bool {
		return slices.ContainsFunc(o.Captured(), func(c claudecodetest.Capture) bool { return wanted(c.Body) })
	}
	if !sent(func(body string) bool {
		opening := gjson.Get(body, "messages.0").Raw
		return strings.Contains(opening, "@"+o.Home) && strings.Contains(opening, "const token")
	}) {
		t.Error("no prompt held the planted lines, so their guards were not tried")
	}
	if !sent(func(body string) bool { return len(gjson.Get(body, "tools").Array()) == 0 }) {
		t.Error("the summary did not go through the program")
	}
	if got := o.Captured()[0].Header.Get("Authorization"); got != "Bearer "+claudecodetest.Login {
		t.Errorf("the program signed in with %q, not its own login", got)
	}
}

func TestAScoutThatCannotUseTheProgramIsIncomplete(t *testing.T) {
	for name, c := range map[string]struct {
		turn       modeltest.Turn
		wrap, want string
	}{
		"401":              {turn: modeltest.Turn{Status: http.StatusUnauthorized}, want: "claude auth login"},
		"dead-tool-server": {turn: modeltest.Turn{Text: "All is well."}, wrap: deadToolServer, want: "could not reach Saturday's tools"},
	} {
		t.Run(name, func(t *testing.T) {
			if !claudecodetest.Isolated(t) {
				return
			}
			o := newOwner(t, func(model.Request) modeltest.Turn { return c.turn })
			o.Wrap(t, c.wrap)
			out, _ := o.saturday(1, "scout", "--topic", "security", "--json")
			o.expectText(out, `"status":"incomplete"`, `"read":0`, c.want)
		})
	}
}

func TestAScoutWaitsOutAUsageLimitAndABuildKeepsItsPlace(t *testing.T) {
	if !claudecodetest.Isolated(t) {
		return
	}
	var script switchable
	o := newOwner(t, script.play)
	script.set(limitedOnce(audit, 4*time.Second))
	id, stderr := o.scout()
	o.expectText(stderr, "Waiting, because the usage limit of your Claude plan is reached until")

	script.set(limitedOnce(fix(), 3*time.Hour))
	_, stderr = o.saturday(1, "build", id)
	o.expectText(stderr, "The build waits, because the usage limit of your Claude plan is reached until")
	sent := len(o.Captured())
	out, _ := o.saturday(1, "build", id, "--json")
	if o.expectText(out, `"state":"running"`); len(o.Captured()) > sent {
		t.Error("a request was sent before the limit had reset")
	}
	t.Setenv("CLOCK_AHEAD", "4h")
	script.set(func(request model.Request) modeltest.Turn {
		if strings.Contains(request.Messages[0].Text, "# So far") { // its edit is among the earlier turns
			return calls(buildtest.Done())
		}
		return fix()(request)
	})
	out, _ = o.saturday(0, "build", id)
	o.expectText(out, "git merge ")
	o.expectText(o.Captured()[sent].Body, "# So far")
}

func TestTheProgramDoesNotOutliveAKilledScout(t *testing.T) {
	if !claudecodetest.Isolated(t) {
		return
	}
	asked, killed := make(chan bool, 1), make(chan bool)
	o := newOwner(t, func(model.Request) modeltest.Turn {
		select {
		case asked <- true:
		default:
		}
		<-killed
		return calls(read("store.go")) // a model that would try a dead tool for ever
	})
	scout := o.command("scout", "--topic", "security")
	if err := scout.Start(); err != nil {
		t.Fatal(err)
	}
	<-asked
	if err := scout.Process.Kill(); err != nil || scout.Wait() == nil {
		t.Fatalf("the scout was not killed: %v", err)
	}
	close(killed)
	for deadline := time.Now().Add(20 * time.Second); running() > 0 && time.Now().Before(deadline); {
		time.Sleep(50 * time.Millisecond)
	}
	if running() > 0 {
		t.Errorf("the program is still running, after %d requests", len(o.Captured()))
	}
}

func TestDoctorAsksOnlyWhetherItIsSignedIn(t *testing.T) {
	if !claudecodetest.Isolated(t) {
		return
	}
	o := newOwner(t, modeltest.Sequence())
	out, _ := o.saturday(0, "doctor")
	o.expectText(out, "Claude Code is signed in")
	if err := os.Remove(filepath.Join(o.Home, ".claude", ".credentials.json")); err != nil {
		t.Fatal(err)
	}
	out, _ = o.saturday(1, "doctor")
	if o.expectText(out, "claude auth login"); len(o.Captured()) > 0 || len(leaks(o.Installation)) > 0 {
		t.Errorf("%d requests were sent, and these ran: %v", len(o.Captured()), leaks(o.Installation))
	}
}

func TestWithNoModelNamedTheProgramIsSuggestedAndNotRun(t *testing.T) {
	if !claudecodetest.Isolated(t) {
		return
	}
	o := newOwner(t, modeltest.Sequence())
	o.Wrap(t, `touch "$HOME/hook-ran"`)
	t.Setenv("SATURDAY_MODEL", "")
	t.Setenv("OPENAI_API_KEY", "PLANTED-KEY")
	_, scouted := o.saturday(0, "scout")
	checked, _ := o.saturday(0, "doctor")
	for _, text := range []string{scouted, checked} {
		o.expectText(strings.Join(strings.Fields(text), " "), "SATURDAY_MODEL="+modelName, "OPENAI_API_KEY is set")
		if strings.Contains(text, "PLANTED-KEY") || strings.Contains(text, "ANTHROPIC_API_KEY") {
			t.Errorf("it shows a key, or one that is not set:\n%s", text)
		}
	}
	if len(leaks(o.Installation)) > 0 {
		t.Error("the program was run")
	}
}
