package codingagent

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/repo/sandbox"
)

// Command drives any other agent. Saturday cannot cap it, or see which commands it runs. It should print a line
// such as {"spent": 0.12}, in dollars.
type Command struct {
	Args   []string
	Getenv func(string) string
}

// Start implements Driver.
func (c Command) Start(_ []string, limit money.Amount) (sandbox.Program, Reader, error) {
	path, readable, found := c.Args[0], []string{c.Args[0], packageOf(c.Args[0])}, filepath.IsAbs(c.Args[0]) && exists(c.Args[0])
	if !strings.Contains(path, "/") {
		path, readable, found = Installed(c.Getenv, path)
	}
	if !found {
		return sandbox.Program{}, nil, &model.Error{Message: fmt.Sprintf("the agent %q was not found; in evolve.agent.command, name a program on PATH, or give its full path", c.Args[0])}
	}
	env, certificates := Network(c.Getenv)
	program := sandbox.Program{
		Args: append([]string{path}, c.Args[1:]...), Readable: append(readable, certificates...),
		Env: append(env, fmt.Sprintf("SATURDAY_RUN_CAP=%g", limit.Float())),
	}
	return program, readCommandLine, nil
}

func readCommandLine(line string, a *Attempt) bool {
	if spent := gjson.Get(line, "spent"); gjson.Valid(line) && spent.Type == gjson.Number && spent.Num >= 0 {
		a.Cost(money.Dollars(spent.Num), 0)
	} else {
		a.Add("agent", line, false)
	}
	return true
}
