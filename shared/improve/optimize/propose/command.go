package propose

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/improve/optimize"
	"github.com/saturday/saturday/shared/safety/escape"
)

const noteRunes = 1000

// Command runs the owner's program in a new folder laid out as Folder's, with the brief on its standard input.
type Command struct {
	// Argv is run without a shell. Its first word is an absolute path, or a name on the PATH.
	Argv []string
	// Env is the environment to pass on. Saturday's own variables are left out: they hold keys, and lead to its records.
	Env     []string
	Timeout time.Duration
}

// Name implements optimize.Proposer.
func (c Command) Name() string { return strings.Join(c.Argv, " ") }

// Propose implements optimize.Proposer.
func (c Command) Propose(ctx context.Context, b optimize.Brief) (optimize.Proposal, error) {
	dir, err := os.MkdirTemp("", "saturday-proposal-")
	if err != nil {
		return optimize.Proposal{}, err
	}
	defer os.RemoveAll(dir)
	if err := layOut(dir, b); err != nil {
		return optimize.Proposal{}, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, c.Timeout, fmt.Errorf("it ran for over %s", c.Timeout))
	defer cancel()
	var said, complained strings.Builder
	command := exec.CommandContext(ctx, c.Argv[0], c.Argv[1:]...)
	command.Dir, command.WaitDelay = dir, time.Second
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(instructions(b)), &said, &complained
	command.Env = append(slices.DeleteFunc(slices.Clone(c.Env), func(v string) bool { return strings.HasPrefix(v, "SATURDAY_") }),
		"PWD="+dir, fmt.Sprint("SATURDAY_ROUND=", b.Round), fmt.Sprint("SATURDAY_SLOT=", b.Slot))
	if err := command.Run(); err != nil {
		words := escape.Cut(strings.TrimSpace(complained.String()), noteRunes)
		return optimize.Proposal{}, fmt.Errorf("%s: %w: %s", c.Argv[0], cmp.Or(context.Cause(ctx), err), cmp.Or(words, "it gave no reason"))
	}
	p, err := collect(dir, b)
	p.Note = escape.Cut(cmp.Or(p.Note, strings.TrimSpace(said.String())), noteRunes)
	return p, err
}
