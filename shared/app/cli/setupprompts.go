package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/saturday/saturday/shared/app/setup"
	"github.com/saturday/saturday/shared/safety/escape"
)

// prompts asks on standard error, and reads the terminal.
type prompts struct {
	*program
	file *os.File
}

// terminal returns nil if standard input is not one.
func (p *program) terminal() setup.Terminal {
	if file, ok := p.In.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return prompts{p, file}
	}
	return nil
}

func (p prompts) Ask(ctx context.Context, question string) (string, error) {
	fmt.Fprint(p.Err, escape.Line(question), ": ")
	var line string
	done := make(chan error, 1)
	go func() {
		var err error
		line, err = bufio.NewReader(p.file).ReadString('\n') // a terminal gives a line a read, so none is lost to the buffer
		done <- err
	}()
	select {
	case err := <-done:
		if err != nil {
			return "", fmt.Errorf("no answer came (%w); run saturday setup again to go on", err)
		}
		return strings.TrimSpace(line), nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (p prompts) AskSecret(ctx context.Context, question string) (string, error) {
	return p.askUnseen(ctx, p.file, question+" (not shown): ")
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
