package claudecode

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/saturday/saturday/shared/llm/model"
)

// process is a running Claude Code, in a folder of its own.
type process struct {
	input io.Writer
	// events is the lines of its output. It is closed when the program has exited, and exit is then set.
	events chan gjson.Result
	exit   error
	stderr bytes.Buffer
	stop   context.CancelFunc
	dir    string
}

func arguments(id, effort string) []string {
	args := []string{
		"--print", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose", "--include-partial-messages",
		// These leave out its own tools and commands, and the owner's settings, hooks, plugins and MCP servers.
		"--restricted", "--tools", "", "--disable-slash-commands", "--strict-mcp-config", "--no-session-persistence",
		"--mcp-config", "mcp.json", "--allowedTools", toolPrefix + "*", "--permission-mode", "dontAsk",
		"--system-prompt-file", "system.txt", "--model=" + id,
	}
	if effort != "" {
		args = append(args, "--effort="+effort)
	}
	return args
}

func (m *Model) start(ctx context.Context, request model.Request, mcpConfig string) (_ *process, err error) {
	p := &process{events: make(chan gjson.Result)}
	if p.dir, err = os.MkdirTemp("", "saturday-claude-"); err != nil {
		return nil, err
	}
	// The program outlives this request, until Close.
	ctx, p.stop = context.WithCancel(context.WithoutCancel(ctx))
	defer func() {
		if err != nil {
			p.stop()
			err = errors.Join(err, os.RemoveAll(p.dir))
		}
	}()
	for name, text := range map[string]string{"system.txt": systemPrompt(request), "mcp.json": mcpConfig} {
		if err := os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	cmd := m.program.command(ctx, arguments(m.id, request.Effort)...)
	cmd.Env = append(cmd.Env, "CLAUDE_CODE_MAX_OUTPUT_TOKENS="+strconv.Itoa(request.MaxTokens))
	output, writer := io.Pipe()
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.dir, writer, &p.stderr
	if p.input, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	dismiss, err := watch(cmd.Process.Pid, p.dir)
	if err != nil {
		return nil, errors.Join(err, cmd.Process.Kill(), output.Close(), cmd.Wait())
	}
	go func() {
		p.exit = cmd.Wait()
		dismiss()
		_ = writer.Close() // it cannot fail
	}()
	go p.read(output)
	return p, nil
}

// watch starts a shell that ends the program and removes its folder if Saturday is killed, which closes the shell's
// input. Left alone, the program would go on asking the model what to do about its dead tools, under no cap.
func watch(pid int, dir string) (dismiss func(), err error) {
	const script = `trap '' INT HUP TERM; read -r line; kill "$1"; rm -rf "$2"`
	shell := exec.CommandContext(context.Background(), "/bin/sh", "-c", script, "sh", strconv.Itoa(pid), dir)
	shell.Env = []string{"PATH=/usr/bin:/bin"}
	if _, err := shell.StdinPipe(); err != nil {
		return nil, err
	}
	if err := shell.Start(); err != nil {
		return nil, err
	}
	return func() {
		_ = shell.Process.Kill() // either fails only because the shell has ended
		_ = shell.Wait()
	}, nil
}

func (p *process) read(output io.Reader) {
	defer close(p.events)
	lines := bufio.NewReader(output)
	for {
		line, err := lines.ReadString('\n')
		if err != nil {
			return
		}
		p.events <- gjson.Parse(line)
	}
}

// say sends a message from the user. It does not wait: a program that has exited is noticed by the end of its events.
func (p *process) say(text string) {
	quoted, _ := json.Marshal(text) // a string always has a JSON form
	go fmt.Fprintf(p.input, `{"type":"user","message":{"role":"user","content":%s}}`+"\n", quoted)
}

// lastWords explains an early exit. Call it only once events is closed.
func (p *process) lastWords() string {
	return cmp.Or(string(bytes.TrimSpace(p.stderr.Bytes())), fmt.Sprint(cmp.Or(p.exit, errors.New("it gave no reason"))))
}

// Close ends the program and waits for it.
func (p *process) Close() error {
	p.stop()
	for range p.events { //nolint:revive // the channel closes when the program has ended
	}
	return os.RemoveAll(p.dir)
}
