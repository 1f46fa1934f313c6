package optimize_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/improve/optimize"
	"github.com/saturday/saturday/shared/improve/optimize/attribution"
	"github.com/saturday/saturday/shared/improve/optimize/propose"
	"github.com/saturday/saturday/shared/llm/budget"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

// TestMain lets the test binary play a proposer's command, which writes down all that it was handed.
func TestMain(m *testing.M) {
	if log := os.Getenv("PROPOSER_LOG"); log != "" {
		brief, _ := io.ReadAll(os.Stdin)
		seen := fmt.Sprint(string(brief), os.Environ(), everything("."))
		if errors.Join(os.WriteFile(filepath.Join(log, fmt.Sprint(os.Getpid())), []byte(seen), 0o600), handIn(".", os.Getenv("SATURDAY_SLOT"))) != nil {
			os.Exit(1)
		}
		return
	}
	os.Exit(m.Run())
}

// everything is the names and contents of all the files in a folder.
func everything(dir string) string {
	var all strings.Builder
	_ = filepath.WalkDir(dir, func(name string, _ fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(name)
		fmt.Fprintf(&all, "%s\n%s\n", name, data)
		return nil
	})
	return all.String()
}

// handIn saves as a Windows editor would. The first slot improves the prompt, and the others stumble on a case's words.
func handIn(dir, slot string) error {
	text := prompt + sealedWords
	if slot == "1" {
		text = prompt + "Know plums.\n"
	}
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "files", "prompt.md"), []byte("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")), 0o600),
		os.WriteFile(filepath.Join(dir, "NOTE.md"), []byte("plums"), 0o600))
}

// checkSealed also makes sure that the proposer did see what it should, so that the marker's absence means something.
func checkSealed(t *testing.T, state *optimize.State, seen string) {
	t.Helper()
	if w := state.Winner(); w == nil || w.Files[0].Text != prompt+"Know plums.\n" {
		t.Errorf("winner %+v", w)
	}
	for _, want := range []string{"raw answer to open-", edit.ErrLeak.Error()} {
		if !strings.Contains(seen, want) {
			t.Errorf("the proposer never saw %q", want)
		}
	}
	for _, secret := range []string{marker, sealedWords} {
		if i := strings.Index(seen, secret); i >= 0 {
			t.Errorf("the proposer saw %q", seen[max(i-200, 0):i+len(secret)])
		}
	}
}

// appending is the propose tool's argument, for one edit that appends text.
func appending(text string) json.RawMessage {
	return fmt.Appendf(nil, `{"note": "", "edits": [{"path": "prompt.md", "old": "", "new": %q}]}`, text)
}

func TestNoModelIsShownASealedCase(t *testing.T) {
	var mu sync.Mutex
	var seen strings.Builder
	calls := 0
	script := modeltest.Script(func(request model.Request) modeltest.Turn {
		mu.Lock()
		defer mu.Unlock()
		calls++
		fmt.Fprint(&seen, request.System, request.Tools)
		for _, m := range request.Messages {
			fmt.Fprint(&seen, m.Text, m.Results) // all but the model's own calls
		}
		call := modeltest.Call("propose", appending(sealedWords))
		switch {
		case strings.Contains(request.System, "`vote`"):
			call = modeltest.Call("vote", attribution.Vote{Step: 1, Confidence: 0.8, Reason: "it misread the question"})
		case strings.Contains(request.Messages[0].Text, "Round 1, proposal 1"):
			call = modeltest.Call("propose", appending("Know plums.\n"))
		}
		return modeltest.Turn{Calls: []model.Call{call}, Usage: &model.Usage{Output: 1000}}
	})
	r := newRig(nil)
	r.Rounds = 2
	var state *optimize.State
	for range 2 { // the second search comes after a gate and a test
		r.restart(10 * money.Dollar)
		r.Analyst = &budget.Model{Choice: model.Choice{Model: script, Price: model.Price{Output: 10 * money.Dollar}}, Budget: r.Budget}
		r.Proposer, r.Again, calls = propose.Model{Model: *r.Analyst}, true, 0
		state = r.finish(t)
	}
	checkSealed(t, state, seen.String())
	if !strings.Contains(seen.String(), "Step 1: it misread the question") {
		t.Error("the proposer was not told which step failed")
	}
	if state.Spent != money.Amount(calls)*money.Cent {
		t.Errorf("%d calls by proposers and analysts were billed %s", calls, state.Spent)
	}

	r.restart(2 * money.Cent)
	r.Analyst.Budget, calls = r.Budget, 0
	r.Proposer = propose.Model{Model: *r.Analyst}
	if _, err := r.Run(t.Context()); !errors.Is(err, budget.ErrExceeded) || calls > 0 {
		t.Errorf("with no room for a call: %d calls, %v", calls, err)
	}
}

func TestNoCommandIsHandedASealedCase(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	log := t.TempDir()
	r := newRig(propose.Command{Argv: []string{self}, Env: []string{"PROPOSER_LOG=" + log, "SATURDAY_HOME=/" + marker}, Timeout: time.Minute})
	r.Rounds, r.K = 2, 2
	state := r.finish(t)
	checkSealed(t, state, everything(log))
	if stored, err := r.Blobs.Get(t.Context(), optimize.Key(state.ID, "state.json")); err != nil || strings.Contains(string(stored), marker) {
		t.Errorf("the stored state holds a sealed case (%v)", err)
	}
}

func TestAWorkspaceHoldsNoSealedCase(t *testing.T) {
	waiting := make(chan string, 2)
	r := newRig(propose.Folder{Dir: t.TempDir(), Waiting: func(dir string) { waiting <- dir }})
	r.Rounds, r.K = 2, 2
	var seen string
	for range r.Rounds {
		if _, err := r.Run(t.Context()); !errors.Is(err, optimize.ErrWaiting) || len(waiting) != r.K {
			t.Fatalf("%d folders wait: %v", len(waiting), err)
		}
		for range r.K {
			dir := <-waiting
			seen += everything(dir)
			if err := handIn(dir, dir[len(dir)-1:]); err != nil {
				t.Fatal(err)
			}
		}
	}
	checkSealed(t, r.finish(t), seen)
}
