// Without -v, "go test ./..." prints nothing of a passing package but its path. So this package's
// path is the notice of what may have been left out, and with -v it names each missing tool.
package tools_test

import (
	"testing"

	"github.com/saturday/saturday/shared/testenv"
)

func TestToolsAreInstalled(t *testing.T) {
	for _, name := range []string{"moto_server", "sam", "cfn-lint", "aws-lambda-rie", "chromium", "bwrap"} {
		t.Run(name, func(t *testing.T) { t.Log(testenv.Tool(t, name)) })
	}
}
