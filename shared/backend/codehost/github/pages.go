package github

import (
	"iter"

	gh "github.com/google/go-github/v62/github"
)

// pager fetches one page of a list.
type pager[T any] func(gh.ListOptions) ([]T, *gh.Response, error)

// each yields a list's items, fetching pages as they are needed. An error is the last thing that it yields.
func each[T any](fetch pager[T]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for page := 1; page != 0; {
			items, resp, err := fetch(gh.ListOptions{Page: page, PerPage: 100})
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			page = resp.NextPage
		}
	}
}

// all returns a whole list, or none of it.
func all[T any](fetch pager[T]) ([]T, error) {
	var items []T
	for item, err := range each(fetch) {
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}
