package commands_test

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// expand FILE writes the present moment wherever a file says $TODAY, the script's folder for $WORK, and a captured $COMMIT.
func expand(ts *testscript.TestScript, _ bool, args []string) {
	text := strings.NewReplacer("$TODAY", time.Now().Format(time.RFC3339), "$WORK", filepath.ToSlash(ts.Getenv("WORK")), "$COMMIT", ts.Getenv("COMMIT")).Replace(ts.ReadFile(args[0]))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o600))
}
