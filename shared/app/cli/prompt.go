package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/saturday/saturday/shared/safety/escape"
)

// prompts asks on standard error, and reads the terminal.
type prompts struct {
	*program
	file *os.File
}

// asTerminal returns a stream's file, and whether it is a terminal.
func asTerminal[Stream any](stream Stream) (*os.File, bool) {
	file, ok := any(stream).(*os.File)
	return file, ok && term.IsTerminal(int(file.Fd()))
}

// Ask reads one line.
func (p prompts) Ask(ctx context.Context, question string) (string, error) {
	fmt.Fprint(p.Err, escape.Line(question), ": ")
	// A terminal returns one line for each read, so the buffer loses nothing.
	line, err := readUntilCancelled(ctx, func() ([]byte, error) { return bufio.NewReader(p.file).ReadBytes('\n') })
	if err != nil {
		return "", fmt.Errorf("no answer came (%w); run saturday setup again to go on", err)
	}
	return strings.TrimSpace(line), nil
}

// AskSecret reads one line without echo, and turns the echo back on even if it is interrupted.
func (p prompts) AskSecret(ctx context.Context, question string) (string, error) {
	fd := int(p.file.Fd())
	before, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(fd, before) }()
	fmt.Fprint(p.Err, question, " (not shown): ")
	defer fmt.Fprintln(p.Err)
	return readUntilCancelled(ctx, func() ([]byte, error) { return term.ReadPassword(fd) })
}

// readUntilCancelled lets Ctrl-C end a command that is blocked on the terminal.
func readUntilCancelled(ctx context.Context, read func() ([]byte, error)) (string, error) {
	var line []byte
	done := make(chan error, 1)
	go func() {
		var err error
		line, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return string(line), err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (p prompts) AskPassphrase(ctx context.Context) (string, error) {
	for {
		hash, err := p.newPassphrase(ctx)
		if _, again := errors.AsType[usageError](err); !again {
			return hash, err
		}
		p.remark("%v", err)
	}
}
