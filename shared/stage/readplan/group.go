package readplan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/coverage"
)

const (
	// maxParts keeps a slice of many tiny files within what a model attends to.
	maxParts   = 40
	maxRelated = 30
)

// draft is a slice while it is being put together.
type draft struct {
	files []*file
	parts []coverage.Part
	bytes int
	tier  tier
	// into is the draft that has taken this one in, if any.
	into *draft
}

func (d *draft) fits(other *draft, limit int) bool {
	return d.bytes+other.bytes <= limit && len(d.parts)+len(other.parts) <= maxParts
}

func (d *draft) absorb(other *draft) {
	d.files, d.parts, d.bytes = append(d.files, other.files...), append(d.parts, other.parts...), d.bytes+other.bytes
	other.into = d
}

func (d *draft) current() *draft {
	for d.into != nil {
		d = d.into
	}
	return d
}

// risk weighs the riskiest file and the average one alike.
func (d *draft) risk() float64 {
	var most, sum float64
	for _, f := range d.files {
		most, sum = max(most, f.risk), sum+f.risk
	}
	return most + sum/float64(len(d.files))
}

// grouper joins drafts while they fit, closest relatives first.
type grouper struct {
	drafts  []*draft
	of      map[*file]*draft // the draft of a file's last part
	imports importGraph
	limit   int
}

// group starts with a draft for each part, and joins a test with its subject, then the files of a folder, then
// folders that import each other, and last any neighbours.
func group(files []*file, limit int) []coverage.Slice {
	files = slices.DeleteFunc(files, func(f *file) bool { return len(f.parts) == 0 })
	slices.SortFunc(files, func(a, b *file) int {
		return cmp.Or(strings.Compare(folderOf(a), folderOf(b)), strings.Compare(a.path, b.path))
	})
	g := grouper{of: make(map[*file]*draft, len(files)), imports: newImportGraph(files), limit: limit}
	for _, f := range files {
		for _, part := range f.parts {
			g.of[f] = &draft{files: []*file{f}, parts: []coverage.Part{part}, bytes: part.Bytes, tier: f.tier}
			g.drafts = append(g.drafts, g.of[f])
		}
	}
	sameFolder := func(a, b *file) bool { return folderOf(a) == folderOf(b) }
	anywhere := func(_, _ *file) bool { return true }
	g.joinTests(files)
	g.joinImports(files, sameFolder)
	g.joinNeighbours(sameFolder)
	g.joinImports(files, anywhere)
	g.joinNeighbours(anywhere)
	return g.ranked()
}

func folderOf(f *file) string { return f.path[:strings.LastIndexByte(f.path, '/')+1] }

// joinTests puts each test with the file of its name in the same folder, or else with the only such file.
func (g *grouper) joinTests(files []*file) {
	named, beside := map[string][]*file{}, map[string]*file{}
	for _, f := range files {
		if name := stem(f.path); f.tier == application {
			named[name], beside[folderOf(f)+name] = append(named[name], f), f
		}
	}
	for _, test := range files {
		name := subjectOf(test.path)
		subject := beside[folderOf(test)+name]
		if subject == nil && len(named[name]) == 1 {
			subject = named[name][0]
		}
		if subject != nil && test.tier == supporting && len(test.parts) == 1 {
			if d := g.of[subject]; d.fits(g.of[test], g.limit) {
				d.absorb(g.of[test])
			}
		}
	}
}

func (g *grouper) joinImports(files []*file, near func(a, b *file) bool) {
	for _, f := range files {
		for _, other := range g.imports[f] {
			if a, b := g.of[f].current(), g.of[other].current(); a != b && a.tier == b.tier && near(f, other) && a.fits(b, g.limit) {
				a.absorb(b)
			}
		}
	}
}

// joinNeighbours adds each draft to one of the last few of its tier that has room.
func (g *grouper) joinNeighbours(near func(a, b *file) bool) {
	const window = 4
	var open [incidental + 1][]*draft
	for _, d := range g.drafts {
		if d.into != nil {
			continue
		}
		recent := open[d.tier][max(0, len(open[d.tier])-window):]
		if i := slices.IndexFunc(recent, func(o *draft) bool { return o.fits(d, g.limit) && near(o.files[0], d.files[0]) }); i >= 0 {
			recent[i].absorb(d)
		} else {
			open[d.tier] = append(recent, d)
		}
	}
}

// ranked orders the drafts by tier and risk. Those that follow each other and fit together share a conversation.
func (g *grouper) ranked() (ranked []coverage.Slice) {
	drafts := slices.DeleteFunc(g.drafts, func(d *draft) bool { return d.into != nil })
	risks := make(map[*draft]float64, len(drafts))
	for _, d := range drafts {
		risks[d] = d.risk()
	}
	slices.SortStableFunc(drafts, func(a, b *draft) int { return cmp.Or(cmp.Compare(a.tier, b.tier), cmp.Compare(risks[b], risks[a])) })
	for len(drafts) > 0 {
		d := drafts[0]
		for drafts = drafts[1:]; len(drafts) > 0 && d.fits(drafts[0], g.limit); drafts = drafts[1:] {
			d.absorb(drafts[0])
		}
		ranked = append(ranked, coverage.Slice{Parts: d.parts, Related: g.related(d)})
	}
	return ranked
}

func (g *grouper) related(d *draft) (paths []string) {
	for _, f := range d.files {
		for _, other := range g.imports[f] {
			if len(paths) == maxRelated {
				return paths
			}
			if g.of[other].current() != d && !slices.Contains(paths, other.path) {
				paths = append(paths, other.path)
			}
		}
	}
	return paths
}
