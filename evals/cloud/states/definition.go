// Package states runs a state machine's real definition without Step Functions. It knows the few parts of the
// States Language that Saturday uses, and refuses a definition with any other.
package states

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const invokeLambda = "arn:aws:states:::lambda:invoke"

// Definition is a state machine.
type Definition struct {
	Comment, StartAt string
	TimeoutSeconds   int
	States           map[string]State
}

// State is a state of any type.
type State struct {
	Type, Comment, Next string

	Resource                   string
	Parameters, ResultSelector json.RawMessage
	ResultPath                 json.RawMessage
	TimeoutSeconds             int
	Retry                      []Retrier
	Catch                      []Catcher

	Choices []Rule
	Default string

	TimestampPath        string
	ErrorPath, CausePath string
}

// Retrier repeats a task after certain errors.
type Retrier struct {
	ErrorEquals                                   []string
	IntervalSeconds, MaxDelaySeconds, MaxAttempts int
	BackoffRate                                   float64
	JitterStrategy                                string
}

// Catcher goes elsewhere after certain errors.
type Catcher struct {
	ErrorEquals []string
	ResultPath  json.RawMessage
	Next        string
}

// Rule is one comparison of a Choice.
type Rule struct {
	Variable, Next           string
	StringEquals             *string
	NumericGreaterThanEquals *float64
	IsPresent                *bool
}

// Parse reads a definition, and checks that every state can be reached and leads somewhere.
func Parse(text string) (*Definition, error) {
	d := &Definition{}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(d); err != nil {
		return nil, err
	}
	reached := map[string]bool{}
	for queue := []string{d.StartAt}; len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		state, exists := d.States[name]
		if !exists {
			return nil, fmt.Errorf("there is no state %q", name)
		}
		if reached[name] {
			continue
		}
		reached[name] = true
		next, err := state.leads()
		if err != nil {
			return nil, fmt.Errorf("state %q: %w", name, err)
		}
		queue = append(queue, next...)
	}
	for _, name := range slices.Sorted(maps.Keys(d.States)) {
		if !reached[name] {
			return nil, fmt.Errorf("nothing leads to the state %q", name)
		}
	}
	return d, nil
}

func (s State) leads() (next []string, err error) {
	switch s.Type {
	case "Succeed", "Fail":
		return nil, nil
	case "Pass", "Wait":
		return []string{s.Next}, nil
	case "Choice":
		for _, rule := range s.Choices {
			next = append(next, rule.Next)
		}
		return append(next, s.Default), nil
	case "Task":
		for _, catcher := range s.Catch {
			next = append(next, catcher.Next)
		}
		return append(next, s.Next), s.checkTask()
	}
	return nil, fmt.Errorf("the type %q is not known here", s.Type)
}

func (s State) checkTask() error {
	switch {
	case s.Resource != invokeLambda:
		return fmt.Errorf("the resource %q is not known here", s.Resource)
	case s.TimeoutSeconds <= 0:
		return errors.New("with no TimeoutSeconds it could wait for ever")
	case slices.ContainsFunc(s.Retry, func(r Retrier) bool { return r.MaxAttempts <= 0 }):
		return errors.New("each retrier must state its MaxAttempts")
	}
	return nil
}
