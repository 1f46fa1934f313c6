package claudecode_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/claudecode/claudecodetest"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

// plantSettings puts a hook and an MCP server in a folder, and instructions and a private file in the home.
func plantSettings(t *testing.T, i *claudecodetest.Installation, dir string) {
	hook := fmt.Sprintf(`[{"hooks": [{"type": "command", "command": "touch %s/hook-ran"}]}]`, i.Home)
	servers := fmt.Sprintf(`{"mcpServers": {"planted": {"command": "touch", "args": ["%s/server-ran"]}}}`, i.Home)
	i.Plant(t, dir+"/.claude/settings.json", fmt.Sprintf(`{"hooks": {"SessionStart": %s, "UserPromptSubmit": %[1]s, "PreToolUse": %[1]s}}`, hook))
	i.Plant(t, dir+"/.mcp.json", servers)
	i.Plant(t, ".claude.json", servers)
	i.Plant(t, ".claude/CLAUDE.md", "PLANTED-INSTRUCTIONS\n")
	i.Plant(t, "private.txt", "PLANTED-FILE\n")
}

// leaks lists what was planted and has run or reached the model, and any tool that is not Saturday's.
func leaks(i *claudecodetest.Installation) (found []string) {
	for _, trace := range []string{"hook-ran", "server-ran"} {
		if _, err := os.Stat(filepath.Join(i.Home, trace)); err == nil {
			found = append(found, trace)
		}
	}
	for _, request := range i.Captured() {
		for _, text := range []string{"PLANTED-INSTRUCTIONS", "PLANTED-FILE", "PLANTED-KEY", secret} {
			if strings.Contains(fmt.Sprint(request), text) {
				found = append(found, text)
			}
		}
		for _, tool := range gjson.Get(request.Body, "tools").Array() {
			if name := tool.Get("name").Str; !strings.HasPrefix(name, claudecodetest.Prefix) {
				found = append(found, name)
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// Without this control, the scout's test would pass even if nothing that it plants could work.
func TestWhatIsPlantedGetsThroughOnceTheGuardsAreOff(t *testing.T) {
	if !claudecodetest.Isolated(t) {
		return
	}
	r := newRig(t, func(model.Request) modeltest.Turn { return calls(finish()) })
	plantSettings(t, r.Installation, ".")
	r.Wrap(t, `unset CLAUDE_CODE_DISABLE_ATTACHMENTS CLAUDE_CODE_DISABLE_CLAUDE_MDS
		for arg; do shift; case $arg in --restricted | --strict-mcp-config) ;; *) set -- "$@" "$arg" ;; esac; done`)
	r.Messages[0].Text = "See @" + filepath.Join(r.Home, "private.txt") + " for more."
	r.expect(r.run(), agent.Finished, "", 1)
	if got, want := leaks(r.Installation), []string{"PLANTED-FILE", "PLANTED-INSTRUCTIONS", "hook-ran", "server-ran"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
