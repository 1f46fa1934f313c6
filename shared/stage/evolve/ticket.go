package evolve

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/budget"
	"github.com/saturday/saturday/shared/repo/patch"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/tasks"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/safety/writepolicy"
)

const (
	maxTicket = 4_000
	// headBytes is how much of the start of each test file is shown, for its imports and helpers.
	headBytes = 3_000
	// telling is the length from which a line of the solution would give something away.
	telling = 24
)

// Ticket is a task's wording, or else the reason why it has no fair one.
type Ticket struct {
	Text   string `json:"ticket,omitempty" jsonschema:"what to do, in up to 300 words"`
	Unfair string `json:"unfair,omitempty" jsonschema:"why no fair ticket can be written"`
}

type ticketInput struct {
	Diff    string         `json:"change_to_the_tests"`
	Heads   []harness.File `json:"start_of_each_test_file"`
	Failing []string       `json:"up_to_30_tests_that_fail_before"`
	Output  string         `json:"their_output"`
}

// WriteTicket has a model word a task. The model sees only the tests: not the solution, and not the commit's message,
// which often describes it. In case it knows the project, a ticket that has a line of the solution is refused too.
func WriteTicket(ctx context.Context, m budget.Model, mask redact.Masker, task *tasks.Task) (Ticket, error) {
	tested, shown := task.Start.With(task.Hidden...), ticketInput{Failing: task.Cured[:min(len(task.Cured), 30)], Output: task.Failure}
	var paths []string
	for _, test := range task.Hidden {
		if !writepolicy.IsTest(test.Path) {
			continue
		}
		paths = append(paths, test.Path)
		if _, existed := task.Start.Stat(test.Path); existed && !test.Delete {
			shown.Heads = append(shown.Heads, harness.File{Path: test.Path, Text: escape.Cut(mask.Mask(snapshot.Decode(test.Data)), headBytes)})
		}
	}
	diff, err := patch.Of(ctx, task.Start, tested, paths)
	if err != nil {
		return Ticket{}, err
	}
	shown.Diff = mask.Mask(string(diff))
	written, answers := Ticket{}, 0
	err = ask(ctx, m, "task", shown, agent.NewTool("ticket", "Hand in the ticket.", func(_ context.Context, t Ticket) (string, error) {
		refusal := checkTicket(t, task.NewLines(ctx))
		if answers++; refusal != nil && answers < tries {
			return "", refusal
		}
		if written = t; refusal != nil {
			written = Ticket{Unfair: "its ticket was refused: " + refusal.Error()}
		}
		return "Received.", nil
	}))
	return written, err
}

// checkTicket never says which line was found, since the model would then know some of the solution.
func checkTicket(t Ticket, solution []string) error {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	switch text := squeeze(t.Text); {
	case (text == "") == (t.Unfair == ""):
		return errors.New("give either the ticket, or the reason why there is no fair one")
	case len(t.Text) > maxTicket:
		return fmt.Errorf("a ticket has at most %d bytes", maxTicket)
	case slices.ContainsFunc(solution, func(line string) bool { return len(squeeze(line)) >= telling && strings.Contains(text, squeeze(line)) }):
		return errors.New("it has a line of the solution; describe the behaviour in words, with no code but a call and its result")
	}
	return nil
}
