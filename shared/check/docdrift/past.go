package docdrift

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/saturday/saturday/shared/repo/history"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// On GitHub, each look-up is a request or a few.
const (
	maxLookups     = 400
	maxPlaces      = 1000 // missing paths that are asked about, in one look-up
	maxLog         = 100  // commits of one file
	prefetchedLogs = 20
)

// past answers questions about history, each once. What it cannot look up, it answers as if nothing had been there.
type past struct {
	tree   *tree
	source history.Source

	mu      sync.Mutex
	lookups int
	err     error

	asked    map[string]bool
	removals map[string]history.Commit
	logs     memo[[]history.Commit]
	changes  memo[renames]
	origins  memo[string]
	pages    memo[oldPage]
	defined  memo[map[string]string]
	added    memo[map[string]string]
}

func newPast(t *tree, source history.Source) *past {
	return &past{tree: t, source: source, asked: map[string]bool{}, removals: map[string]history.Commit{}}
}

// lookUp asks the source, unless the limit has been reached. It keeps a fault, so that one cannot pass for an answer.
func lookUp[T any](p *past, ask func() (T, error)) (answer T) {
	p.mu.Lock()
	p.lookups++
	stop := p.lookups > maxLookups || p.err != nil
	p.mu.Unlock()
	if stop {
		return answer
	}
	got, err := ask()
	if err == nil {
		return got
	}
	if !errors.Is(err, history.ErrUnavailable) && !snapshot.Unreadable(err) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.err = err
	}
	return answer
}

// prefetch makes the slowest look-ups, which each walk the history, side by side.
func (p *past) prefetch(defects []defect) {
	var places, files []string
	for _, d := range defects {
		places = append(places, d.places...)
		file := cmp.Or(d.holder, d.path)
		if (d.isName() || d.isLink() && len(d.places) > 0) && len(files) < prefetchedLogs && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	var workers errgroup.Group
	workers.SetLimit(4)
	workers.Go(func() error { p.findRemovals(places); return nil })
	for _, file := range files {
		workers.Go(func() error { p.log(file); return nil })
	}
	_ = workers.Wait() // lookUp keeps any fault
}

// findRemovals fills p.removals for paths that are missing today.
func (p *past) findRemovals(paths []string) {
	var fresh []string
	for _, name := range paths {
		if !p.asked[name] && len(fresh) < maxPlaces && !strings.ContainsAny(name, "\n\r\x00") {
			fresh = append(fresh, name)
		}
		p.asked[name] = true
	}
	if len(fresh) > 0 {
		maps.Copy(p.removals, lookUp(p, func() (map[string]history.Commit, error) { return p.source.Removals(p.tree.ctx, fresh) }))
	}
}

func (p *past) log(file string) []history.Commit {
	return p.logs.get(file, func() []history.Commit {
		return lookUp(p, func() ([]history.Commit, error) {
			return p.source.Log(p.tree.ctx, history.Query{Path: file, Limit: maxLog, Recent: true})
		})
	})
}

func (p *past) renames(commit history.Commit) renames {
	return p.changes.get(commit.ID, func() renames {
		removed := renames{}
		for _, c := range lookUp(p, func() ([]history.Change, error) { return p.source.Changes(p.tree.ctx, commit.ID) }) {
			if c.Before != "" && c.Before != c.After {
				removed[c.Before] = c.After
			}
		}
		return removed
	})
}

// origin gives the commit that moved a page to its path, and the path that it had before, or "" if it was never moved.
func (p *past) origin(page string) (commit history.Commit, before string) {
	log := p.log(page)
	if len(log) == 0 || len(log[len(log)-1].Parents) == 0 {
		return commit, ""
	}
	commit = log[len(log)-1]
	return commit, p.origins.get(page, func() string {
		for before, after := range p.renames(commit) {
			if after == page {
				return before
			}
		}
		return ""
	})
}

// text reads a file as it was at a commit. It is "" if there was none.
func (p *past) text(commit, file string) string {
	return lookUp(p, func() (string, error) {
		data, err := p.source.File(p.tree.ctx, commit, file)
		if err != nil {
			return "", err
		}
		return snapshot.FromFiles(map[string]string{file: string(data)}).Text(p.tree.ctx, file)
	})
}

// oldPage holds the link destinations of an earlier version of a page, and its lines without their punctuation.
type oldPage struct{ links, lines map[string]bool }

// page reads one of today's pages as it was just before a commit.
func (p *past) page(commit history.Commit, name string) oldPage {
	if len(commit.Parents) == 0 {
		return oldPage{}
	}
	return p.pages.get(commit.ID+name, func() oldPage {
		text := p.text(commit.Parents[0], name)
		if text == "" {
			if _, before := p.origin(name); before != "" {
				text = p.text(commit.Parents[0], before)
			}
		}
		page := oldPage{map[string]bool{}, map[string]bool{}}
		for _, l := range parse(name, text).links {
			page.links[l.text] = true
		}
		for line := range strings.Lines(text) {
			page.lines[bare(line)] = true
		}
		return page
	})
}

// definitions maps the anchors, scripts or targets that a file had at a commit to the start of what each stood for.
func (p *past) definitions(commit, file string) map[string]string {
	return p.defined.get(commit+file, func() map[string]string {
		switch text := p.text(commit, file); {
		case isMarkdown(file):
			return parse(file, text).sections()
		case path.Base(file) == "package.json":
			if m := parseManifest(text); m != nil {
				return m.Scripts
			}
			return nil
		default:
			return recipes(text)
		}
	})
}
