package browser

import (
	"bytes"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/app/cli"
)

func TestTheCommandsSayWhatIsWrong(t *testing.T) {
	o := serving(t, "")
	for _, c := range []struct {
		command, in, says string
		code              int
	}{
		{"serve", "", "serving there already", 1},
		{"serve --addr 7878", "", "write it like 127.0.0.1:7878", 2},
		{"link --for 5m", "", "write it like 36h", 2},
		{"passphrase", "short\n", "at least 8 characters", 2},
		{"passphrase", "the first line\nand a second\n", "one line", 2},
		{"passphrase in-plain-sight", "", "shell's history", 2},
	} {
		var printed bytes.Buffer
		code := cli.Run(t.Context(), strings.Fields(c.command), o.process(c.in, &printed, &printed))
		if code != c.code || !strings.Contains(printed.String(), c.says) || strings.Contains(printed.String(), "in-plain-sight") {
			t.Errorf("saturday %s exited with %d: %s", c.command, code, &printed)
		}
	}
}
