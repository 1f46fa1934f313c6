package models

import (
	"fmt"
	"runtime"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/claudecode"
)

func (n Named) claudeCode(name, id string) (model.Model, error) {
	if n.Machine == nil {
		return nil, mistake("%s: %v", name, model.ErrLaptopOnly)
	}
	if runtime.GOOS == "windows" {
		return nil, mistake("%s needs Linux or macOS: on Windows, run Saturday in WSL", name)
	}
	program, found := claudecode.Find(n.Machine.Getenv)
	if !found {
		return nil, mistake("%s needs Claude Code, and there is no claude on PATH or in ~/.local/bin: install it and sign in", name)
	}
	return claudecode.New(program, id), nil
}

// Available says what on this machine could serve as the model, and how to choose it. It only looks:
// it runs no program, opens no login, and shows no key.
func Available(getenv func(string) string) (hints []string) {
	const claude = "claude-opus-5-6"
	if program, found := claudecode.Find(getenv); found {
		hints = append(hints, fmt.Sprintf("Claude Code is installed (%s). To use it with your own login, set SATURDAY_MODEL=claude-code/%s", program.Path, claude))
	}
	for _, name := range []string{"anthropic/" + claude, "openai/ID"} {
		if variable := model.ProviderOf(name).KeyVariable; getenv(variable) != "" {
			hints = append(hints, fmt.Sprintf("%s is set. To pay with that key, set SATURDAY_MODEL=%s", variable, name))
		}
	}
	return hints
}
