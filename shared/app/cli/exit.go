package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/safety/escape"
)

// errReported makes a command exit with 1 when it has already printed the reason.
var errReported = errors.New("already reported")

type usageError struct{ error }

// usagef makes an error that exits with 2.
func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func (p *program) exit(err error) int {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errReported):
		return 1
	case errors.Is(err, context.Canceled):
		err = errors.New("interrupted; run the same command to continue")
	}
	fmt.Fprintln(p.Err, "saturday:", escape.Terminal(err.Error()))
	_, usage := errors.AsType[usageError](err)
	_, configuration := errors.AsType[*config.Error](err)
	if usage || configuration || errors.Is(err, git.ErrNotRepository) || errors.Is(err, git.ErrNoCommits) {
		return 2
	}
	return 1
}
