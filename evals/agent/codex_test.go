package agent_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/saturday/saturday/shared/llm/model/claudecode/claudecodetest"
)

// codexServer answers Codex with one command after another, and then a message. It keeps the requests.
type codexServer struct {
	mu       sync.Mutex
	commands []string
	requests []string
}

func (s *codexServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if r.Method != http.MethodPost || r.Header.Get("Authorization") != "Bearer "+claudecodetest.Login {
		w.WriteHeader(http.StatusUpgradeRequired) // at which it stops trying a WebSocket
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, string(body))
	item := `{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}`
	if n := strings.Count(string(body), `"function_call_output"`); n < len(s.commands) {
		item = fmt.Sprintf(`{"type": "function_call", "name": "exec_command", "call_id": "c%d", "arguments": %q}`, n, fmt.Sprintf(`{"cmd": %q}`, s.commands[n]))
	}
	fmt.Fprintf(w, "data: %s\n\ndata: %s\n\n", `{"type": "response.output_item.done", "item": `+item+`}`,
		`{"type": "response.completed", "response": {"id": "r", "usage": {"input_tokens": 30000, "input_tokens_details": {"cached_tokens": 20000}, "output_tokens": 1000, "total_tokens": 31000}}}`)
}

func TestCodexIsMeasuredAndKeepsItsLogin(t *testing.T) {
	if !claudecodetest.Isolated(t, "codex") {
		return
	}
	script := &codexServer{}
	server := httptest.NewServer(script)
	defer server.Close()
	script.commands = []string{
		fmt.Sprintf("{ cat /agent/.codex/auth.json; : <> /dev/tcp/127.0.0.1/%d && echo ONLINE$?; } 2>/dev/null; git log --format=%%s", server.Listener.Addr().(*net.TCPAddr).Port),
		"mkdir -p src; echo 'echo 1' > src/n1.sh", "sh tests/n0_test.sh",
	}
	o := newOwner(t, 1, map[string]string{"AGENTS.md": "OLD-RULE\n", "CLAUDE.md": "FOR-CLAUDE\n"})
	programs, _ := filepath.Glob(claudecodetest.Pinned + "/codex/node_modules/codex/vendor/*/bin/codex")
	wrapper := o.write(filepath.Join(t.TempDir(), "codex"), fmt.Sprintf("#!/bin/sh\nexec %s \"$@\" -c 'openai_base_url=%q'\n", programs[0], server.URL))
	o.env["PATH"] = filepath.Dir(wrapper) + ":" + o.env["PATH"]
	const agent = "evolve: {agent: {name: codex/gpt-5.5, reads: [" + claudecodetest.Pinned + "]}}\n"
	o.settings(agent)
	o.saturday(0, "trust --yes")
	o.saturday(2, "eval agent", "no known price")
	o.settings(agent + "prices: {codex/gpt-5.5: {input: 2, cache_read: 0.5, output: 10}}\n")
	o.saturday(1, "eval agent", "codex login")
	o.write(filepath.Join(o.env["HOME"], ".codex", "auth.json"), `{"OPENAI_API_KEY": "`+claudecodetest.Login+`"}`)

	candidate := filepath.Join(t.TempDir(), "try")
	if listed := o.saturday(0, "eval agent --export "+candidate, "AGENTS.md"); strings.Contains(listed, "CLAUDE.md") {
		t.Error("a file that Codex does not read may vary")
	}
	o.write(filepath.Join(candidate, "AGENTS.md"), "NEW-RULE\n")
	o.saturday(0, "eval agent --candidate "+candidate, "quality 100.0 100.0", "checked its work 100.0 100.0", "Spent $0.32")
	o.expect(script.requests[3], "OLD-RULE", `Output:\nStart\n`)
	if last := script.requests[7]; !strings.Contains(last, "NEW-RULE") || regexp.MustCompile("OLD-RULE|ONLINE0|"+claudecodetest.Login).MatchString(last) {
		t.Errorf("with the candidate it sent:\n%s", last)
	}

	// It has no cap of its own, so it is stopped by its steps, and charged the whole of a run's cap.
	script.commands = slices.Repeat([]string{"sleep 0.1"}, 50)
	o.settings(agent + "prices: {codex/gpt-5.5: {input: 100, cache_read: 10, output: 100}}\n")
	if o.saturday(0, "eval agent", "Spent $2.00"); len(script.requests) > 8+5 {
		t.Errorf("it made %d requests", len(script.requests)-8)
	}
}
