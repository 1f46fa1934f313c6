package testenv

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// recorder notes how a test would have ended.
type recorder struct {
	testing.TB
	ending string
}

func (r *recorder) Fatalf(string, ...any) { r.ending = "fail" }
func (r *recorder) Skipf(string, ...any)  { r.ending = "skip" }

func TestAMissingTool(t *testing.T) {
	for _, c := range []struct{ ci, makeTest, want string }{
		{"", "", "skip skip"}, {"", "1", "fail skip"}, {"true", "", "fail fail"},
	} {
		t.Setenv("CI", c.ci)
		t.Setenv("SATURDAY_TEST_TOOLS", c.makeTest)
		pinned, system := &recorder{TB: t}, &recorder{TB: t}
		Tool(pinned, "no-such-tool")
		SystemTool(system, "no-such-tool")
		if got := fmt.Sprint(pinned.ending, " ", system.ending); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestClearHidesTheEnvironmentUntilTheTestEnds(t *testing.T) {
	t.Setenv("AWS_PROFILE", "mine")
	t.Run("cleared", func(t *testing.T) {
		Clear(t)
		if _, set := os.LookupEnv("AWS_PROFILE"); set {
			t.Error("the profile is still set")
		}
		if endpoint := os.Getenv("AWS_ENDPOINT_URL"); !strings.HasPrefix(endpoint, "http://127.0.0.1:") {
			t.Errorf("AWS is at %q", endpoint)
		}
	})
	if os.Getenv("AWS_PROFILE") != "mine" {
		t.Error("the profile did not come back")
	}
}
