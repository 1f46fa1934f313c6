package doctor

import (
	"context"
	"errors"

	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/testrun"
)

// tests says whether findings can be proved by running the checkout's tests. It runs none of the repository's code.
func (l Laptop) tests(ctx context.Context) []Result {
	checkout, code, err := git.OpenHead(ctx, l.Dir)
	if err != nil {
		return nil // the configuration check reports it
	}
	defer code.Close()
	commands, err := l.Trusted(ctx, checkout, code)
	why, unavailable := errors.AsType[*testrun.Unavailable](err)
	switch {
	case err == nil:
		return ok("you approved `%s`, and it runs in the sandbox", commands.Test)
	case !unavailable:
		return nil
	case why.Cause == testrun.NotTrusted:
		return ok("they are not run; saturday trust lets Saturday prove findings and fixes with `%s`", commands.Test)
	case why.Cause == testrun.NoCommand:
		return ok("%s", why.Reason)
	}
	return warning("findings and fixes are not proved by running tests", why.Reason)
}
