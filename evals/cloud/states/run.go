package states

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// maxEvents is where Step Functions fails an execution for the length of its history.
const maxEvents = 25_000

// Error is a failure that Retry and Catch can match by name.
type Error struct {
	Name  string `json:"Error"`
	Cause string `json:"Cause"`
}

func (e *Error) Error() string { return e.Name + ": " + e.Cause }

// Execution is one run of a definition. Retries do not wait.
type Execution struct {
	Name string
	// Invoke calls a function by its ARN, and Wait stands for a Wait state.
	Invoke func(function string, payload json.RawMessage) (json.RawMessage, *Error)
	Wait   func(until time.Time)

	// Visited lists the states that were entered, and Events counts the history as Step Functions would.
	Visited []string
	Events  int
}

// Run returns nil if the execution succeeds, and an *Error if it fails as the definition says. Any other error is
// a fault in the definition, which on AWS would be a States.Runtime that nothing can catch.
func (e *Execution) Run(d *Definition, input json.RawMessage) (err error) {
	s := scope{data: input, context: fmt.Appendf(nil, `{"Execution": {"Name": %q}}`, e.Name)}
	for name := d.StartAt; name != ""; {
		e.Visited = append(e.Visited, name)
		if e.Events += 2; e.Events > maxEvents {
			return errors.New("the history is over its limit")
		}
		if s.data, name, err = e.enter(d.States[name], s); err != nil {
			return fmt.Errorf("in %q: %w", e.Visited[len(e.Visited)-1], err)
		}
	}
	return nil
}

func (e *Execution) enter(state State, s scope) (data json.RawMessage, next string, err error) {
	switch state.Type {
	case "Pass":
		if data, err = s.fill(state.Parameters); err == nil {
			data, err = place(s.data, state.ResultPath, data)
		}
		return data, state.Next, err
	case "Task":
		return e.task(state, s)
	case "Choice":
		for _, rule := range state.Choices {
			if holds, err := rule.holds(s); holds || err != nil {
				return s.data, rule.Next, err
			}
		}
		return s.data, state.Default, nil
	case "Wait":
		until, err := readAs[time.Time](s, state.TimestampPath)
		if err == nil {
			e.Wait(until.Truncate(time.Second)) // as Step Functions does
		}
		return s.data, state.Next, err
	case "Fail":
		name, err := readAs[string](s, state.ErrorPath)
		cause, noCause := readAs[string](s, state.CausePath)
		if err = errors.Join(err, noCause); err != nil {
			return nil, "", err
		}
		return nil, "", &Error{Name: name, Cause: cause}
	}
	return s.data, "", nil
}

func (e *Execution) task(state State, s scope) (data json.RawMessage, next string, err error) {
	parameters, err := s.fill(state.Parameters)
	if err != nil {
		return nil, "", err
	}
	var call struct {
		FunctionName string
		Payload      json.RawMessage
	}
	if err := json.Unmarshal(parameters, &call); err != nil {
		return nil, "", err
	}
	answer, failure := e.retry(state.Retry, call.FunctionName, call.Payload)
	if failure == nil {
		result := scope{data: fmt.Appendf(nil, `{"StatusCode": 200, "Payload": %s}`, answer), context: s.context}
		if data, err = result.fill(state.ResultSelector); err == nil {
			data, err = place(s.data, state.ResultPath, data)
		}
		return data, state.Next, err
	}
	i := slices.IndexFunc(state.Catch, func(c Catcher) bool { return failure.among(c.ErrorEquals) })
	if i < 0 {
		return nil, "", failure
	}
	if data, err = json.Marshal(failure); err == nil {
		data, err = place(s.data, state.Catch[i].ResultPath, data)
	}
	return data, state.Catch[i].Next, err
}

func (e *Execution) retry(retriers []Retrier, function string, payload json.RawMessage) (json.RawMessage, *Error) {
	attempts := make([]int, len(retriers))
	for {
		e.Events += 3
		answer, failure := e.Invoke(function, payload)
		if failure == nil {
			return answer, nil
		}
		i := slices.IndexFunc(retriers, func(r Retrier) bool { return failure.among(r.ErrorEquals) })
		if i < 0 || attempts[i] == retriers[i].MaxAttempts {
			return nil, failure
		}
		attempts[i]++
	}
}

func (e *Error) among(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return name == e.Name || name == "States.ALL" || (name == "States.TaskFailed" && !strings.HasSuffix(e.Name, ".Timeout"))
	})
}
