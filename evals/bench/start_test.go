package bench_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/testenv"
)

// BenchmarkStart times what Lambda bills as initialisation: from starting the process to its first request for an event.
func BenchmarkStart(b *testing.B) {
	var wiring []string // a function does not start without its variables from the template
	template := must(os.ReadFile(filepath.Join(testenv.Root(b), "template.yaml")))
	for _, name := range regexp.MustCompile(`SATURDAY_\w+`).FindAll(template, -1) {
		wiring = append(wiring, string(name)+"=bench")
	}
	start := func(program string) func(int) time.Duration {
		return func(int) time.Duration {
			asked := make(chan time.Time, 1)
			runtime := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				if strings.HasSuffix(r.URL.Path, "/invocation/next") {
					asked <- time.Now()
					<-r.Context().Done()
				}
			}))
			defer runtime.Close()
			function := exec.Command(program)
			function.Env = slices.Concat(wiring, []string{
				"AWS_LAMBDA_RUNTIME_API=" + runtime.Listener.Addr().String(), "AWS_ENDPOINT_URL=" + runtime.URL, "AWS_EC2_METADATA_DISABLED=true",
				"AWS_REGION=eu-west-1", "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test",
			})
			function.Stdout, function.Stderr = os.Stderr, os.Stderr
			began := time.Now()
			if err := function.Start(); err != nil {
				b.Fatal(err)
			}
			defer func() { _, _ = function.Process.Kill(), function.Wait() }()
			select {
			case at := <-asked:
				return at.Sub(began)
			case <-time.After(10 * time.Second):
				b.Fatalf("%s never asked for an event", program)
				return 0
			}
		}
	}
	ours, theirs := sideBySide(101, start(compile(b, "./functions/approval")), start(compile(b, "./evals/bench/minimal")))
	timeRow("start of the approval function / a minimal one", ours, theirs, 1.5)
}
