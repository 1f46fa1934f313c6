// Package switches has the kill switches, one for each layer and one for all. A switch that cannot
// be read is off. Stored keeps them on a laptop and switches/ssm on AWS.
package switches

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Name is a switch.
type Name string

// The switches.
const (
	All      Name = "all"
	Research Name = "research"
	Email    Name = "email"
	Approval Name = "approval"
	Build    Name = "build"
	AutoShip Name = "autoship"
	Merge    Name = "merge"
	Evolve   Name = "evolve"
)

// Names lists the switches in the order they are shown.
func Names() []Name { return []Name{All, Research, Email, Approval, Build, AutoShip, Merge, Evolve} }

// Parse reads a switch's name as a person types it.
func Parse(text string) (Name, error) {
	name := Name(strings.ToLower(strings.TrimSpace(text)))
	if err := name.Check(); err != nil {
		return "", err
	}
	return name, nil
}

// Check refuses a name that is not one of Names.
func (n Name) Check() error {
	if slices.Contains(Names(), n) {
		return nil
	}
	var known []string
	for _, name := range Names() {
		known = append(known, string(name))
	}
	return fmt.Errorf("there is no switch %q; choose from %s", n, strings.Join(known, ", "))
}

// StartsOn reports whether the switch is on by default.
func (n Name) StartsOn() bool {
	return slices.Contains([]Name{All, Research, Email, Approval, Build}, n)
}

// Board holds the switches. It caches nothing, so a pause takes effect at the next read.
type Board interface {
	// On reads one switch, whatever All says. With an error it returns false.
	On(ctx context.Context, name Name) (bool, error)
	// Set turns one switch on or off. Of racing calls the last wins.
	Set(ctx context.Context, name Name, on bool) error
}

// OffError names the switch that stopped a layer.
type OffError struct {
	Name Name
	// Err is why the switch could not be read, or nil if it was read as off.
	Err error
}

func (e *OffError) Error() string {
	if e.Err != nil {
		return fmt.Sprintf("the %q switch cannot be read, so it counts as off: %v", e.Name, e.Err)
	}
	return fmt.Sprintf("the %q switch is off; turn it on with: saturday resume %s", e.Name, e.Name)
}

func (e *OffError) Unwrap() error { return e.Err }

// Allow returns nil only if All and the layer both read as on, and otherwise an *OffError.
func Allow(ctx context.Context, board Board, layer Name) error {
	for _, name := range slices.Compact([]Name{All, layer}) {
		if on, err := board.On(ctx, name); err != nil || !on {
			return &OffError{Name: name, Err: err}
		}
	}
	return nil
}

// Word is how a position is stored and shown: "on" or "off".
func Word(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

// ParseWord reads a stored position, which the owner may have typed into a console.
func ParseWord(word string) (on bool, err error) {
	switch strings.ToLower(strings.TrimSpace(word)) {
	case "on":
		return true, nil
	case "off":
		return false, nil
	}
	return false, fmt.Errorf("it holds %.40q; set it to on or off", word)
}
