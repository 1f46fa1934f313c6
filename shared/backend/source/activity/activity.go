// Package activity reads a repository's recent issues, pull requests, failed runs and releases.
package activity

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/source"
)

const (
	window   = 90 * 24 * time.Hour
	maxItems = 30 // of each kind
)

// Lister is the part of the code host that this source needs.
type Lister interface {
	Recent(ctx context.Context, repo string, kind codehost.ItemKind, since time.Time, limit int) ([]codehost.Item, error)
}

// Source lists some kinds of activity.
type Source struct {
	Host Lister
	// Repo is empty for the repository under study.
	Repo  string
	Kinds []codehost.ItemKind
}

// Gather implements source.Source.
func (s Source) Gather(ctx context.Context, about source.Subject) (source.Fetched, error) {
	var all []codehost.Item
	var failures []error
	for _, kind := range s.Kinds {
		items, err := s.Host.Recent(ctx, cmp.Or(s.Repo, about.Repo), kind, about.Now.Add(-window), maxItems)
		all, failures = append(all, items...), append(failures, err)
	}
	slices.SortStableFunc(all, func(a, b codehost.Item) int { return b.At.Compare(a.At) })
	var fetched source.Fetched
	for _, item := range all {
		fetched.Items = append(fetched.Items, source.Item{
			Key: cmp.Or(item.URL, item.ID), Title: item.Title, At: item.At, Text: item.ID + ", " + item.State + "\n\n" + item.Text,
		})
	}
	return fetched, errors.Join(failures...)
}
