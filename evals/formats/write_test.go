package formats_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/saturday/saturday/evals/sample"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

const noReason = "The gateway checks the owner."

var write = flag.Bool("write", false, "store a home in today's format, if there is none")

// script finds one of the sample's defects, and confirms it.
func script(request model.Request) modeltest.Turn {
	call := func(name, arguments string) modeltest.Turn {
		return modeltest.Turn{Calls: []model.Call{{Name: name, Arguments: arguments}}}
	}
	switch {
	case len(request.Tools) == 0:
		return modeltest.Turn{Text: "Any customer can cancel the reservation of another."}
	case slices.ContainsFunc(request.Tools, func(t model.Tool) bool { return t.Name == "rule" }):
		return call("rule", `{"verdict": "confirmed", "reason": "Nothing compares the customer."}`)
	case len(request.Messages) == 1:
		return call("read", `{"path": "internal/api/api.go"}`)
	case len(request.Messages) == 3:
		return call("report_finding", `{"title": "Anyone can cancel a reservation", "severity": "high", "fix": "Compare the customer first.",
			"body": "cancel never checks whose reservation it is.", "evidence": [{"path": "internal/api/api.go", "quote": "if !s.shelf.Cancel("}]}`)
	}
	return call("finish", `{"complete": true}`)
}

// TestTodaysFormat uses a home as an owner would and opens it like the stored ones, so the recipe is ready for the next format.
func TestTodaysFormat(t *testing.T) {
	home, repo := t.TempDir(), filepath.Join(t.TempDir(), "pantry")
	if err := sample.Create(t.Context(), repo); err != nil {
		t.Fatal(err)
	}
	must(exec.Command("git", "-C", repo, "remote", "add", "origin", "https://git.example.com/pantry").Output())
	corrections := filepath.Join(t.TempDir(), "corrections.jsonl")
	line := `{"id": "1", "at": "2027-01-01T09:00:00Z", "person": "owner", "text": "Wrap errors.", "path": "internal/api/api.go"}`
	if err := os.WriteFile(corrections, []byte(line), 0o600); err != nil {
		t.Fatal(err)
	}
	env := map[string]string{"SATURDAY_HOME": home, "SATURDAY_MODEL_URL": modeltest.Serve(t, script).URL}
	var told briefing.Briefing
	if err := json.Unmarshal(saturday(t, env, "scout", repo, "--json", "--model", "compatible/script"), &told); err != nil {
		t.Fatal(err)
	}
	calls := told.Calls()
	saturday(t, env, "decide", calls[0].ID, "no", noReason)
	saturday(t, env, "decide", calls[1].ID, "other", "Say make test instead.")
	saturday(t, env, "pause", "email") // which leaves an effect waiting
	saturday(t, env, "build", calls[2].ID)
	saturday(t, env, "patterns", "import", corrections, "--repo", repo)

	if *write {
		for _, transient := range []string{"locks", "outbox"} {
			_ = os.RemoveAll(filepath.Join(home, transient))
		}
		if err := os.CopyFS(fmt.Sprint("testdata/", record.Format), os.DirFS(home)); err != nil {
			t.Fatal(err)
		}
	}
	opensWhole(t, home)
}
