package mcp

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"slices"
	"strings"
	"sync"
)

const maxLog = 16 << 10

// programLog keeps the end of a program's standard error, which is where it says why it stopped.
type programLog struct {
	mu   sync.Mutex
	tail []byte
	cut  bool
}

func (l *programLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.tail = append(l.tail, p...); len(l.tail) > maxLog {
		l.tail, l.cut = bytes.Clone(l.tail[len(l.tail)-maxLog:]), true
	}
	return len(p), nil
}

// complaint returns the last line that names an error, or else the last line. It is not shortened, since half a secret
// cannot be masked.
func (l *programLog) complaint() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	text := string(l.tail)
	if l.cut {
		_, text, _ = strings.Cut(text, "\n")
	}
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for _, line := range slices.Backward(lines) {
		if strings.Contains(strings.ToLower(line), "error") {
			return strings.TrimSpace(line)
		}
	}
	return strings.TrimSpace(lines[len(lines)-1])
}

// explain says why a session with a program could not be started.
func (l *programLog) explain(program string, err error) error {
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the program %s is not found; it starts in an empty folder, so put it on PATH or give its path in full", program)
	}
	if strings.Contains(err.Error(), "invalid character") { // the SDK keeps only the text of the cause
		return errors.New("the program wrote something other than MCP to standard output; have it speak MCP there, and send its logs to standard error")
	}
	const remedy = "check its command, and list the variables that it needs under env"
	if said := l.complaint(); said != "" {
		return fmt.Errorf("the program did not begin a session, and it said: %s; %s", said, remedy)
	}
	return fmt.Errorf("the program did not begin a session: %w; %s", err, remedy)
}
