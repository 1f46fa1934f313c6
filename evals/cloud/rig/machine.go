package rig

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/saturday/saturday/evals/cloud/iam"
	"github.com/saturday/saturday/evals/cloud/states"
	"github.com/saturday/saturday/evals/cloud/template"
	"github.com/saturday/saturday/shared/testenv"
)

var executionName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w-]{1,80}$`) })

// Execution is one execution of the state machine.
type Execution struct {
	states.Execution
	Input string
	// Failure is how it failed, if it did.
	Failure *states.Error
	over    bool
}

// Definition returns the state machine's definition with the template's substitutions made.
func Definition(t testing.TB, machine template.Machine) string {
	t.Helper()
	raw, err := os.ReadFile(filepath.Join(testenv.Root(t), machine.File))
	must(t, err)
	text := string(raw)
	for key, value := range machine.Substitutions {
		text = strings.ReplaceAll(text, "${"+key+"}", value)
	}
	return text
}

// Settle waits until no execution or asynchronous invocation is running, and returns all that there have been, oldest first.
func (s *Stack) Settle() []*Execution {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.events > 0 || slices.ContainsFunc(s.executions, func(e *Execution) bool { return !e.over }) {
		s.changed.Wait()
	}
	return slices.Clone(s.executions)
}

// serveStartExecution takes a name once. As on AWS, repeating a running execution's name and input succeeds.
func (s *Stack) serveStartExecution(w http.ResponseWriter, body []byte) {
	var in struct{ StateMachineARN, Name, Input string }
	if json.Unmarshal(body, &in) != nil || in.StateMachineARN != s.Template.Machine.ARN || !executionName().MatchString(in.Name) {
		refuse(w, http.StatusBadRequest, "ValidationException", "only StartExecution is served, for the stack's machine and a valid name")
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.executions, func(e *Execution) bool { return e.Name == in.Name }); i < 0 {
		e := &Execution{Execution: states.Execution{Name: in.Name, Invoke: s.task, Wait: s.wait}, Input: in.Input}
		s.executions = append(s.executions, e)
		go s.execute(e)
	} else if e := s.executions[i]; e.over || e.Input != in.Input {
		refuse(w, http.StatusBadRequest, "ExecutionAlreadyExists", in.Name)
		return
	}
	_, _ = fmt.Fprintf(w, `{"executionArn": %q, "startDate": %d}`, in.StateMachineARN+":"+in.Name, time.Now().Unix())
}

// invokeLater runs an asynchronous invocation. A failure is only in the logs.
func (s *Stack) invokeLater(arn string, payload json.RawMessage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.events++
	go func() {
		_, _ = s.invoke(arn, payload)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.events--
		s.changed.Broadcast()
	}()
}

func (s *Stack) execute(e *Execution) {
	err := e.Run(s.definition, json.RawMessage(e.Input))
	failure, defined := errors.AsType[*states.Error](err)
	if !defined {
		s.check(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	e.Failure, e.over = failure, true
	s.changed.Broadcast()
}

func (s *Stack) task(function string, payload json.RawMessage) (json.RawMessage, *states.Error) {
	if call := (iam.Call{Action: "lambda:InvokeFunction", Resource: function}); !s.Template.Machine.Policy.Allows(call) {
		s.deny(fmt.Errorf("the state machine may not %s", call))
		return nil, &states.Error{Name: "Lambda.AccessDeniedException", Cause: function}
	}
	return s.invoke(function, payload)
}

func (s *Stack) wait(until time.Time) {
	s.Age(max(time.Until(until), 0))
	if s.Meanwhile != nil {
		s.Meanwhile()
	}
}
