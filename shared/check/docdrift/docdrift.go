// Package docdrift checks what a repository's Markdown refers to against what the repository holds. It needs no model.
//
// A document is parsed into references: links, paths and commands. One that reaches nothing is a defect. Most defects
// are examples, plans or other people's files, so a defect is drift only if history shows that it held until a commit
// broke it, if its repair is certain, or if it is a link in a page for people. The drift with one cause is one finding.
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

	"github.com/saturday/saturday/shared/check/drift"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact"
)

// Engine is the flow's Drift.
type Engine struct{}

// Check checks every document that no ignore glob matches. Its findings have a Key, but no ID or Repo.
func (Engine) Check(ctx context.Context, q drift.Query) (drift.Result, error) {
	t := newTree(ctx, q.Code, q.Ignore)
	defects, documents, err := t.survey()
	if err != nil {
		return drift.Result{}, err
	}
	// History takes far longer to read than the documents do, so it is asked only about what may be reported.
	defects, beyond := splitByPage(defects, q.Within)
	if err := consultHistory(t, q.History, defects); err != nil {
		return drift.Result{}, fmt.Errorf("read the history of the documents: %w", err)
	}
	result := drift.Result{Documents: documents}
	open := indexDefects(t, slices.Concat(defects, beyond)) // a known finding must not lose its other subjects
	for _, known := range q.Known {
		if group := open.of(known); len(group) > 0 {
			result.Findings = append(result.Findings, t.finding(known.Key, group))
			open.remove(group)
		}
	}
	open.remove(beyond)
	subjects, doubts := open.classify()
	for _, group := range byCause(subjects) {
		result.Findings = append(result.Findings, t.finding(group[0].key, group))
	}
	for _, group := range doubts {
		result.Doubts = append(result.Doubts, t.doubt(group))
	}
	slices.SortStableFunc(result.Findings, finding.GravestFirst)
	return result, t.err()
}

// splitByPage separates the defects whose subject is cited in a wanted page from the rest. Wanted may be nil, for all.
func splitByPage(defects []defect, wanted func(page string) bool) (within, beyond []defect) {
	cited := map[string]bool{}
	for _, d := range defects {
		cited[d.key] = cited[d.key] || wanted == nil || wanted(d.path)
	}
	for _, d := range defects {
		if cited[d.key] {
			within = append(within, d)
		} else {
			beyond = append(beyond, d)
		}
	}
	return within, beyond
}

// Rechecker returns a function that holds earlier findings against code. It reads the documents once, and needs no
// history: a finding records what history showed, and holds for as long as any of its references is broken.
func (Engine) Rechecker(ctx context.Context, code *snapshot.Snapshot, ignore []string) drift.Recheck {
	t := newTree(ctx, code, ignore)
	index := sync.OnceValues(func() (*defectIndex, error) {
		defects, _, err := t.survey()
		return indexDefects(t, defects), err
	})
	return func(f finding.Finding) (finding.Finding, bool, error) {
		open, err := index()
		group := open.of(f)
		if err != nil || len(group) == 0 {
			return finding.Finding{}, false, err
		}
		return t.finding(f.Key, group), true, t.err()
	}
}

// survey lists the references that reach nothing, gravest first. It checks documents while more are being read.
func (t *tree) survey() (defects []defect, documents int, err error) {
	if t.code.Truncated() {
		return nil, 0, fmt.Errorf("%w: its list of files was cut short, so nothing can be proved missing", snapshot.ErrTooLarge)
	}
	var (
		mu      sync.Mutex
		workers errgroup.Group
	)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	err = t.code.Each(t.ctx, t.documents(), func(e snapshot.Entry, text string) error {
		documents++
		if mayRefer(e.Path, text) {
			workers.Go(func() error {
				found := t.check(e.Path, text)
				mu.Lock()
				defer mu.Unlock()
				defects = append(defects, found...)
				return t.err()
			})
		}
		return nil
	})
	if err := cmp.Or(err, workers.Wait()); err != nil {
		return nil, 0, fmt.Errorf("read the documents: %w", err)
	}
	slices.SortFunc(defects, gravestFirst)
	return defects, documents, nil
}

// check judges the references of one document.
func (t *tree) check(name, text string) []defect {
	if redact.IsFile(name) {
		return nil
	}
	doc := parse(name, text)
	if doc.historical() || doc.generated() {
		return nil
	}
	c := &checker{tree: t, doc: doc, role: roleOf(name)}
	c.site = t.onSite(doc) || c.linksByRoute()
	c.forPeople = !c.site && c.role != agent && !doc.isPrompt()
	c.lowerText = sync.OnceValue(func() string { return strings.ToLower(doc.text) })
	c.checkLinks()
	c.checkLabels()
	if c.isGuide() {
		c.checkPaths()
		c.checkCommands()
	}
	return c.defects
}

// checker judges one document against the tree.
type checker struct {
	*tree
	doc  *document
	role role
	// site is set for a page of a generated site, and forPeople for one that people read on GitHub.
	site, forPeople bool
	lowerText       func() string
	defects         []defect
}

// fail records a reference that reaches nothing.
func (c *checker) fail(at place, d defect) {
	if at.offset > c.doc.garbled {
		return
	}
	d.path, d.role, d.cited = c.doc.path, c.role, at.text
	d.line, d.lineText, d.column = c.doc.locate(at.offset)
	c.defects = append(c.defects, d)
}
