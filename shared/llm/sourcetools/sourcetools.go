// Package sourcetools puts a run's outside documents before a model, and gives it tools to ask for more.
// Whatever a tool brings back goes into the library first, and the model sees only the stored text.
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
	// patience is how long a source may take over one request.
	patience = time.Minute
	// maxToolName is the longest name that every provider takes.
	maxToolName = 64
)

// Tools is one topic's view of the library.
type Tools struct {
	Library *source.Documents
	// Names are the sources that the topic chose.
	Names   []string
	Sources source.Catalogue
	About   source.Subject
	Mask    redact.Masker
}

// Documents lists what the topic's sources have returned so far.
func (d Tools) Documents() []source.Document { return d.Library.From(d.Names) }

// Live reports whether only a model can find out if the sources have news.
func (d Tools) Live() bool {
	return slices.ContainsFunc(d.Names, func(name string) bool { return d.Library.Sources[name].Live })
}

// Offered returns the tools for the topic's sources, which Gather has shelved. A topic with no sources gets none.
func (d Tools) Offered() []agent.Tool {
	if len(d.Names) == 0 {
		return nil
	}
	tools := []agent.Tool{
		agent.NewTool("read_source", "Read the whole of a document from an outside source, with its links.", d.read),
		agent.NewTool("follow_link", "Fetch a page. Only a link that is listed under a document can be followed, exactly as it is written there.", d.follow),
	}
	var taken []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(d.Names))) {
		for _, spec := range d.Library.Sources[name].Tools {
			offered := model.Tool{Name: toolName(name, spec.Name), Description: spec.Description, Schema: spec.Schema}
			for n := 2; slices.Contains(taken, offered.Name); n++ {
				offered.Name = toolName(fmt.Sprint(name, n), spec.Name)
			}
			taken = append(taken, offered.Name)
			tools = append(tools, agent.RawTool(offered, func(ctx context.Context, arguments string) (string, error) {
				return d.call(ctx, name, spec.Name, arguments)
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

func (d Tools) read(_ context.Context, a readArguments) (string, error) {
	document, ok := d.Library.Find(a.ID)
	if !ok || !slices.Contains(d.Names, document.Source) {
		return "", fmt.Errorf("there is no document %q; copy an id exactly", a.ID)
	}
	return whole(document), nil
}

type followArguments struct {
	Link string `json:"link"`
}

// follow fetches only an address that a source supplied, so a model cannot write anything into one.
func (d Tools) follow(ctx context.Context, a followArguments) (string, error) {
	documents := d.Documents()
	i := slices.IndexFunc(documents, func(document source.Document) bool { return slices.Contains(document.Links, a.Link) })
	if i < 0 {
		return "", errors.New("no document lists that link; call read_source, and copy a link from its list")
	}
	text, err := d.lookUp(ctx, documents[i].Source, func(ctx context.Context, s source.Source) (source.Item, error) {
		if follower, ok := s.(source.Follower); ok {
			return follower.Follow(ctx, a.Link)
		}
		return source.Item{}, errors.New("this source fetches no pages")
	})
	return text, d.safe(err) // a dead link is not a source that is down
}

func (d Tools) call(ctx context.Context, name, tool, arguments string) (string, error) {
	text, err := d.lookUp(ctx, name, func(ctx context.Context, s source.Source) (source.Item, error) {
		caller, ok := s.(source.Caller)
		if !ok {
			return source.Item{}, errors.New("this source has no tools")
		}
		item, err := caller.Call(ctx, tool, arguments)
		item.Links = nil // a tool may echo its arguments, which the model wrote
		return item, err
	})
	if _, refused := errors.AsType[*source.Refusal](err); err != nil && !refused && ctx.Err() == nil {
		d.Library.Fail(d.Mask, name, err)
	}
	return text, d.safe(err)
}

func (d Tools) lookUp(ctx context.Context, name string, ask func(context.Context, source.Source) (source.Item, error)) (string, error) {
	if d.Library.Lookups >= maxLookups {
		return "", &source.Refusal{Message: fmt.Sprintf("this run has made its %d requests to outside sources; go on with what you have", maxLookups)}
	}
	d.Library.Lookups++
	ctx, stop := context.WithTimeout(ctx, patience)
	defer stop()
	s, err := d.open(ctx, name)
	if err != nil {
		return "", err
	}
	item, err := ask(ctx, s)
	if err != nil {
		return "", err
	}
	return whole(d.Library.Add(d.Mask, name, item)), nil
}

func (d Tools) open(ctx context.Context, name string) (source.Source, error) {
	if d.Sources == nil {
		return nil, errors.New("no outside sources are available here")
	}
	return d.Sources.Open(ctx, d.About.Repo, name)
}

// safe masks and caps an error, whose words may be the source's.
func (d Tools) safe(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(escape.Cut(d.Mask.Mask(escape.Line(escape.Cut(err.Error(), source.MaxText))), 600))
}
