// Package site reads web pages, and RSS and Atom feeds.
package site

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"github.com/saturday/saturday/shared/backend/source"
	"github.com/saturday/saturday/shared/backend/source/fetch"
)

// Pages are the pages that the owner named.
type Pages struct {
	Client *fetch.Client
	URLs   []string
}

// Gather implements source.Source.
func (p Pages) Gather(ctx context.Context, _ source.Subject) (source.Fetched, error) {
	var fetched source.Fetched
	var failures []error
	for _, address := range p.URLs {
		item, err := p.Follow(ctx, address)
		if failures = append(failures, err); err == nil {
			fetched.Items = append(fetched.Items, item)
		}
	}
	return fetched, errors.Join(failures...)
}

// Follow implements source.Follower.
func (p Pages) Follow(ctx context.Context, link string) (source.Item, error) {
	answer, err := p.Client.Get(ctx, link)
	if err != nil {
		return source.Item{}, err
	}
	kind, _, _ := mime.ParseMediaType(answer.Type)
	if !strings.HasPrefix(kind, "text/") && !strings.HasSuffix(kind, "json") && !strings.HasSuffix(kind, "xml") {
		return source.Item{}, fmt.Errorf("%s%s is %q, which is not text", answer.URL.Host, answer.URL.Path, kind)
	}
	decoded, err := decode(answer)
	if err != nil {
		return source.Item{}, fmt.Errorf("%s%s is empty or cannot be decoded: %w", answer.URL.Host, answer.URL.Path, err)
	}
	if !strings.Contains(kind, "html") {
		text, err := io.ReadAll(decoded)
		return source.Item{Key: link, Text: string(text)}, err
	}
	item, err := readHTML(decoded, answer.URL, p.Client)
	item.Key = link
	return item, err
}

// decode reads a body as UTF-8. Where no encoding is named the library guesses from the first kilobyte alone, and
// takes plain ASCII there for Windows-1252.
func decode(answer fetch.Answer) (io.Reader, error) {
	body := bytes.NewReader(answer.Body)
	if _, name, certain := charset.DetermineEncoding(answer.Body, answer.Type); name == "windows-1252" && !certain && body.Len() > 0 && utf8.Valid(answer.Body) {
		return body, nil
	}
	return charset.NewReader(body, answer.Type)
}
