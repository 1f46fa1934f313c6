// Package docdrift checks what a repository's Markdown claims against what the repository holds. It needs no model.
//
// A document is parsed into claims: links, paths and commands. A claim that fails becomes a defect, and the defects
// with one key become one finding. Wherever a claim may be about something else, such as the reader's own project or
// a site's routes, it is left alone: a false finding costs more than a missed one.
package docdrift

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact"
)

// Report is the result of a census.
type Report struct {
	// Findings are ordered gravest first, and have a Key but no ID or Repo.
	Findings []finding.Finding
	// Documents counts the files read, and Claims the links, paths and commands in them that could be judged.
	Documents, Claims int
}

// Check checks every document that no ignore glob matches.
func Check(ctx context.Context, code *snapshot.Snapshot, ignore []string) (Report, error) {
	t := newTree(ctx, code, ignore)
	all, err := t.survey(code.Entries())
	if err != nil {
		return Report{}, err
	}
	return Report{Findings: findings(all.defects), Documents: all.documents, Claims: all.claims}, nil
}

// Recheck reports whether a census finding holds in code, and gives it again with today's lines and edits.
// It reads only the top folders that f cites, unless they may not be all that cite the missing thing.
func Recheck(ctx context.Context, code *snapshot.Snapshot, ignore []string, f finding.Finding) (fresh finding.Finding, holds bool, err error) {
	t := newTree(ctx, code, ignore)
	if cited, whole := citedBy(code, f); whole {
		if fresh, holds, err = t.find(f.Key, cited); holds || err != nil {
			return fresh, holds, err
		}
	}
	return t.find(f.Key, code.Entries())
}

// citedBy lists the files in the areas that f quotes. It is not whole if one has gone or the evidence may have been cut short.
func citedBy(code *snapshot.Snapshot, f finding.Finding) (cited []snapshot.Entry, whole bool) {
	areas := map[string]bool{}
	for _, name := range f.Paths() {
		if _, ok := code.Stat(name); !ok {
			return nil, false
		}
		areas[area(name)] = true
	}
	cited = slices.DeleteFunc(code.Entries(), func(e snapshot.Entry) bool { return !areas[area(e.Path)] })
	return cited, len(f.Evidence) < maxQuotes
}

func (t *tree) find(key string, among []snapshot.Entry) (finding.Finding, bool, error) {
	all, err := t.survey(among)
	found := findings(slices.DeleteFunc(all.defects, func(d defect) bool { return d.key != key }))
	if err != nil || len(found) == 0 {
		return finding.Finding{}, false, err
	}
	return found[0], true, nil
}

// tally is what a number of documents came to.
type tally struct {
	documents, claims int
	defects           []defect
	habits            habits
}

// survey checks the documents among the entries. Those that fail in a folder whose links show it to be published
// are then judged again, as the pages of a site.
func (t *tree) survey(entries []snapshot.Entry) (tally, error) {
	if t.code.Truncated() {
		return tally{}, fmt.Errorf("%w: its list of files was cut short, so nothing can be proved missing", snapshot.ErrTooLarge)
	}
	documents := t.documents(entries)
	all, err := t.checkAll(documents, false)
	if err != nil {
		return tally{}, err
	}
	published, pages := all.habits.published(), map[string]bool{}
	all.defects = slices.DeleteFunc(all.defects, func(d defect) bool {
		pages[d.path] = !d.onSite && inPublished(published, d.path)
		return pages[d.path]
	})
	again, err := t.checkAll(slices.DeleteFunc(documents, func(e snapshot.Entry) bool { return !pages[e.Path] }), true)
	all.defects = all.habits.withoutConventions(append(all.defects, again.defects...))
	return all, err
}

// checkAll checks documents while more are being read.
func (t *tree) checkAll(entries []snapshot.Entry, published bool) (tally, error) {
	var (
		all     = tally{habits: habits{}}
		mu      sync.Mutex
		workers errgroup.Group
	)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	documents := 0
	err := t.code.Each(t.ctx, entries, func(e snapshot.Entry, text string) error {
		documents++
		if mayClaim(e.Path, text) {
			workers.Go(func() error {
				one := t.check(e.Path, text, published)
				mu.Lock()
				defer mu.Unlock()
				all.claims += one.claims
				all.defects = append(all.defects, one.defects...)
				for s, n := range one.habits {
					all.habits[s] += n
				}
				return t.err()
			})
		}
		return nil
	})
	if err := cmp.Or(err, workers.Wait()); err != nil {
		return tally{}, fmt.Errorf("read the documents: %w", err)
	}
	all.documents = documents
	return all, nil
}

// check judges the claims of one document.
func (t *tree) check(name, text string, published bool) tally {
	if redact.IsFile(name) {
		return tally{}
	}
	doc := parse(name, text)
	if doc.historical() || doc.generated() {
		return tally{}
	}
	published = published || t.inExDoc(name)
	c := &checker{tree: t, doc: doc, site: published || t.onSite(doc), flatSite: published, role: roleOf(name)}
	c.habits = habits{}
	c.repositories = sync.OnceValue(func() [][]int { return namedRepository().FindAllStringSubmatchIndex(doc.text, -1) })
	if c.onUnknownSite() {
		return tally{}
	}
	c.checkLinks()
	c.checkLabels()
	if c.describesRepository() {
		c.checkPaths()
		c.checkCommands()
	}
	return c.tally
}

// checker judges one document against the tree.
type checker struct {
	*tree
	tally
	doc  *document
	role role
	// site is set for a page of a generated site, and flatSite if that may find pages by their names alone.
	site, flatSite bool
	// repositories finds where the document names a repository.
	repositories func() [][]int
}

// fail records a claim that does not hold.
func (c *checker) fail(at place, d defect) {
	if at.offset > c.doc.garbled {
		return
	}
	d.path, d.role, d.onSite = c.doc.path, c.role, c.site
	d.cited = at.text
	d.line = strings.Count(c.doc.stored[:at.offset], "\n") + 1
	d.lineText, d.column = lineAt(c.doc.stored, at.offset)
	c.defects = append(c.defects, d)
}
