package wire

import (
	"fmt"

	"github.com/saturday/saturday/shared/config/settings"
)

type placeKind string

const (
	localPlace placeKind = "local"
	stackPlace placeKind = "stack"
)

// Target says which home is meant. It is the field home of every command's JSON.
type Target struct {
	Kind   placeKind `json:"kind"`
	Path   string    `json:"path,omitempty"`
	Stack  string    `json:"stack,omitempty"`
	Region string    `json:"region,omitempty"`
	// Account is told too, since a profile can lead to another with a stack of the same name.
	Account string `json:"account,omitempty"`
}

// LocalTarget is the home in a folder of this machine.
func LocalTarget(root string) Target { return Target{Kind: localPlace, Path: root} }

// StackTarget is a stack as far as it is known before it has answered.
func StackTarget(where settings.Stack) Target {
	return Target{Kind: stackPlace, Stack: where.Name, Region: where.Region}
}

func (p Target) String() string {
	switch {
	case p.Kind == localPlace:
		return "this machine (" + p.Path + ")"
	case p.Account != "":
		return fmt.Sprintf("the stack %s (%s, account %s)", p.Stack, p.Region, p.Account)
	case p.Region != "":
		return fmt.Sprintf("the stack %s (%s)", p.Stack, p.Region)
	}
	return "the stack " + p.Stack
}
