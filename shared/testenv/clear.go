package testenv

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// The made-up AWS identity of every test.
const (
	AWSRegion = "us-east-1"
	AWSKey    = "testing"
)

// goSettings are read before HOME moves, or a test that builds would start with empty caches.
var goSettings = sync.OnceValues(func() (map[string]string, error) {
	out, err := exec.Command("go", "env", "-json", "GOCACHE", "GOMODCACHE", "GOPATH", "GOENV", "GOFLAGS",
		"GOPROXY", "GOSUMDB", "GOTOOLCHAIN", "CGO_ENABLED").Output()
	if err != nil {
		return nil, err
	}
	var settings map[string]string
	err = json.Unmarshal(out, &settings)
	return settings, err
})

// Clear empties the environment until the test ends, keeping only what finds programs, temporary
// folders and Go's settings. HOME is a new folder, and AWS clients get made-up credentials and a
// loopback endpoint that refuses everything. Like t.Setenv, it cannot be used in a parallel test.
func Clear(t testing.TB) {
	t.Helper()
	settings, err := goSettings()
	if err != nil {
		t.Fatalf("go env: %v", err)
	}
	kept := []string{"", "PATH", "PATHEXT", "SYSTEMROOT", "TMPDIR", "TMP", "TEMP",
		"GOROOT", "GOTMPDIR", "GOCOVERDIR", "GOGC", "GOMEMLIMIT", "CI", "SATURDAY_TEST_TOOLS"}
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); !slices.Contains(kept, strings.ToUpper(name)) {
			t.Setenv(name, "") // so that the value comes back
			if err := os.Unsetenv(name); err != nil {
				t.Fatal(err)
			}
		}
	}
	for name, value := range settings {
		t.Setenv(name, value)
	}
	noAWS := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "this test has no stand-in for AWS", http.StatusBadRequest)
	}))
	t.Cleanup(noAWS.Close)
	home := t.TempDir()
	t.Setenv("PATH", DecoyAgents(t)+string(os.PathListSeparator)+os.Getenv("PATH"))
	for name, value := range map[string]string{
		"HOME":                      home,
		"USERPROFILE":               home,
		"GIT_CONFIG_NOSYSTEM":       "1",
		"AWS_ACCESS_KEY_ID":         AWSKey,
		"AWS_SECRET_ACCESS_KEY":     AWSKey,
		"AWS_REGION":                AWSRegion,
		"AWS_DEFAULT_REGION":        AWSRegion,
		"AWS_ENDPOINT_URL":          noAWS.URL,
		"AWS_EC2_METADATA_DISABLED": "true",
		"SAM_CLI_TELEMETRY":         "0",
	} {
		t.Setenv(name, value)
	}
}

// DecoyAgents returns a folder with a claude that only fails. First on PATH, it keeps a test from running this
// machine's own copy, which may be signed in to a real account.
func DecoyAgents(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	script := "#!/bin/sh\necho 'tests run only the pinned Claude Code; see claudecodetest' >&2\nexit 127\n"
	if err := os.WriteFile(filepath.Join(dir, "claude"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	return dir
}
