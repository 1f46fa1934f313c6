package cloud

import (
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/saturday/saturday/evals/cloud/rig"
	"github.com/saturday/saturday/shared/config/stack"
	"github.com/saturday/saturday/shared/testenv"
)

// sam runs the real program at the module's root.
func sam(t *testing.T, args ...string) (string, error) {
	command := exec.Command(testenv.Tool(t, "sam"), args...)
	command.Dir = testenv.Root(t)
	out, err := command.CombinedOutput()
	return string(out), err
}

func TestSAMValidates(t *testing.T) {
	testenv.Clear(t)
	rig.DependOnSources(t)
	if out, err := sam(t, "validate", "--lint"); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

// TestSAMBuilds compiles everything again for arm64, which takes minutes with a cold cache.
func TestSAMBuilds(t *testing.T) {
	if testing.Short() {
		testenv.LeaveOut(t, "too slow for -short")
	}
	testenv.Clear(t)
	rig.DependOnSources(t)
	// These binaries are never run, and optimising is much of the compiler's time.
	t.Setenv("GOFLAGS", os.Getenv("GOFLAGS")+" '-gcflags=all=-N -l -dwarf=false'")
	// The rig builds the job's program, and runs it. Here any file shows that it is packed.
	t.Setenv("JOB_PROGRAM", filepath.Join(testenv.Root(t), "LICENSE"))
	built := t.TempDir()
	if out, err := sam(t, "build", "--build-dir", filepath.Join(built, "build"), "--cache-dir", filepath.Join(built, "cache")); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if _, err := os.Stat(filepath.Join(built, "build", "Gatekeeper", "saturday")); err != nil {
		t.Error(err)
	}
	for id := range rig.Template(t, "saturday", nil).Functions {
		binary, err := elf.Open(filepath.Join(built, "build", id, "bootstrap"))
		if err != nil {
			t.Fatal(err)
		}
		if binary.Machine != elf.EM_AARCH64 || binary.Section(".interp") != nil {
			t.Errorf("%s is for %s, or is not static", id, binary.Machine)
		}
		_ = binary.Close()
	}
}

// TestStateMachineValidates shows the definition to cfn-lint as a plain resource, since it does not look inside SAM's.
func TestStateMachineValidates(t *testing.T) {
	testenv.Clear(t)
	definition := rig.Definition(t, rig.Template(t, "saturday", nil).Machine)
	resource := `{"Type": "AWS::StepFunctions::StateMachine", "Properties": {"RoleArn": "arn:aws:iam::012345678912:role/r", "Definition": %s}}`
	broken := strings.Replace(definition, `"TimestampPath"`, `"TimestampPth"`, 1)
	file := filepath.Join(t.TempDir(), "machines.json")
	text := fmt.Sprintf(`{"Resources": {"Real": `+resource+`, "Broken": `+resource+`}}`, definition, broken)
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	out, _ := exec.Command(testenv.Tool(t, "cfn-lint"), "--format", "json", "--template", file).CombinedOutput()
	if !strings.Contains(string(out), `"Broken"`) || strings.Contains(string(out), `"Real"`) {
		t.Errorf("only the broken copy should be faulted:\n%s", out)
	}
}

// TestSchedules covers what cfn-lint lets pass: a bad cron expression or time zone.
func TestSchedules(t *testing.T) {
	deployed := rig.Template(t, "saturday", nil)
	tick := deployed.Functions["Researcher"].Events["Tick"].Properties
	if _, err := stack.ParseSchedule(tick.Schedule, tick.TimeZone); err != nil || tick.Schedule != "cron(0 6 ? * SAT *)" {
		t.Errorf("%+v: %v", tick, err)
	}
	if sweep := deployed.Functions["Sweeper"].Events["Sweep"].Properties; sweep.Schedule != "rate(5 minutes)" {
		t.Errorf("the sweeper runs at %s", sweep.Schedule)
	}
	text, err := os.ReadFile(filepath.Join(testenv.Root(t), "template.yaml"))
	if err != nil || !strings.Contains(string(text), "AllowedPattern: '"+stack.SchedulePattern+"'") {
		t.Errorf("the template must admit just the schedules that the functions can read: %v", err)
	}
}

func TestTheStackFitsAnAccountThatAllows512MB(t *testing.T) {
	for id, function := range rig.Template(t, "saturday", map[string]string{"MaxMemory": "512"}).Functions {
		if function.MemoryMB == 0 || function.MemoryMB > 512 {
			t.Errorf("%s asks for %d MB", id, function.MemoryMB)
		}
	}
	if got := rig.Template(t, "saturday", nil).Functions["Researcher"].MemoryMB; got != 2048 {
		t.Errorf("by default the researcher has %d MB", got)
	}
}

func TestFunctionsLinkOnlyWhatTheyCall(t *testing.T) {
	rig.DependOnSources(t)
	for function, unwanted := range map[string][]string{
		"researcher": {"sqlite", "resend-go"},
		"validator":  {"sqlite", "resend-go", "llm/model/anthropic", "llm/model/openai", "service/sfn"},
		"briefer":    {"sqlite", "gitleaks", "go-github", "service/sfn"},
		"approval":   {"sqlite", "gitleaks", "llm/model/anthropic", "llm/model/openai", "service/sfn"},
		"gatekeeper": {"sqlite", "resend-go", "llm/model/anthropic", "llm/model/openai", "service/sfn"},
		"sweeper":    {"sqlite", "llm/model/anthropic", "llm/model/openai"},
		"evolver":    {"sqlite", "resend-go", "service/sfn"},
		"broker":     {"sqlite", "gitleaks", "resend-go", "llm/model/anthropic", "llm/model/openai", "service/dynamodb", "service/s3", "shared/flow"},
	} {
		packages, err := exec.Command("go", "list", "-deps", "../../functions/"+function).Output()
		if err != nil || !strings.Contains(string(packages), "aws-lambda-go") {
			t.Fatalf("go list: %v", err)
		}
		for _, name := range unwanted {
			if strings.Contains(string(packages), name) {
				t.Errorf("%s links %s", function, name)
			}
		}
	}
}
