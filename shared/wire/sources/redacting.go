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

// redactingSource hides a source's own secrets in what it returns. A server may echo its token, in a format that no
// masking rule recognises.
type redactingSource struct {
	inner   source.Source
	secrets map[string]string
}

func (r redactingSource) Gather(ctx context.Context, about source.Subject) (source.Fetched, error) {
	fetched, err := r.inner.Gather(ctx, about)
	for i, item := range fetched.Items {
		fetched.Items[i] = r.item(item)
	}
	for i, tool := range fetched.Tools {
		fetched.Tools[i].Description, fetched.Tools[i].Schema = r.hide(tool.Description), []byte(r.hide(string(tool.Schema)))
	}
	return fetched, r.failure(err)
}

func (r redactingSource) Follow(ctx context.Context, link string) (source.Item, error) {
	follower, ok := r.inner.(source.Follower)
	if !ok {
		return source.Item{}, errors.New("it no longer fetches pages")
	}
	item, err := follower.Follow(ctx, link)
	return r.item(item), r.failure(err)
}

func (r redactingSource) Call(ctx context.Context, tool, arguments string) (source.Item, error) {
	caller, ok := r.inner.(source.Caller)
	if !ok {
		return source.Item{}, errors.New("it no longer has tools")
	}
	item, err := caller.Call(ctx, tool, arguments)
	return r.item(item), r.failure(err)
}

func (r redactingSource) item(item source.Item) source.Item {
	item.Key, item.Title, item.Text = r.hide(item.Key), r.hide(item.Title), r.hide(item.Text)
	item.Links = slices.DeleteFunc(item.Links, func(link string) bool { return r.hide(link) != link })
	return item
}

func (r redactingSource) failure(err error) error {
	if err == nil {
		return nil
	}
	if _, refused := errors.AsType[*source.Refusal](err); refused {
		return &source.Refusal{Message: r.hide(err.Error())}
	}
	return errors.New(r.hide(err.Error()))
}

func (r redactingSource) hide(text string) string {
	for _, value := range r.secrets {
		if len(value) >= shortestSecret {
			text = strings.ReplaceAll(text, value, redact.Mask)
		}
	}
	return text
}
