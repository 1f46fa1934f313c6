package repoconfig

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

const scriptRemedy = "put the steps in a script or make target and name that, like `make lint`"

// Command is a program and its arguments. No shell ever reads it.
type Command []string

// UnmarshalText splits a line at spaces outside quotes, and refuses whatever only a shell would understand.
func (c *Command) UnmarshalText(text []byte) error {
	var (
		words  Command
		word   strings.Builder
		quote  rune
		inWord bool
	)
	for _, r := range strings.TrimSpace(string(text)) + " " {
		switch {
		case quote != 0 && r == quote:
			quote = 0
		case quote == '\'', quote == '"' && r != '$' && r != '`':
			word.WriteRune(r)
		case strings.ContainsRune("|&;<>()$`\n", r):
			return fmt.Errorf("%q needs a shell, and the command runs without one; %s", r, scriptRemedy)
		case r == '*' || r == '\\':
			return fmt.Errorf("no shell will expand %q; quote the argument if the program reads it itself, or %s", r, scriptRemedy)
		case r == '"' || r == '\'':
			quote, inWord = r, true
		case !unicode.IsSpace(r):
			word.WriteRune(r)
			inWord = true
		case inWord:
			words, inWord = append(words, word.String()), false
			word.Reset()
		}
	}
	if quote != 0 {
		return fmt.Errorf("the command opens a quote (%c) and never closes it; close it", quote)
	}
	*c = words
	return nil
}

// Check refuses a command that looks as if a shell would read it, whether it was written as a line or as a list.
func (c Command) Check() error {
	if len(c) == 0 {
		return nil
	}
	switch program := c[0]; {
	case program == "":
		return errors.New("the program's name is empty; name it first")
	case strings.Contains(program, "="):
		return fmt.Errorf("setting a variable needs a shell, and the command runs without one; %s", scriptRemedy)
	case strings.ContainsFunc(program, unicode.IsSpace):
		return fmt.Errorf("a list is one command, with one argument an item; split %q into words, or %s", program, scriptRemedy)
	}
	for _, word := range c {
		if slices.Contains([]string{"&&", "||", "|", ";", "&", ">", ">>", "<", "2>&1"}, word) {
			return fmt.Errorf("%q needs a shell, and the command runs without one; %s", word, scriptRemedy)
		}
	}
	return nil
}
