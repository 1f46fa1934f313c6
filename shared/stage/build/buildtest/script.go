// Package buildtest plays the model in a build.
package buildtest

import (
	"slices"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

// Edit is the arguments of the edit tool. With no Old, it creates a file.
type Edit struct {
	Path   string `json:"path"`
	Old    string `json:"old,omitempty"`
	New    string `json:"new,omitempty"`
	Delete bool   `json:"delete,omitempty"`
}

// Fix plans, makes the edits, checks them, and agrees in every audit. It makes the edits again after one
// was refused, as after an extension. It keeps no state, so it can be interrupted and resumed.
func Fix(edits ...Edit) modeltest.Script {
	return func(request model.Request) modeltest.Turn {
		last := request.Messages[len(request.Messages)-1]
		refused := slices.ContainsFunc(last.Results, func(r model.Result) bool { return r.Failed })
		switch {
		case Offers(request, "plan"):
			return Turn(modeltest.Call("plan", map[string]string{"plan": "Make the change that the finding proposes."}))
		case Offers(request, "rule"):
			return Rule("agree", "I traced it and found no fault.")
		case len(request.Messages) > 1 && !refused:
			return Turn(Done())
		}
		var calls []model.Call
		for _, edit := range edits {
			if !refused || wasRefused(request, edit) {
				calls = append(calls, edit.Call())
			}
		}
		return Turn(append(calls, model.Call{Name: "lint", Arguments: "{}"})...)
	}
}

// Call is the edit as a tool call.
func (e Edit) Call() model.Call { return modeltest.Call("edit", e) }

// Done is the call that hands in a change.
func Done() model.Call {
	return modeltest.Call("done", map[string]string{"summary": "Made the planned change."})
}

// Rule is an auditor's turn. The verdict is "agree" or "object".
func Rule(verdict, reason string) modeltest.Turn {
	return Turn(modeltest.Call("rule", map[string]string{"verdict": verdict, "reason": reason}))
}

// Turn is a reply that makes these calls.
func Turn(calls ...model.Call) modeltest.Turn { return modeltest.Turn{Calls: calls} }

// Offers reports whether a request has a tool. "plan", "edit" and "rule" tell the kinds of phase apart.
func Offers(request model.Request, tool string) bool {
	return slices.ContainsFunc(request.Tools, func(t model.Tool) bool { return t.Name == tool })
}

func wasRefused(request model.Request, edit Edit) bool {
	n := len(request.Messages)
	i := slices.IndexFunc(request.Messages[n-2].Calls, func(c model.Call) bool { return c.Arguments == edit.Call().Arguments })
	return i >= 0 && request.Messages[n-1].Results[i].Failed
}
