package site

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mmcdole/gofeed"

	"github.com/saturday/saturday/shared/backend/source"
	"github.com/saturday/saturday/shared/backend/source/fetch"
)

const maxEntries = 30

// tag matches a closing tag, or one of those that are often left open.
var tag = regexp.MustCompile(`</[a-zA-Z][a-zA-Z0-9]*>|<(?i:p|br|hr|li|img)(\s[^<>]*)?/?>`)

// Feed is an RSS or Atom feed.
type Feed struct {
	Client *fetch.Client
	URL    string
}

// Gather returns the latest entries.
func (f Feed) Gather(ctx context.Context, _ source.Subject) (source.Fetched, error) {
	answer, err := f.Client.Get(ctx, f.URL)
	if err != nil {
		return source.Fetched{}, err
	}
	feed, err := gofeed.NewParser().Parse(bytes.NewReader(answer.Body))
	if err != nil {
		return source.Fetched{}, fmt.Errorf("%s%s is not an RSS or Atom feed (%w); for a web page, write pages instead of feed", answer.URL.Host, answer.URL.Path, err)
	}
	slices.SortStableFunc(feed.Items, func(a, b *gofeed.Item) int { return dateOf(b).Compare(dateOf(a)) })
	var fetched source.Fetched
	for _, entry := range feed.Items[:min(len(feed.Items), maxEntries)] {
		item, bodyErr := f.read(cmp.Or(entry.Content, entry.Description), answer.URL)
		title, titleErr := f.read(entry.Title, answer.URL)
		if err := cmp.Or(bodyErr, titleErr); err != nil {
			return fetched, err
		}
		item.Key, item.Title, item.At = cmp.Or(inFull(entry.Link, answer.URL), entry.GUID, entry.Title), title.Text, dateOf(entry)
		item.Links = append(followable(answer.URL, entry.Link, f.Client), item.Links...)
		fetched.Items = append(fetched.Items, item)
	}
	return fetched, nil
}

// read treats text as HTML only if it has tags. Feeds hold both kinds, and as HTML "a<b" would lose all that follows it.
func (f Feed) read(text string, base *url.URL) (source.Item, error) {
	if !tag.MatchString(text) {
		return source.Item{Text: html.UnescapeString(text)}, nil
	}
	return readHTML(strings.NewReader(text), base, f.Client)
}

// inFull resolves a relative link. It leaves out the feed's credentials, since the link is shown.
func inFull(link string, base *url.URL) string {
	full, err := base.Parse(link)
	if err != nil || link == "" || link[0] == '#' {
		return link
	}
	full.User = nil
	return full.String()
}

// Follow implements source.Follower.
func (f Feed) Follow(ctx context.Context, link string) (source.Item, error) {
	return Pages{Client: f.Client}.Follow(ctx, link)
}

// dateOf prefers the day of publication: some feeds stamp every entry as updated whenever they are built.
func dateOf(entry *gofeed.Item) time.Time {
	return *cmp.Or(entry.PublishedParsed, entry.UpdatedParsed, &time.Time{})
}
