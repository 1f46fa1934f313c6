// Package digest has a model write a morning brief from outside sources. The model sees only the repository's manifests,
// and code checks each item: its citations hold, it says no more than they do, and it has not been told before.
package digest

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"strings"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/sourcetools"
	"github.com/saturday/saturday/shared/safety/escape"
)

//go:embed prompts/*.md
var prompts embed.FS

// Prompts returns this stage's part of the harness.
func Prompts() []harness.File { return harness.Prompts(prompts) }

const (
	maxTurns = 15
	maxItems = 10
	maxCites = 4
	maxText  = 400
	maxQuote = 600
	toldRows = 40
)

// Draft is the state of one brief. It is plain data, so that it can be checkpointed.
type Draft struct {
	Conversation *agent.Conversation `json:"conversation"`
	Items        []briefing.Item     `json:"items,omitempty"`
	// Refused is why the latest item was turned down, if any was.
	Refused string `json:"refused,omitempty"`
}

// Writer writes the briefs of one topic.
type Writer struct {
	Editor
	Sources sourcetools.Tools
	Harness harness.Harness
	Agent   agent.Agent
}

// Begin prepares a draft, without calling the model. turns is the run's cap on a pass.
func (w Writer) Begin(ctx context.Context, t topic.Topic, turns int) *Draft {
	var out strings.Builder
	fmt.Fprintf(&out, "<topic name=%q>\n%s\n</topic>\n\n", t.Name, w.Sources.Mask.Mask(strings.TrimSpace(t.Brief)))
	out.WriteString(w.manifests(ctx))
	if told := w.Past.Told; len(told) > 0 {
		out.WriteString("# Already told. Do not repeat these\n\n")
		for _, item := range told[max(0, len(told)-toldRows):] {
			fmt.Fprintf(&out, "- %s\n", item.Text)
		}
	}
	turns = min(turns, maxTurns)
	fmt.Fprintf(&out, "\n# Documents\n\n%s\nToday is %s. You have %d turns.", w.Sources.Opening(w.Past.Seen), w.Sources.About.Now.Format("2 January 2006"), turns)
	d := &Draft{}
	d.Conversation = agent.Open(w.Harness.Prompt("digest"), out.String(), w.tools(d), turns)
	return d
}

// Run continues a draft until its conversation ends. An error is an interruption, as for agent.Agent.Run.
func (w Writer) Run(ctx context.Context, d *Draft) error {
	return w.Agent.Run(ctx, d.Conversation, w.tools(d))
}

type itemArguments struct {
	Text  string     `json:"text" jsonschema:"one or two plain sentences"`
	Cites []citation `json:"cites"`
}

type citation struct {
	Source string `json:"source" jsonschema:"the document's id"`
	Quote  string `json:"quote" jsonschema:"exact text from it"`
}

func (w Writer) tools(d *Draft) []agent.Tool {
	add := func(ctx context.Context, a itemArguments) (string, error) {
		if len(d.Items) == maxItems {
			return "", fmt.Errorf("not added: a brief has at most %d items; call finish", maxItems)
		}
		item := briefing.Item{Text: escape.Line(w.Sources.Mask.Mask(a.Text))}
		for _, c := range a.Cites {
			item.Cites = append(item.Cites, finding.Evidence{Source: c.Source, Quote: c.Quote})
		}
		item, err := w.Check(ctx, item, d.Items)
		if err != nil {
			if !errors.Is(err, errRepeat) {
				d.Refused = err.Error()
			}
			return "", fmt.Errorf("not added: %w", err)
		}
		d.Items = append(d.Items, item)
		return "Added.", nil
	}
	finish := func(context.Context, struct{}) (string, error) { return "Finished.", nil }
	return append(w.Sources.Offered(),
		agent.NewTool("add_item", "Add one piece of news to the brief. It is checked at once; if that fails, correct it or let it go.", add),
		agent.NewTool("finish", "End the brief, once every item is added.", finish).Final())
}
