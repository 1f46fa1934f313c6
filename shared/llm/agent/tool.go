package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/saturday/saturday/shared/llm/model"
)

// Tool is something that a model can ask for.
type Tool struct {
	spec  model.Tool
	run   func(ctx context.Context, arguments string) (string, error)
	final bool
}

// NewTool makes a tool whose arguments are the struct A. Its `jsonschema` tags describe the fields,
// and a field without omitempty is required. An error from run goes to the model, which may try again.
func NewTool[A any](name, description string, run func(context.Context, A) (string, error)) Tool {
	schema, err := jsonschema.For[A](nil)
	if err != nil {
		panic(fmt.Sprintf("tool %s: %v", name, err)) // a mistake in A, which any test of the tool meets
	}
	plainLists(schema)
	encoded, err := json.Marshal(schema)
	if err != nil {
		panic(fmt.Sprintf("tool %s: %v", name, err))
	}
	return RawTool(model.Tool{Name: name, Description: description, Schema: encoded},
		func(ctx context.Context, arguments string) (string, error) {
			var parsed A
			decoder := json.NewDecoder(strings.NewReader(cmp.Or(strings.TrimSpace(arguments), "{}")))
			decoder.DisallowUnknownFields()
			if err := decoder.Decode(&parsed); err != nil {
				return "", fmt.Errorf("the arguments do not fit the schema of %s: %w", name, err)
			}
			return run(ctx, parsed)
		})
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

// RawTool makes a tool whose schema comes from elsewhere, and which reads its own arguments.
func RawTool(spec model.Tool, run func(ctx context.Context, arguments string) (string, error)) Tool {
	return Tool{spec: spec, run: run}
}

// Final marks the tool that ends a conversation when it succeeds.
func (t Tool) Final() Tool {
	t.final = true
	return t
}

// turnBytes bounds what the tools of one turn may add to the prompt.
const turnBytes = 160_000

// answer runs a turn's calls in order. Every call gets a result, since providers refuse a history without.
func answer(ctx context.Context, tools []Tool, calls []model.Call) (results []model.Result, finished bool) {
	size, failed := 0, false
	for _, call := range calls {
		var text string
		var err error
		i := slices.IndexFunc(tools, func(t Tool) bool { return t.spec.Name == call.Name })
		switch {
		case i < 0:
			err = fmt.Errorf("there is no tool named %q", call.Name)
		case finished:
			err = fmt.Errorf("%s was not run: the work had already ended", call.Name)
		case size > turnBytes:
			err = fmt.Errorf("%s was not run: this turn has returned too much already; ask again in the next", call.Name)
		case tools[i].final && failed:
			// Otherwise a rejected report would be lost, unseen, and the run would look clean.
			err = fmt.Errorf("%s was not run: an earlier call in this turn failed; deal with that first, then call it again", call.Name)
		default:
			text, err = tools[i].run(ctx, call.Arguments)
			finished = err == nil && tools[i].final
		}
		if err != nil {
			text, failed = err.Error(), true
		}
		size += len(text)
		results = append(results, model.Result{CallID: call.ID, Text: text, Failed: err != nil})
	}
	return results, finished
}

func finalName(tools []Tool) string {
	if i := slices.IndexFunc(tools, func(t Tool) bool { return t.final }); i >= 0 {
		return tools[i].spec.Name
	}
	return ""
}
