package timer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

type cron struct{}

func (cron) Name() string { return "cron" }
func (cron) Polls() bool  { return true }

// Files gives one line, which ends in a comment with the job's name.
func (cron) Files(j Job) []File {
	when := "@reboot"
	if j.When != nil {
		when = fmt.Sprintf("%d * * * *", j.When.Minute)
	}
	words := make([]string, len(j.Command))
	for i, word := range j.Command {
		words[i] = cronWord(word)
	}
	return []File{{Text: fmt.Sprintf("%s %s >>%s 2>&1 # %s\n", when, strings.Join(words, " "), cronWord(j.Log), j.Name)}}
}

// cronWord quotes for the shell. Cron reads a bare % as the end of the line, so that is escaped outside the quotes.
func cronWord(word string) string {
	if plain(word) {
		return word
	}
	return "'" + strings.NewReplacer("'", `'\''`, "%", `'\%'`).Replace(word) + "'"
}

func (c cron) Install(ctx context.Context, j Job) error {
	others, _, err := c.without(ctx, j.Name)
	if err != nil {
		return err
	}
	return run(ctx, others+c.Files(j)[0].Text, "crontab", "-")
}

func (c cron) Remove(ctx context.Context, name string) (bool, error) {
	others, found, err := c.without(ctx, name)
	if !found || err != nil {
		return false, err
	}
	return true, run(ctx, others, "crontab", "-")
}

// without returns the owner's crontab, less the job's line. A crontab that cannot be read is never taken for empty.
func (cron) without(ctx context.Context, name string) (others string, found bool, err error) {
	command := exec.CommandContext(ctx, "crontab", "-l")
	command.Env = append(os.Environ(), "LC_ALL=C")
	out, err := command.Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok && bytes.Contains(failure.Stderr, []byte("no crontab")) {
		return "", false, nil
	} else if err != nil {
		return "", false, fmt.Errorf("crontab -l: %w", err)
	}
	for line := range strings.Lines(string(out)) {
		if line = strings.TrimSuffix(line, "\n"); strings.HasSuffix(line, " # "+name) {
			found = true
		} else {
			others += line + "\n"
		}
	}
	return others, found, nil
}
