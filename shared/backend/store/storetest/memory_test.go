package storetest

import "testing"

func TestMemoryConforms(t *testing.T) { Conform(t, Memory()) }
