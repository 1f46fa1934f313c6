package cloud

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/evals/cloud/rig"
	"github.com/saturday/saturday/shared/testenv"
)

// TestTwoStacksShareNoScheduleName guards against SAM's default name, which is the same in every stack.
func TestTwoStacksShareNoScheduleName(t *testing.T) {
	var names []string
	for _, stack := range []string{"one", "two"} {
		for id, function := range rig.Template(t, stack, nil).Functions {
			for _, event := range function.Events {
				if name := event.Properties.Name; event.Type == "ScheduleV2" {
					if name == "" || slices.Contains(names, name) {
						t.Errorf("a schedule of %s is named %q", id, name)
					}
					names = append(names, name)
				}
			}
		}
	}
	if len(names) == 0 {
		t.Error("the template has no schedules")
	}
}

func TestDeployRefusesAStackNameThatWouldOverflow(t *testing.T) {
	testenv.Clear(t)
	rig.DependOnSources(t)
	longest := strings.Repeat("s", 53)
	for name, allowed := range map[string]bool{longest: true, longest + "s": false, "my_stack": false} {
		out, err := exec.Command(testenv.Tool(t, "make"), "-C", testenv.Root(t), "stack-name", "STACK="+name).CombinedOutput()
		if (err == nil) != allowed || allowed == strings.Contains(string(out), "53 characters") {
			t.Errorf("%s: %v\n%s", name, err, out)
		}
	}
	const limit = 64 // for a function and for a schedule
	for _, function := range rig.Template(t, longest, nil).Functions {
		names := []string{function.Name}
		for _, event := range function.Events {
			names = append(names, event.Properties.Name)
		}
		if slices.ContainsFunc(names, func(name string) bool { return len(name) > limit }) {
			t.Errorf("one of %q is too long", names)
		}
	}
}
