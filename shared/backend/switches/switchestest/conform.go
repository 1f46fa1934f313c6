// Package switchestest has the suite that every switches.Board passes.
package switchestest

import (
	"errors"
	"testing"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/testenv"
)

// Conform checks a board whose switches are in their starting positions. It leaves All off.
func Conform(t *testing.T, board switches.Board) {
	ctx := t.Context()
	for _, name := range switches.Names() {
		if err := switches.Allow(ctx, board, name); (err == nil) != name.StartsOn() {
			t.Errorf("%s at the start: %v", name, err)
		}
	}
	testenv.Race(t, 50, nil, func(int) error { return board.Set(ctx, switches.Merge, true) })
	testenv.Want(t, switches.Allow(ctx, board, switches.Merge), nil)
	for _, name := range []switches.Name{switches.Merge, switches.All} {
		testenv.Want(t, board.Set(ctx, name, false), nil)
		err := switches.Allow(ctx, board, switches.Merge)
		if off, ok := errors.AsType[*switches.OffError](err); !ok || off.Name != name {
			t.Errorf("with %s off: %v", name, err)
		}
	}
	if board.Set(ctx, "unknown", true) == nil {
		t.Error("set an unknown switch")
	}
}
