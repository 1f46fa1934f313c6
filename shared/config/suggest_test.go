package config_test

import (
	"testing"

	"github.com/saturday/saturday/shared/config"
)

func TestNearest(t *testing.T) {
	known := []string{"src", "performance", "protected", "files"}
	for word, want := range map[string]string{"scr": "src", "SRC": "src", "perf": "performance", "protected_paths": "protected", "max_files": "files", "lib": "", "": ""} {
		if got := config.Nearest(word, known); got != want {
			t.Errorf("%q: got %q, want %q", word, got, want)
		}
	}
}
