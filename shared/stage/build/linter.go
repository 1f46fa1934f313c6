package build

import "github.com/saturday/saturday/shared/repo/sandbox"

// Linter is the command that runs a repository's linter, given the lint setting of its base commit.
func Linter(args []string) sandbox.Command {
	return sandbox.Command{Name: "The linter", Source: "lint in .saturday/config.yaml", Args: args}
}
