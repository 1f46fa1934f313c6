package switches_test

import (
	"testing"

	"github.com/saturday/saturday/shared/backend/store"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/backend/switches/switchestest"
	"github.com/saturday/saturday/shared/testenv"
)

func TestStoredConforms(t *testing.T) { switchestest.Conform(t, switches.Stored(store.Memory())) }

func TestAnUnreadableSwitchIsOff(t *testing.T) {
	backend := store.Memory()
	testenv.Want(t, backend.Commit(t.Context(), []store.Write{{Partition: "switches", Key: "email", Value: []byte("maybe")}}), nil)
	if switches.Allow(t.Context(), switches.Stored(backend), switches.Email) == nil {
		t.Error("email is allowed")
	}
}
