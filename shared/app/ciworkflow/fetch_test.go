package ciworkflow_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/app/ciworkflow"
	"github.com/saturday/saturday/shared/safety/jobidentity"
	"github.com/saturday/saturday/shared/testenv"
)

func TestFetchStopsAtAWrongChecksum(t *testing.T) {
	for _, tool := range []string{"bash", "curl", "jq", "sha256sum"} {
		testenv.SystemTool(t, tool)
	}
	_, script, _ := strings.Cut(render(t, nil), "id: fetch\n        run: |\n")
	script, _, _ = strings.Cut(script, "      - name:")
	for served, want := range map[string]string{"the program": "saturday: OK", "something else": "saturday: FAILED"} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/program" {
				fmt.Fprint(w, served)
				return
			}
			fmt.Fprintf(w, `{"value": "token", "url": "http://%s/program", "sha256": "%x"}`, r.Host, sha256.Sum256([]byte("the program")))
		}))
		t.Cleanup(server.Close)
		step := exec.Command("bash", "-eo", "pipefail", "-c", script)
		step.Env = []string{
			"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "RUNNER_TEMP=" + t.TempDir(),
			jobidentity.URLVariable + "=" + server.URL + "/token?v=2", ciworkflow.GatekeeperVariable + "=" + server.URL,
		}
		if out, err := step.CombinedOutput(); !strings.Contains(string(out), want) || (err == nil) != (served == "the program") {
			t.Errorf("%s: %v\n%s", served, err, out)
		}
	}
}
