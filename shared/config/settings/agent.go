package settings

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/config/strictyaml"
)

// The kinds of coding agent. NoAgent turns off the default.
const (
	ClaudeCodeAgent = "claude-code"
	CodexAgent      = "codex"
	CommandAgent    = "command"
	NoAgent         = "none"
)

// AgentForms shows how an agent is named, for help and error messages.
const AgentForms = ClaudeCodeAgent + "/MODEL, " + CodexAgent + "/MODEL, " + CommandAgent + " or " + NoAgent

// Agent is a coding agent that is installed on the owner's machine. It may be written as its name alone.
type Agent struct {
	// Name has one of the AgentForms.
	Name   string `yaml:"name"`
	Effort string `yaml:"effort"`
	// Command starts an agent whose name is "command".
	Command repoconfig.Command `yaml:"command"`
	// Env names variables to pass on to it, and Reads more paths that it may read.
	Env   []string `yaml:"env"`
	Reads []string `yaml:"reads"`
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (a *Agent) UnmarshalText(text []byte) error {
	a.Name = string(text)
	return nil
}

// Check says what is wrong with the agent's name, if anything.
func (a Agent) Check() error {
	switch kind, id, _ := strings.Cut(a.Name, "/"); {
	case a.Name == CommandAgent && len(a.Command) == 0:
		return errors.New("give the program and its arguments as evolve.agent.command in " + FileName)
	case slices.Contains([]string{"", CommandAgent, NoAgent}, a.Name), id != "" && (kind == ClaudeCodeAgent || kind == CodexAgent):
		return nil
	}
	return fmt.Errorf("%q is not a coding agent; write %s", a.Name, AgentForms)
}

func (c checker) agent(a Agent) error {
	if err := a.Check(); err != nil {
		return c.Errorf("evolve.agent", "%v", err)
	}
	if i := slices.IndexFunc(a.Reads, func(path string) bool { return !filepath.IsAbs(path) }); i >= 0 {
		return c.Errorf(strictyaml.Item("evolve.agent.reads", i), "%q is not a full path", a.Reads[i])
	}
	if i := slices.IndexFunc(a.Env, func(name string) bool { return strings.Contains(name, "=") }); i >= 0 {
		return c.Errorf(strictyaml.Item("evolve.agent.env", i), "give only the variable's name, and set it in the environment")
	}
	return c.effort("evolve.agent.effort", a.Effort)
}

// Evolving is Evolution with its agent's name settled. Unless the owner says otherwise, that is Claude Code where it is
// already the model and can be confined. The name is empty if there is no agent.
func (s Settings) Evolving() Evolution {
	e, named := s.Evolution, s.For(Evolve).Model
	switch {
	case e.Agent.Name == NoAgent:
		e.Agent.Name = ""
	case e.Agent.Name != "":
	case len(e.Agent.Command) > 0:
		e.Agent.Name = CommandAgent
	case runtime.GOOS == "linux" && strings.HasPrefix(named, ClaudeCodeAgent+"/"):
		e.Agent.Name = named
	}
	return e
}
