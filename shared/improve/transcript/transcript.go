// Package transcript reads what a person said to a coding agent, from the files that Claude Code and Codex keep.
// Neither format is a published contract, so records and fields that it does not know are ignored.
package transcript

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"path"
	"strings"
	"time"
)

// ErrUnknown means that no line of the input is a record of either agent.
var ErrUnknown = errors.New("this is not a transcript; Claude Code keeps its own under ~/.claude/projects, and Codex under ~/.codex/sessions")

// Turn is something that a person typed after the agent had acted.
type Turn struct {
	// ID is the same in every copy of the turn, such as the one in a resumed or forked conversation.
	ID   string
	At   time.Time
	Text string
	// Dir is the agent's working folder, and Edited the last file that it edited since the turn before, if any.
	Dir, Edited string
	// Stopped is set if the person interrupted the agent, or refused a tool call, to say this.
	Stopped bool
	// Reply is the first thing that the agent said next.
	Reply string
}

// Within returns the turn with its paths relative to the top of a checkout, since whole paths name the person's account.
// An edited file outside the checkout is left out.
func (t Turn) Within(root string) Turn {
	slashed := func(name string) string { return strings.ReplaceAll(name, `\`, "/") }
	edited := slashed(t.Edited)
	if edited != "" && !IsAbsolute(edited) {
		edited = path.Join(slashed(t.Dir), edited)
	}
	t.Edited = ""
	if root = strings.TrimRight(root, `/\`); root == "" {
		return t
	}
	// Claude Code makes worktrees inside the checkout, and deletes them when it is done.
	const worktrees = "/.claude/worktrees/"
	if rest, inside := strings.CutPrefix(slashed(t.Dir), slashed(root)+worktrees); inside {
		name, _, _ := strings.Cut(rest, "/")
		root = t.Dir[:len(root)+len(worktrees)+len(name)]
	}
	if relative, inside := strings.CutPrefix(edited, slashed(root)+"/"); inside {
		t.Edited = relative
	}
	t.Text = strings.NewReplacer(root+"/", "", root+`\`, "").Replace(t.Text)
	return t
}

// IsAbsolute reports whether a path with forward slashes is absolute, on any system.
func IsAbsolute(name string) bool {
	return strings.HasPrefix(name, "/") || strings.Index(name, ":/") == 1
}

// Transcript is one conversation.
type Transcript struct {
	Turns []Turn
	// Damaged counts the lines that are not JSON, and the turns with no time. An agent that is running, or was killed,
	// leaves one such line.
	Damaged int
}

const byteOrderMark = "\ufeff"

// Begins reports whether a file that has this first line is a transcript, and not a list of corrections.
func Begins(line []byte) bool {
	var first struct{ Type, Text, Person json.RawMessage }
	return decode(line, &first) && first.Type != nil && first.Text == nil && first.Person == nil
}

// Read reads a transcript of either agent.
func Read(in io.Reader) (Transcript, error) {
	var (
		claude  claudeCode
		rollout codex
		damaged int
	)
	// A line that holds an image runs to many megabytes, which is why this is no Scanner.
	for lines := bufio.NewReader(in); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return Transcript{}, err
		}
		var r struct {
			claudeRecord
			Payload *codexPayload `json:"payload"`
		}
		switch {
		case len(bytes.TrimSpace(line)) == 0:
		case !decode(line, &r):
			damaged++
		case r.Payload != nil:
			rollout.read(r.Type, r.time(), r.Payload)
		default:
			claude.read(&r.claudeRecord)
		}
		if err != nil {
			break
		}
	}
	if !claude.recognised && !rollout.recognised {
		return Transcript{}, ErrUnknown
	}
	return Transcript{Turns: append(claude.turns, rollout.turns()...), Damaged: damaged + claude.undated + rollout.undated}, nil
}

// decode reports whether a line is JSON. A field whose type differs from ours is left empty.
func decode[T any](line []byte, into *T) bool {
	err := json.Unmarshal(bytes.TrimPrefix(line, []byte(byteOrderMark)), into)
	_, otherType := errors.AsType[*json.UnmarshalTypeError](err)
	return err == nil || otherType
}
