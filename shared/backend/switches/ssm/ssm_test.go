package ssm

import (
	"testing"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/backend/switches/switchestest"
	"github.com/saturday/saturday/shared/testenv"
	"github.com/saturday/saturday/shared/testenv/moto"
)

func TestConformsAndCreateNeverResumes(t *testing.T) {
	_, cfg := moto.Start(t)
	board := New(cfg, "/saturday/switches")
	if on, err := board.On(t.Context(), switches.All); on || err != nil {
		t.Errorf("an absent switch reads as %v, %v", on, err)
	}
	_, err := board.Create(t.Context())
	testenv.Want(t, err, nil)
	switchestest.Conform(t, board)
	created, err := board.Create(t.Context())
	if err != nil || len(created) > 0 || switches.Allow(t.Context(), board, switches.All) == nil {
		t.Errorf("a second Create made %v, %v, or undid the pause", created, err)
	}
}
