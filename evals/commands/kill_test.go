package commands_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/repo/git/gittest"
)

// closeAudit is every reply of a run that finds one defect: three of research, the second pass, and the summary.
func closeAudit() []modeltest.Turn {
	call := func(tool, arguments string) modeltest.Turn {
		return modeltest.Turn{Calls: []model.Call{{Name: tool, Arguments: arguments}}}
	}
	return []modeltest.Turn{
		call("read", `{"path": "store.go"}`),
		call("report_finding", `{"title": "Close error ignored", "body": "Save ignores the error from Close, so a failed write goes unnoticed.",
			"fix": "Return it.", "severity": "high", "evidence": [{"path": "store.go", "line": 3, "quote": "file.Close()"}]}`),
		call("finish", `{"complete": true}`),
		call("rule", `{"verdict": "confirmed", "reason": "Nothing reads the error."}`),
		{Text: "One error is ignored."},
	}
}

// The process is killed once during each model call, and started again each time.
func TestAKilledScoutRepeatsOnlyTheCallInFlight(t *testing.T) {
	repo, home := gittest.New(t, map[string]string{"store.go": "package shop\n\nfunc Save() { file.Close() }\n"}), t.TempDir()
	replies, inFlight := closeAudit(), make(chan struct{}, 1)
	var asked atomic.Int64
	server := modeltest.Serve(t, func(model.Request) modeltest.Turn {
		n := int(asked.Add(1)) - 1
		if n%2 == 0 {
			inFlight <- struct{}{}
			return modeltest.Turn{Text: "Let me see.", Stall: true}
		}
		return replies[n/2]
	})
	scout := func() *exec.Cmd {
		command := exec.CommandContext(t.Context(), "saturday", "scout", "--json", "--topic", "correctness", "--model", "compatible/script", repo.Dir)
		command.Env = []string{"PATH=" + os.Getenv("PATH"), "SATURDAY_HOME=" + home, "SATURDAY_MODEL_URL=" + server.URL}
		return command
	}
	for range replies {
		killAt(t, scout(), inFlight)
	}
	out, err := scout().Output()
	var told briefing.Briefing
	if err != nil || json.Unmarshal(out, &told) != nil || told.Status != briefing.Briefed || len(told.Calls()) != 1 {
		t.Fatalf("the last start gave %v:\n%s", err, out)
	}
	var lengths []int
	for _, request := range server.Requests() {
		lengths = append(lengths, len(request.Messages))
	}
	if want := []int{1, 1, 3, 3, 5, 5, 1, 1, 1, 1}; !slices.Equal(lengths, want) {
		t.Errorf("the requests had %v messages, want %v", lengths, want)
	}
	for _, pattern := range []string{"outbox/*.eml", "briefings/*.md"} {
		if files, _ := filepath.Glob(filepath.Join(home, pattern)); len(files) != 1 {
			t.Errorf("%s matches %v, want one file", pattern, files)
		}
	}
}

func killAt(t *testing.T, command *exec.Cmd, moment <-chan struct{}) {
	t.Helper()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	select {
	case err := <-ended:
		t.Fatalf("it ended before it could be killed: %v", err)
	case <-moment:
	}
	if err := command.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	<-ended
}
