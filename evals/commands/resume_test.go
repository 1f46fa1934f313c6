package commands_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/repo/git/gittest"
	"github.com/saturday/saturday/shared/wire"
)

func TestServeFinishesAScoutThatWasPaused(t *testing.T) {
	repo, home := gittest.New(t, map[string]string{"store.go": "package shop\n\nfunc Save() { file.Close() }\n"}), t.TempDir()
	env := []string{"PATH=" + os.Getenv("PATH"), "SATURDAY_HOME=" + home}
	saturday := func(env []string, args ...string) *exec.Cmd {
		command := exec.CommandContext(t.Context(), "saturday", args...)
		command.Env = env
		return command
	}
	var asked atomic.Int64
	server := modeltest.Serve(t, func(model.Request) modeltest.Turn {
		n := asked.Add(1) - 1
		if n == 0 {
			if err := saturday(env, "pause").Run(); err != nil {
				t.Error(err)
			}
		}
		return closeAudit()[n]
	})
	withModel := append([]string{"SATURDAY_MODEL_URL=" + server.URL}, env...)
	if out, err := saturday(withModel, "scout", "--topic", "correctness", "--model", "compatible/script", repo.Dir).Output(); err == nil || asked.Load() != 1 {
		t.Fatalf("the scout made %d calls, and was not paused:\n%s", asked.Load(), out)
	}
	if err := saturday(env, "resume").Run(); err != nil {
		t.Fatal(err)
	}
	serve := saturday(withModel, "serve", "--addr", "127.0.0.1:0")
	if err := serve.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = serve.Process.Kill(), serve.Wait() }()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if mails, _ := filepath.Glob(filepath.Join(home, "outbox", "*.eml")); len(mails) == 1 && asked.Load() == int64(len(closeAudit())) {
			return
		}
	}
	t.Errorf("no briefing came, after %d calls", asked.Load())
}

func TestAnEffectIsTakenOverAsSoonAsItsProcessIsGone(t *testing.T) {
	vars := map[string]string{"SATURDAY_HOME": t.TempDir()}
	open := func(do func()) (*wire.LocalHome, flow.Effects) {
		home, err := wire.LocalRecords(t.Context(), wire.System{Getenv: func(name string) string { return vars[name] }, Now: time.Now, HTTP: &http.Client{}})
		if err != nil {
			t.Fatal(err)
		}
		handler := flow.EffectHandler{Layer: switches.All, Limit: time.Hour, Do: func(context.Context, *record.Effect) (flow.Result, error) {
			do()
			return nil, nil
		}}
		return home, flow.Effects{Env: home.Env, Handlers: map[record.EffectKind]flow.EffectHandler{record.PublishBuild: handler}}
	}
	done := 0
	second, next := open(func() { done++ })
	defer second.Close()
	var first *wire.LocalHome
	first, dying := open(func() {
		if err := flow.Sweep(t.Context(), next); err != nil || done != 0 {
			t.Errorf("it was taken from a live process: %v", err)
		}
		_ = first.Close() // its lock is dropped, and its lease stays
	})
	err := first.Env.DB.Update(t.Context(), func(tx *record.Tx) error {
		tx.Put(record.NewEffect(record.PublishBuild, "repo", "build", time.Now()))
		return nil
	})
	if err != nil || flow.Sweep(t.Context(), dying) == nil {
		t.Fatalf("the first process should have failed to store its result: %v", err)
	}
	if err := flow.Sweep(t.Context(), next); err != nil || done != 1 {
		t.Errorf("it was done %d times: %v", done, err)
	}
}

func TestABuildNamesAWrongModelURLAndGoesOnOnceItIsCorrected(t *testing.T) {
	repo, home := gittest.New(t, map[string]string{"store.go": "package shop\n\nfunc Save() { file.Close() }\n"}), t.TempDir()
	saturday := func(url string, args ...string) ([]byte, error) {
		command := exec.CommandContext(t.Context(), "saturday", args...)
		command.Env = []string{"PATH=" + os.Getenv("PATH"), "SATURDAY_HOME=" + home, "SATURDAY_MODEL=compatible/script", "SATURDAY_MODEL_URL=" + url}
		return command.Output()
	}
	giveUp := modeltest.Turn{Calls: []model.Call{{Name: "give_up", Arguments: `{"reason": "It is beyond me."}`}}}
	server := modeltest.Serve(t, modeltest.Sequence(append(closeAudit(), giveUp)...))
	out, err := saturday(server.URL, "scout", "--json", "--topic", "correctness", repo.Dir)
	var told briefing.Briefing
	if err != nil || json.Unmarshal(out, &told) != nil || len(told.Calls()) != 1 {
		t.Fatalf("the scout gave %v:\n%s", err, out)
	}
	closed := httptest.NewServer(nil)
	closed.Close()

	out, err = saturday(closed.URL, "build", told.Calls()[0].ID, "--note", "Keep the signature.")
	for _, want := range []string{"Waiting for the model", closed.Listener.Addr().String(), "refused", "the model URL", "saturday build " + told.Calls()[0].ID} {
		if err == nil || !strings.Contains(string(out), want) {
			t.Errorf("%q is not in the output, or there was no failure (%v):\n%s", want, err, out)
		}
	}
	out, _ = saturday(server.URL, "build", told.Calls()[0].ID)
	requests := server.Requests()
	if !strings.Contains(string(out), "It is beyond me") || !strings.Contains(requests[len(requests)-1].Messages[0].Text, "Keep the signature.") {
		t.Errorf("the build did not go on at once with its note:\n%s", out)
	}
}
