package sources

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/backend/source"
	"github.com/saturday/saturday/shared/safety/redact"
)

// shortestSecret keeps a value such as "true" from being masked wherever it occurs.
const shortestSecret = 8

// redactingSource hides a source's own secrets in what it returns. A server may echo its token, in a shape that no rule knows.
type redactingSource struct {
	inner   source.Source
	secrets map[string]string
}

func (d redactingSource) Gather(ctx context.Context, about source.Subject) (source.Fetched, error) {
	haul, err := d.inner.Gather(ctx, about)
	for i, item := range haul.Items {
		haul.Items[i] = d.item(item)
	}
	for i, tool := range haul.Tools {
		haul.Tools[i].Description, haul.Tools[i].Schema = d.hide(tool.Description), []byte(d.hide(string(tool.Schema)))
	}
	return haul, d.failure(err)
}

func (d redactingSource) Follow(ctx context.Context, link string) (source.Item, error) {
	follower, ok := d.inner.(source.Follower)
	if !ok {
		return source.Item{}, errors.New("it no longer fetches pages")
	}
	item, err := follower.Follow(ctx, link)
	return d.item(item), d.failure(err)
}

func (d redactingSource) Call(ctx context.Context, tool, arguments string) (source.Item, error) {
	caller, ok := d.inner.(source.Caller)
	if !ok {
		return source.Item{}, errors.New("it no longer has tools")
	}
	item, err := caller.Call(ctx, tool, arguments)
	return d.item(item), d.failure(err)
}

func (d redactingSource) item(item source.Item) source.Item {
	item.Key, item.Title, item.Text = d.hide(item.Key), d.hide(item.Title), d.hide(item.Text)
	item.Links = slices.DeleteFunc(item.Links, func(link string) bool { return d.hide(link) != link })
	return item
}

func (d redactingSource) failure(err error) error {
	if err == nil {
		return nil
	}
	if _, refused := errors.AsType[*source.Refusal](err); refused {
		return &source.Refusal{Message: d.hide(err.Error())}
	}
	return errors.New(d.hide(err.Error()))
}

func (d redactingSource) hide(text string) string {
	for _, value := range d.secrets {
		if len(value) >= shortestSecret {
			text = strings.ReplaceAll(text, value, redact.Mask)
		}
	}
	return text
}
