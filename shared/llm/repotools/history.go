package repotools

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/repo/history"
)

const (
	logCommits        = 20
	messageBytes      = 600
	wholeMessageBytes = 4_000
	blameBytes        = 10_000
)

// historyTools record no coverage: none of them shows today's file whole.
func (x Explorer) historyTools() []agent.Tool {
	return []agent.Tool{
		agent.NewTool("diff", "Show the changes under review, or those of one commit, deletions included.", x.diff),
		agent.NewTool("log", "List the latest commits, with their messages.", x.log),
		agent.NewTool("blame", "Show which commit last changed each line of a file.", x.blame),
		agent.NewTool("read_old", "Read a file as it was at an earlier commit.", x.readOld),
	}
}

type logArguments struct {
	Path  string `json:"path,omitempty" jsonschema:"a file or folder"`
	Since string `json:"since,omitempty" jsonschema:"only commits after this one"`
}

func (x Explorer) log(ctx context.Context, a logArguments) (string, error) {
	commits, err := x.History.Log(ctx, history.Query{Path: Clean(a.Path), Since: strings.TrimSpace(a.Since), Limit: logCommits + 1})
	if err != nil || len(commits) == 0 {
		return "No commit matches.", err
	}
	var out strings.Builder
	for i, c := range commits {
		if i == logCommits {
			out.WriteString("[Cut here: there are earlier commits. Narrow the path.]\n")
			break
		}
		out.WriteString(x.describe(c, messageBytes))
	}
	return out.String(), nil
}

// describe masks a message before it cuts it, since half a secret is not recognised. The indent keeps a message from passing as another commit.
func (x Explorer) describe(c history.Commit, bytes int) string {
	message := strings.ReplaceAll(clip(x.Mask.Mask(c.Message), bytes), "\n", "\n  ")
	return fmt.Sprintf("%s %s %s\n", history.Short(c.ID), c.At.Format(time.DateOnly), message)
}

type blameArguments struct {
	Path string `json:"path"`
	From int    `json:"from,omitempty"`
	To   int    `json:"to,omitempty"`
}

func (x Explorer) blame(ctx context.Context, a blameArguments) (string, error) {
	file := Clean(a.Path)
	lines, err := x.Lines(ctx, file) // refuses what read refuses
	if err != nil {
		return "", err
	}
	runs, err := x.History.Blame(ctx, file)
	if err != nil {
		return "", err
	}
	from, to := max(a.From, 1), len(lines)
	if a.To > 0 {
		to = min(a.To, to)
	}
	var out strings.Builder
	for _, run := range runs {
		first, last := max(run.From, from), min(run.To, to)
		if first > last {
			continue
		}
		if out.Len() >= blameBytes {
			return out.String() + fmt.Sprintf("[Cut here. Go on with from=%d.]\n", first), nil
		}
		run.Commit.Message = run.Commit.Subject()
		fmt.Fprintf(&out, "%d-%d\t%s", first, last, x.describe(run.Commit, matchBytes))
	}
	if out.Len() == 0 {
		return "", fmt.Errorf("%s has no lines in that range", file)
	}
	return out.String(), nil
}

type readOldArguments struct {
	Path   string `json:"path"`
	Commit string `json:"commit"`
	From   int    `json:"from,omitempty"`
	To     int    `json:"to,omitempty"`
}

func (x Explorer) readOld(ctx context.Context, a readOldArguments) (string, error) {
	code, err := x.History.Open(ctx, strings.TrimSpace(a.Commit))
	if err != nil {
		return "", err
	}
	defer code.Close()
	out, err := Of(code, x.Mask).read(ctx, readArguments{Path: a.Path, From: a.From, To: a.To})
	return fmt.Sprintf("At commit %s: %s", history.Short(code.Commit()), out.Text), err
}

// LinesAt is Lines for a file as it was at a commit, or as it is today if commit is empty.
func (x Explorer) LinesAt(ctx context.Context, commit, file string) ([]string, error) {
	if commit == "" {
		return x.Lines(ctx, file)
	}
	if x.History == nil {
		return nil, history.ErrUnavailable
	}
	code, err := x.History.Open(ctx, commit)
	if err != nil {
		return nil, err
	}
	defer code.Close()
	return Of(code, x.Mask).Lines(ctx, file)
}

// Messages lists the commits since Base that changed a file, or any if it is "". It is empty where there is no history.
func (x Explorer) Messages(ctx context.Context, file string) string {
	if x.History == nil || x.Base == "" {
		return ""
	}
	text, err := x.log(ctx, logArguments{Path: file, Since: x.Base})
	if err != nil {
		return ""
	}
	return text
}
