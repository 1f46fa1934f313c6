package docdrift

import (
	"maps"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/repo/history"
	"github.com/saturday/saturday/shared/safety/escape"
)

const (
	maxRenames   = 4 // of one file, that are followed
	minRevisions = 3 // of a page in the manual, that show it to be kept up and not a record of one day's work
)

// consultHistory finds the defects that held until a commit broke them, and what that commit put in their place.
// The gravest come first, since the look-ups are limited. Source may be nil.
func consultHistory(t *tree, source history.Source, defects []defect) error {
	if source == nil {
		return nil
	}
	p := newPast(t, source)
	p.prefetch(defects)
	for i := range defects {
		switch d := &defects[i]; {
		case d.isName():
			p.explainName(d)
		case len(d.places) > 0 && !p.explainRemoval(d) && d.isLink():
			p.explainPageMove(d)
		}
	}
	return p.err
}

// explainRemoval reports whether a commit deleted or renamed the defect's file.
func (p *past) explainRemoval(d *defect) bool {
	for _, place := range d.places {
		commit, removed := p.removals[place]
		if !removed {
			continue
		}
		p.blame(d, commit)
		now := p.follow(place)
		if d.redirect(now) {
			if d.isLink() && d.confidence == doubtful {
				d.confidence = certain
			}
		} else if d.broke.ID != "" {
			d.repair = "" // git shows no rename, so a file of the same name is only a hint
		}
		return true
	}
	return false
}

// follow gives where a removed file or folder is today, or "" if it was deleted.
func (p *past) follow(name string) string {
	for range maxRenames {
		p.findRemovals([]string{name})
		commit, removed := p.removals[name]
		if !removed {
			break
		}
		if name = p.renames(commit).destination(name); name == "" || p.tree.mayExist(name) {
			return name
		}
	}
	return ""
}

// explainPageMove finds a relative link that held in the folder that its page was moved from.
func (p *past) explainPageMove(d *defect) {
	commit, before := p.origin(d.path)
	to, _ := parseReference(d.cited)
	if before == "" || path.Dir(before) == path.Dir(d.path) || strings.HasPrefix(to.file, "/") {
		return
	}
	target := path.Join(path.Dir(before), to.file)
	if outside(target) {
		return
	}
	if !p.tree.mayExist(target) {
		target = p.renames(commit).destination(target)
	}
	if target != "" && p.page(commit, d.path).links[d.cited] && d.redirect(target) {
		p.blame(d, commit)
	}
}

// explainName finds the commit that took a heading, a make target or a script from the file that defined it.
func (p *past) explainName(d *defect) {
	log, name := p.log(d.holder), d.subject
	if d.kind == missingAnchor {
		name = fold(name)
	}
	defined := func(i int) bool { _, ok := p.definitions(log[i].ID, d.holder)[name]; return ok }
	// Look back in growing steps, and then between the last two, so that few versions are read.
	lacking, step := 0, 1
	for ; lacking < len(log)-1; step *= 2 {
		older := min(lacking+step, len(log)-1)
		if !defined(older) {
			lacking = older
			continue
		}
		commit := log[lacking+sort.Search(older-lacking, func(i int) bool { return defined(lacking + 1 + i) })]
		if len(commit.Parents) == 0 {
			return
		}
		// Branches interleave in a log, so only the commit's own parent shows that it made the change.
		before := p.definitions(commit.Parents[0], d.holder)
		if _, held := before[name]; held {
			p.blame(d, commit)
			d.redirect(p.newName(commit, d.holder, before[name]))
		}
		return
	}
}

// newName finds the one name that a commit added to a file with this content under it.
func (p *past) newName(commit history.Commit, file, content string) string {
	return p.added.get(commit.ID+file, func() map[string]string {
		before, names := p.definitions(commit.Parents[0], file), map[string]string{}
		for name, body := range p.definitions(commit.ID, file) {
			if _, old := before[name]; old || body == "" {
				continue
			}
			if _, taken := names[body]; taken {
				name = ""
			}
			names[body] = name
		}
		return names
	})[content]
}

// blame makes the defect drift if its page cited the subject before the commit that took the subject away.
// A path or command counts only on a line that nobody has reworded since, as one may to say that it has gone.
func (p *past) blame(d *defect, commit history.Commit) {
	then := p.page(commit, d.path)
	held := then.links[d.cited]
	if !d.isLink() {
		held = then.lines[bare(d.lineText)] && (d.role != manual || len(p.log(d.path)) >= minRevisions)
	}
	if !held {
		if d.role >= readme {
			d.confidence = max(d.confidence, doubtful)
		}
		return
	}
	d.confidence = certain
	d.broke = finding.Commit{ID: commit.ID, Subject: escape.Cut(escape.Line(commit.Subject()), 100)}
}

// renames maps each path that a commit removed to the path that it was given, or to "".
type renames map[string]string

// destination gives where a file went, or where most of a folder's files went.
func (r renames) destination(name string) string {
	if now, isFile := r[name]; isFile {
		return now
	}
	files, votes := 0, map[string]int{}
	for before, after := range r {
		if rest, inside := strings.CutPrefix(before, name+"/"); inside {
			files++
			if folder, same := strings.CutSuffix(after, "/"+rest); same {
				votes[folder]++
			}
		}
	}
	folders := slices.Collect(maps.Keys(votes))
	if i := slices.IndexFunc(folders, func(folder string) bool { return 2*votes[folder] > files }); i >= 0 {
		return folders[i]
	}
	return ""
}
