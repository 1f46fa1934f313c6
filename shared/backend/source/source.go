// Package source defines the sources outside a repository, such as feeds and MCP servers, and stores the documents that a
// run reads from them. The adapters are in its subpackages. All that a source returns is untrusted.
package source

import (
	"context"
	"time"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// Source is one entry of the owner's settings.
type Source interface {
	// Gather returns what the source holds now. With an error, it may still return a part.
	Gather(ctx context.Context, about Subject) (Fetched, error)
}

// Follower is a source whose documents link to pages that may be fetched.
type Follower interface {
	Follow(ctx context.Context, link string) (Item, error)
}

// Caller is a source with tools that a model may call.
type Caller interface {
	// Call returns a *Refusal if the tool ran and failed. Any other error means that the source is down.
	Call(ctx context.Context, tool, arguments string) (Item, error)
}

// Refusal is an error that the tool itself reported, such as bad arguments.
type Refusal struct{ Message string }

func (r *Refusal) Error() string { return r.Message }

// Catalogue is the sources that the owner defined.
type Catalogue interface {
	// Names lists, sorted, the sources that a repository may choose.
	Names(repo string) []string
	Open(ctx context.Context, repo, name string) (Source, error)
}

// Subject is what a run is about.
type Subject struct {
	Repo string
	Code *snapshot.Snapshot
	Now  time.Time
}

// Fetched is what gathering from a source returns: its items, and the tools and searches that it offers.
type Fetched struct {
	Items []Item // the most important first
	Tools []model.Tool
	// Searches is how many of the provider's web searches a run may make.
	Searches int
}

// Item is a piece of text as an adapter read it.
type Item struct {
	Key   string // its address if it has one, or else what names it within its source
	Title string
	At    time.Time
	Text  string
	// Links are the addresses in it that its source may follow.
	Links []string
}

// Search is the provider's own web search, this many times a run. The flow makes the calls, as they cost money.
type Search int

// Gather implements Source.
func (s Search) Gather(context.Context, Subject) (Fetched, error) {
	return Fetched{Searches: int(s)}, nil
}
