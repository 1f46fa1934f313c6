package cloud

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/evals/cloud/rig"
	"github.com/saturday/saturday/evals/cloud/states"
	"github.com/saturday/saturday/shared/config/stack"
	"github.com/saturday/saturday/shared/flow/scout"
)

// drive runs the real definition with scripted steps, and lists what was called.
func drive(t *testing.T, step func(function string, call int) (next string, failure *states.Error)) (calls []string, e *states.Execution, err error) {
	definition, err := states.Parse(rig.Definition(t, rig.Template(t, "s", nil).Machine))
	if err != nil {
		t.Fatal(err)
	}
	e = &states.Execution{Name: "r_2", Wait: func(time.Time) { calls = append(calls, "wait") }}
	e.Invoke = func(arn string, payload json.RawMessage) (json.RawMessage, *states.Error) {
		var event stack.Event
		if err := json.Unmarshal(payload, &event); err != nil || event.Run != "r" {
			t.Fatalf("the event is %s", payload)
		}
		if event.Task == stack.HandOn {
			calls = append(calls, "hand on "+event.Execution)
			return json.RawMessage("{}"), nil
		}
		_, function, _ := strings.Cut(arn, ":function:s-")
		calls = append(calls, function+" "+event.Step)
		next, failure := step(function, len(calls))
		return json.RawMessage(`{"next": "` + next + `", "until": "2027-01-02T06:00:00Z"}`), failure
	}
	err = e.Run(definition, json.RawMessage(`{"run": "r"}`))
	return calls, e, err
}

func TestMachineFollowsTheTableOfStepsAndRepeatsEachUntilItIsDone(t *testing.T) {
	var answers, want []string
	for _, step := range scout.Steps() {
		call := strings.ToLower(step.Function) + " " + string(step.Name)
		answers, want = append(answers, "continue", "wait", "done"), append(want, call, call, "wait", call)
	}
	want = append(want, "hand on r_2")
	calls, _, err := drive(t, func(string, int) (next string, _ *states.Error) {
		next, answers = answers[0], answers[1:]
		return next, nil
	})
	if err != nil || !slices.Equal(calls, want) {
		t.Errorf("got %v, %v", calls, err)
	}
}

func TestMachineOutlastsAStepsOwnTries(t *testing.T) {
	for _, name := range []string{"Saturday.Failed", "Sandbox.Timedout", "Lambda.Unknown", "States.Timeout", "Lambda.TooManyRequestsException"} {
		calls, _, err := drive(t, func(string, int) (string, *states.Error) { return "", &states.Error{Name: name, Cause: "why"} })
		// A step gives up, and has the owner told, on its fourth try.
		if failure, ok := errors.AsType[*states.Error](err); !ok || failure.Name != name || len(calls) < 5 || calls[len(calls)-1] != "hand on r_2" {
			t.Errorf("%s: %v after %v", name, err, calls)
		}
	}
}

func TestMachineEndsInsideTheHistoryLimit(t *testing.T) {
	tries := 0
	_, execution, err := drive(t, func(string, int) (string, *states.Error) {
		switch tries++; { // every retry of every lap is used
		case tries <= 10:
			return "", &states.Error{Name: "Lambda.ServiceException"}
		case tries <= 15:
			return "", &states.Error{Name: "Sandbox.Timedout"}
		}
		tries = 0
		return "wait", nil
	})
	if failure, ok := errors.AsType[*states.Error](err); !ok || failure.Name != "Saturday.TooManyLaps" {
		t.Errorf("%v after %d events", err, execution.Events)
	}
}

func TestBrokenMachinesAreRefused(t *testing.T) {
	definition := rig.Definition(t, rig.Template(t, "s", nil).Machine)
	for old, mistake := range map[string]string{
		`"Next": "Step done?"`:    `"Next": "Stpe done?"`,
		`"Next": "Too many laps"`: `"Next": "Hand on"`,
		`"TimeoutSeconds": 930,`:  ``,
		`"Type": "Wait"`:          `"Type": "Map"`,
		`"StringEquals": "wait"`:  `"StringMatches": "wait"`,
	} {
		if _, err := states.Parse(strings.Replace(definition, old, mistake, 1)); err == nil {
			t.Errorf("%s in place of %s passed", mistake, old)
		}
	}
}
