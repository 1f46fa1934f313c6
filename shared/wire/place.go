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

// Place says which home is meant. It is the field home of every command's JSON.
type Place struct {
	Kind   placeKind `json:"kind"`
	Path   string    `json:"path,omitempty"`
	Stack  string    `json:"stack,omitempty"`
	Region string    `json:"region,omitempty"`
	// Account is told too, since a profile can lead to another with a stack of the same name.
	Account string `json:"account,omitempty"`
}

// LocalPlace is the home in a folder of this machine.
func LocalPlace(root string) Place { return Place{Kind: localPlace, Path: root} }

// StackPlace is a stack as far as it is known before it has answered.
func StackPlace(where settings.Stack) Place {
	return Place{Kind: stackPlace, Stack: where.Name, Region: where.Region}
}

func (p Place) String() string {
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
