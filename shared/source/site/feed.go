package site

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mmcdole/gofeed"

	"github.com/saturday/saturday/shared/source"
	"github.com/saturday/saturday/shared/source/fetch"
)

const maxEntries = 30

// Feed is an RSS or Atom feed.
type Feed struct {
	Client *fetch.Client
	URL    string
}

// Gather returns the latest entries.
func (f Feed) Gather(ctx context.Context, _ source.Subject) (source.Haul, error) {
	answer, err := f.Client.Get(ctx, f.URL)
	if err != nil {
		return source.Haul{}, err
	}
	feed, err := gofeed.NewParser().Parse(bytes.NewReader(answer.Body))
	if err != nil {
		return source.Haul{}, fmt.Errorf("%s%s is not an RSS or Atom feed (%w); for a web page, write pages instead of feed", answer.URL.Host, answer.URL.Path, err)
	}
	slices.SortStableFunc(feed.Items, func(a, b *gofeed.Item) int { return dateOf(b).Compare(dateOf(a)) })
	var haul source.Haul
	for _, entry := range feed.Items[:min(len(feed.Items), maxEntries)] {
		item, err := readHTML(strings.NewReader(cmp.Or(entry.Content, entry.Description)), answer.URL, f.Client)
		if err != nil {
			return haul, err
		}
		item.Key, item.Title, item.At = cmp.Or(entry.Link, entry.GUID, entry.Title), entry.Title, dateOf(entry)
		item.Links = append(followable(answer.URL, entry.Link, f.Client), item.Links...)
		haul.Items = append(haul.Items, item)
	}
	return haul, nil
}

// Follow implements source.Follower.
func (f Feed) Follow(ctx context.Context, link string) (source.Item, error) {
	return Pages{Client: f.Client}.Follow(ctx, link)
}

// dateOf prefers the day of publication: some feeds stamp every entry as updated whenever they are built.
func dateOf(entry *gofeed.Item) time.Time {
	return *cmp.Or(entry.PublishedParsed, entry.UpdatedParsed, &time.Time{})
}
