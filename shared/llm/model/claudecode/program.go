package claudecode

import (
	"context"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/saturday/saturday/shared/llm/codingagent"
)

// Program is an installed Claude Code.
type Program struct {
	Path   string
	getenv func(string) string
}

// Find looks for the program on PATH, and where its installer puts it, which a scheduled run's PATH may lack.
// It does not run it.
func Find(getenv func(string) string) (program Program, found bool) {
	path, _, found := codingagent.Installed(getenv, "claude")
	return Program{Path: path, getenv: getenv}, found
}

// inherited lists the variables with which the program finds its own login and the network. It gets no others:
// a key or an address in the environment would replace the login, and bill another account.
const inherited = `PATH HOME USER LOGNAME TMPDIR LANG CLAUDE_CONFIG_DIR XDG_CONFIG_HOME XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS
	HTTPS_PROXY https_proxy HTTP_PROXY http_proxy NODE_EXTRA_CA_CERTS SSL_CERT_FILE SSL_CERT_DIR`

func fixedEnvironment() []string {
	return []string{
		// Nothing but Saturday's text may reach the model. With attachments on, "@path" in a prompt sends that file.
		"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", "CLAUDE_CODE_DISABLE_CLAUDE_MDS=1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1",
		// Every request must be one that Saturday has reserved money for, at the price of the model that was named.
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_COMPACT=1", "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK=1",
		"CLAUDE_CODE_NO_MODEL_FALLBACK=1", "CLAUDE_CODE_DISABLE_REFUSAL_FALLBACK=1", "CLAUDE_CODE_MAX_RETRIES=2",
		// Tools are offered at once, their results are shown whole, and a call may wait a day for its result.
		"ENABLE_TOOL_SEARCH=false", "MAX_MCP_OUTPUT_TOKENS=1000000", "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1",
		"MCP_TOOL_TIMEOUT=86400000", "CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT=86400000",
	}
}

// exitTime is how long the program has to exit once asked. Killing it at once could cut short a write of its login.
const exitTime = 3 * time.Second

func (p Program) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, p.Path, args...)
	cmd.Env = fixedEnvironment()
	for name := range strings.FieldsSeq(inherited) {
		if value := p.getenv(name); value != "" {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	direct := strings.Join([]string{loopback, p.getenv("NO_PROXY"), p.getenv("no_proxy")}, ",")
	cmd.Env = append(cmd.Env, "NO_PROXY="+direct, "no_proxy="+direct)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = exitTime
	return cmd
}
