package wire

import (
	"fmt"

	"github.com/saturday/saturday/shared/config/settings"
)

type targetKind string

const (
	localTarget targetKind = "local"
	stackTarget targetKind = "stack"
)

// Target says which home is meant. It is the field home of every command's JSON.
type Target struct {
	Kind   targetKind `json:"kind"`
	Path   string     `json:"path,omitempty"`
	Stack  string     `json:"stack,omitempty"`
	Region string     `json:"region,omitempty"`
	// Account is shown because a different AWS profile may have a stack of the same name.
	Account string `json:"account,omitempty"`
}

// LocalTarget is the home in a folder of this machine.
func LocalTarget(root string) Target { return Target{Kind: localTarget, Path: root} }

// StackTarget is a stack as far as it is known before it has answered.
func StackTarget(where settings.Stack) Target {
	return Target{Kind: stackTarget, Stack: where.Name, Region: where.Region}
}

// Remote reports whether the home is a stack.
func (t Target) Remote() bool { return t.Kind == stackTarget }

func (t Target) String() string {
	switch {
	case t.Kind == localTarget:
		return "this machine (" + t.Path + ")"
	case t.Account != "":
		return fmt.Sprintf("the stack %s (%s, account %s)", t.Stack, t.Region, t.Account)
	case t.Region != "":
		return fmt.Sprintf("the stack %s (%s)", t.Stack, t.Region)
	}
	return "the stack " + t.Stack
}
