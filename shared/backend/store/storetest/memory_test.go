package storetest

import (
	"testing"

	"github.com/saturday/saturday/shared/backend/store"
)

func TestMemoryConforms(t *testing.T) { Conform(t, store.Memory()) }
