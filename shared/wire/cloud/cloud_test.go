package cloud

import (
	"runtime/debug"
	"testing"
)

func TestMemoryIsLimitedToFourFifthsOfTheFunctions(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	for _, megabytes := range []string{"1280", "", "0"} { // the last two change nothing
		if limitMemory(megabytes); debug.SetMemoryLimit(-1) != 1<<30 {
			t.Errorf("after %q the limit is %d", megabytes, debug.SetMemoryLimit(-1))
		}
	}
}
