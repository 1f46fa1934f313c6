// Package sourcetools shows a model the run's outside documents, and gives it tools to ask for more. Whatever a tool
// returns is stored first, and the model sees only the stored text.
package sourcetools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/saturday/saturday/shared/backend/source"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/safety/redact"
)

const (
	// maxLookups is how many links and tool calls a run may make in all.
	maxLookups = 30
	// requestTimeout is how long a source may take over one request.
	requestTimeout = time.Minute
	// maxToolName is the longest name that every provider takes.
	maxToolName = 64
)

// Tools gives one topic access to its sources.
type Tools struct {
	Stored *source.Documents
	// Names are the sources that the topic chose.
	Names   []string
	Sources source.Catalogue
	About   source.Subject
	Mask    redact.Masker
}

// Documents lists what the topic's sources have returned so far.
func (t Tools) Documents() []source.Document { return t.Stored.From(t.Names) }

// Live reports whether only a model can find out if the sources have news.
func (t Tools) Live() bool {
	return slices.ContainsFunc(t.Names, func(name string) bool { return t.Stored.Sources[name].Live })
}

// Offered returns the tools for the topic's sources. Call Gather first. A topic with no sources gets none.
func (t Tools) Offered() []agent.Tool {
	if len(t.Names) == 0 {
		return nil
	}
	tools := []agent.Tool{
		agent.NewTool("read_source", "Read the whole of a document from an outside source, with its links.", t.read),
		agent.NewTool("follow_link", "Fetch a page. Only a link that is listed under a document can be followed, exactly as it is written there.", t.follow),
	}
	var taken []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(t.Names))) {
		for _, spec := range t.Stored.Sources[name].Tools {
			offered := model.Tool{Name: toolName(name, spec.Name), Description: spec.Description, Schema: spec.Schema}
			for n := 2; slices.Contains(taken, offered.Name); n++ {
				offered.Name = toolName(fmt.Sprint(name, n), spec.Name)
			}
			taken = append(taken, offered.Name)
			tools = append(tools, agent.RawTool(offered, func(ctx context.Context, arguments string) (string, error) {
				return t.call(ctx, name, spec.Name, arguments)
			}))
		}
	}
	return tools
}

// toolName cannot be the name of one of Saturday's own tools, as none has two underscores in a row.
func toolName(sourceName, tool string) string {
	name := sourceName + "__" + strings.Map(func(r rune) rune {
		if r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-') {
			return r
		}
		return '_'
	}, tool)
	return name[:min(len(name), maxToolName)]
}

type readArguments struct {
	ID string `json:"id" jsonschema:"the document's id"`
}

func (t Tools) read(_ context.Context, a readArguments) (string, error) {
	document, ok := t.Stored.Find(a.ID)
	if !ok || !slices.Contains(t.Names, document.Source) {
		return "", fmt.Errorf("there is no document %q; copy an id exactly", a.ID)
	}
	return whole(document), nil
}

type followArguments struct {
	Link string `json:"link"`
}

// follow fetches only an address that a source supplied, so a model cannot write anything into one.
func (t Tools) follow(ctx context.Context, a followArguments) (string, error) {
	documents := t.Documents()
	i := slices.IndexFunc(documents, func(document source.Document) bool { return slices.Contains(document.Links, a.Link) })
	if i < 0 {
		return "", errors.New("no document lists that link; call read_source, and copy a link from its list")
	}
	text, err := t.lookUp(ctx, documents[i].Source, func(ctx context.Context, s source.Source) (source.Item, error) {
		if follower, ok := s.(source.Follower); ok {
			return follower.Follow(ctx, a.Link)
		}
		return source.Item{}, errors.New("this source fetches no pages")
	})
	return text, t.safe(err) // a dead link is not a source that is down
}

func (t Tools) call(ctx context.Context, name, tool, arguments string) (string, error) {
	text, err := t.lookUp(ctx, name, func(ctx context.Context, s source.Source) (source.Item, error) {
		caller, ok := s.(source.Caller)
		if !ok {
			return source.Item{}, errors.New("this source has no tools")
		}
		item, err := caller.Call(ctx, tool, arguments)
		item.Links = nil // a tool may echo its arguments, which the model wrote
		return item, err
	})
	if _, refused := errors.AsType[*source.Refusal](err); err != nil && !refused && ctx.Err() == nil {
		t.Stored.Fail(t.Mask, name, err)
	}
	return text, t.safe(err)
}

func (t Tools) lookUp(ctx context.Context, name string, ask func(context.Context, source.Source) (source.Item, error)) (string, error) {
	if t.Stored.Lookups >= maxLookups {
		return "", &source.Refusal{Message: fmt.Sprintf("this run has made its %d requests to outside sources; go on with what you have", maxLookups)}
	}
	t.Stored.Lookups++
	ctx, stop := context.WithTimeout(ctx, requestTimeout)
	defer stop()
	s, err := t.open(ctx, name)
	if err != nil {
		return "", err
	}
	item, err := ask(ctx, s)
	if err != nil {
		return "", err
	}
	return whole(t.Stored.Add(t.Mask, name, item)), nil
}

func (t Tools) open(ctx context.Context, name string) (source.Source, error) {
	if t.Sources == nil {
		return nil, errors.New("no outside sources are available here")
	}
	return t.Sources.Open(ctx, t.About.Repo, name)
}

// safe masks and shortens an error, whose text may come from the source.
func (t Tools) safe(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(escape.Cut(t.Mask.Mask(escape.Line(escape.Cut(err.Error(), source.MaxText))), 600))
}
