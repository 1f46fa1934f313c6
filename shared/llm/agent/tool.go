package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/llm/model"
)

// Tool is something that a model can ask for.
type Tool struct {
	spec  model.Tool
	run   func(ctx context.Context, arguments string) (Output, error)
	final bool
}

// Output is what a tool returns to the model, and the lines of files that this text shows.
type Output struct {
	Text  string
	Shown []coverage.Read
}

// NewTool makes a tool whose arguments are the struct A. Its `jsonschema` tags describe the fields,
// and a field without omitempty is required. An error from run goes to the model, which may try again.
func NewTool[A any](name, description string, run func(context.Context, A) (string, error)) Tool {
	return newTool(name, description, false, textOnly(run))
}

// NewReadingTool is NewTool for a tool that shows lines of files. The conversation records them.
func NewReadingTool[A any](name, description string, run func(context.Context, A) (Output, error)) Tool {
	return newTool(name, description, true, run)
}

func newTool[A any](name, description string, readOnly bool, run func(context.Context, A) (Output, error)) Tool {
	schema := schemaOf[A](name)
	return Tool{
		spec: Spec[A](name, description),
		run: func(ctx context.Context, arguments string) (Output, error) {
			f := &fitter{readOnly: readOnly}
			parsed, err := decode[A](f, schema, arguments)
			if err != nil {
				return Output{}, fmt.Errorf("the arguments do not fit the schema of %s: %w", name, err)
			}
			out, err := run(ctx, parsed)
			out.Text += f.note()
			return out, err
		},
	}
}

// Spec describes a tool whose arguments are the struct A.
func Spec[A any](name, description string) model.Tool {
	encoded, err := json.Marshal(schemaOf[A](name))
	if err != nil {
		panic(fmt.Sprintf("tool %s: %v", name, err))
	}
	return model.Tool{Name: name, Description: description, Schema: encoded}
}

func schemaOf[A any](tool string) *jsonschema.Schema {
	schema, err := jsonschema.For[A](nil)
	if err != nil {
		panic(fmt.Sprintf("tool %s: %v", tool, err)) // a mistake in A, which any test of the tool meets
	}
	plainLists(schema)
	return schema
}

func textOnly[A any](run func(context.Context, A) (string, error)) func(context.Context, A) (Output, error) {
	return func(ctx context.Context, arguments A) (Output, error) {
		text, err := run(ctx, arguments)
		return Output{Text: text}, err
	}
}

// plainLists declares each list as an array, where the library would also allow null: not every server reads a union.
func plainLists(schema *jsonschema.Schema) {
	if schema.Items != nil {
		schema.Type, schema.Types = "array", nil
		plainLists(schema.Items)
	}
	for _, property := range schema.Properties {
		plainLists(property)
	}
}

// RawTool makes a tool that reads its own arguments.
func RawTool(spec model.Tool, run func(ctx context.Context, arguments string) (string, error)) Tool {
	return Tool{spec: spec, run: textOnly(run)}
}

// Final marks the tool that ends a conversation when it succeeds.
func (t Tool) Final() Tool {
	t.final = true
	return t
}

type interruption struct{ error }

// Interrupt wraps a tool's error so that the agent stops after this turn, with ErrInterrupted.
// The model sees the error if the conversation is run again.
func Interrupt(err error) error { return interruption{err} }

// turnBytes bounds what the tools of one turn may add to the prompt. Past it, only short results are shown.
const (
	turnBytes   = 160_000
	shortResult = 2_000
)

// answered is what one turn's calls gave.
type answered struct {
	results                       []model.Result
	shown                         []coverage.Read
	bytes                         int
	failed, finished, interrupted bool
}

// answer runs a turn's calls in order, but a final one last, so that a report which follows it is not lost.
// Every call gets a result, since providers refuse a history without.
func answer(ctx context.Context, tools []Tool, calls []model.Call) answered {
	turn := answered{results: make([]model.Result, len(calls))}
	for _, finals := range []bool{false, true} {
		for i, call := range calls {
			if tool := named(tools, call.Name); tool.final == finals {
				turn.results[i] = turn.call(ctx, tool, call)
			}
		}
	}
	return turn
}

func named(tools []Tool, name string) Tool {
	if i := slices.IndexFunc(tools, func(t Tool) bool { return t.spec.Name == name }); i >= 0 {
		return tools[i]
	}
	return Tool{run: func(context.Context, string) (Output, error) {
		return Output{}, fmt.Errorf("there is no tool named %q", name)
	}}
}

func (a *answered) call(ctx context.Context, tool Tool, call model.Call) model.Result {
	var out Output
	var err error
	switch {
	case a.finished:
		err = fmt.Errorf("%s was not run: the work had already ended", call.Name)
	case tool.final && a.failed:
		// Otherwise a rejected report would be lost, unseen, and the run would look clean.
		err = fmt.Errorf("%s was not run: another call in this turn failed; deal with that first, then call it again", call.Name)
	default:
		out, err = tool.run(ctx, call.Arguments)
		a.finished = err == nil && tool.final
	}
	if a.bytes > turnBytes && len(out.Text) > shortResult {
		err = fmt.Errorf("the result of %s is not shown: this turn has returned too much already; ask again in the next", call.Name)
	}
	if err != nil {
		_, interrupts := errors.AsType[interruption](err)
		out, a.failed, a.interrupted = Output{Text: err.Error()}, true, a.interrupted || interrupts
	}
	a.bytes, a.shown = a.bytes+len(out.Text), append(a.shown, out.Shown...)
	return model.Result{CallID: call.ID, Text: out.Text, Failed: err != nil}
}

func finalName(tools []Tool) string {
	if i := slices.IndexFunc(tools, func(t Tool) bool { return t.final }); i >= 0 {
		return tools[i].spec.Name
	}
	return ""
}
