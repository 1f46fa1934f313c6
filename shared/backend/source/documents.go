package source

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/safety/redact"
)

// Limits on what a run keeps.
const (
	// MaxText is the most characters of one document.
	MaxText = 16_000
	// maxGathered limits the bytes gathered from one source. What a model asks for later is capped by count.
	maxGathered = 300_000
	maxKey      = 200
	maxTitle    = 200
	maxLinks    = 60
	maxLink     = 500
	maxReason   = 300
)

// Document is an item as a run stores it: masked, capped and named. It never changes afterwards.
type Document struct {
	ID     string   `json:"id"`
	Source string   `json:"source"`
	Text   string   `json:"text"` // starts with the title and the date
	Links  []string `json:"links,omitempty"`
}

// Fingerprint is a hash of the document's content, by which a later run recognises it.
func (d Document) Fingerprint() string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(d.Source+"\n"+d.Text)))
}

// State is what a run knows of one source, besides its documents.
type State struct {
	Tools []model.Tool `json:"tools,omitempty"`
	// Searches is how many web searches are left.
	Searches int `json:"searches,omitempty"`
	// Waits counts the searches in a row that a busy provider has refused.
	Waits int `json:"waits,omitempty"`
	// Live is set when only a model's questions can show whether the source has news.
	Live bool `json:"live,omitempty"`
	// Down says why the source could not be read whole.
	Down string `json:"down,omitempty"`
	// LeftOut counts the items for which there was no room.
	LeftOut int `json:"left_out,omitempty"`
}

// Documents is everything that a run has read from outside sources. It is stored with the run's checkpoint.
type Documents struct {
	Sources   map[string]*State `json:"shelves,omitempty"`
	Documents []Document        `json:"documents,omitempty"`
	// Lookups counts the links followed and the tools called.
	Lookups int `json:"lookups,omitempty"`
}

// Store records what was gathered from a source, and the failure if there was one.
func (ds *Documents) Store(mask redact.Masker, name string, fetched Fetched, failure error) {
	state := &State{Searches: fetched.Searches, Live: fetched.Searches > 0 || len(fetched.Tools) > 0}
	for _, tool := range fetched.Tools {
		tool.Description = escape.Cut(mask.Mask(escape.Text(tool.Description)), 1000)
		state.Tools = append(state.Tools, tool)
	}
	if ds.Sources == nil {
		ds.Sources = map[string]*State{}
	}
	ds.Sources[name] = state
	size := 0
	for _, item := range fetched.Items {
		if size >= maxGathered {
			state.LeftOut++
			continue
		}
		size += len(ds.Add(mask, name, item).Text)
	}
	if failure != nil {
		ds.Fail(mask, name, failure)
	}
}

// Fail marks a source that is already stored as down, and returns the reason in a form that is safe to show.
func (ds *Documents) Fail(mask redact.Masker, name string, failure error) string {
	ds.Sources[name].Down = escape.Cut(escape.Line(mask.Mask(failure.Error())), maxReason)
	return ds.Sources[name].Down
}

// Add stores an item. Its id starts with the source's name, so that no source can pass for another.
func (ds *Documents) Add(mask redact.Masker, name string, item Item) Document {
	head := escape.Cut(escape.Line(mask.Mask(escape.Cut(item.Title, MaxText))), maxTitle)
	if !item.At.IsZero() {
		head += "\n" + item.At.UTC().Format(time.DateOnly)
	}
	// Masking sees well past the cut, so that the cut cannot leave half a secret unrecognised.
	body := mask.Mask(escape.Text(escape.Cut(item.Text, 2*MaxText)))
	d := Document{Source: name, Text: escape.Cut(strings.TrimSpace(head+"\n\n"+strings.TrimSpace(body)), MaxText)}
	for _, link := range item.Links {
		if len(d.Links) < maxLinks && len(link) <= maxLink && !slices.Contains(d.Links, link) && mask.Mask(link) == link {
			d.Links = append(d.Links, link)
		}
	}
	base := name + ":" + escape.Cut(escape.Line(mask.Mask(item.Key)), maxKey)
	d.ID = base
	for n := 2; ; n++ {
		switch known, taken := ds.Find(d.ID); {
		case !taken:
			ds.Documents = append(ds.Documents, d)
			return d
		case known.Text == d.Text:
			return known
		}
		d.ID = fmt.Sprintf("%s~%d", base, n)
	}
}

// Find returns a document by its id.
func (ds *Documents) Find(id string) (Document, bool) {
	if i := slices.IndexFunc(ds.Documents, func(d Document) bool { return d.ID == id }); i >= 0 {
		return ds.Documents[i], true
	}
	return Document{}, false
}

// Text returns a document's text by its id. It serves as an evidence.Checker's Sources.
func (ds *Documents) Text(id string) (string, bool) {
	d, ok := ds.Find(id)
	return d.Text, ok
}

// From lists the documents of some sources.
func (ds *Documents) From(names []string) []Document {
	return slices.DeleteFunc(slices.Clone(ds.Documents), func(d Document) bool { return !slices.Contains(names, d.Source) })
}
