package fixes

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/patch"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/writepolicy"
)

const (
	sourceTypes = ".c .cc .clj .cpp .cs .cjs .cts .cxx .dart .erl .ex .go .h .hpp .hs .java .js .jsx .kt .lua .m .mjs .ml .mts .php .pl .py .r .rb .rs .scala .sh .sql .svelte .swift .ts .tsx .vue .zig"
	sideFolders = "benchmark benchmarks dist doc docs e2e example examples fixtures hack samples scripts website"
)

// margin is how many lines are traced on each side of a change. Git needs a few to recognise moved code, and whole
// files would be slow.
const margin = 10

func isProgram(name string) bool {
	return slices.Contains(strings.Fields(sourceTypes), strings.ToLower(path.Ext(name)))
}

// isSource reports whether a file is, by its name, code that the product runs.
func isSource(name string) bool {
	lower := strings.ToLower(name)
	aside := slices.ContainsFunc(strings.Split(lower, "/"), func(part string) bool {
		return strings.HasPrefix(part, ".") || slices.Contains(strings.Fields(sideFolders), part)
	})
	return !aside && isProgram(name) && !writepolicy.IsTest(name) &&
		!strings.HasSuffix(lower, ".d.ts") && !strings.Contains(lower, ".config.") && !snapshot.Generated(name, "")
}

// inert matches a line that cannot hold a defect: a comment, an import, or only punctuation.
var inert = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\W*$|//|/\*|\*( |$)|#|-- |"""|(import|using|use|package) |from \S+ import |\} from |(\w+ )?"[\w./-]+"$|end$|\W*else\W*$)`)
})

func isCode(line string) bool { return !inert().MatchString(strings.TrimSpace(line)) }

// tally counts the places that a fix changes, by whether their code was in the earlier commit.
type tally struct {
	old, recent int
	faults      []Line
	// added counts the lines of code that the fix adds, and dependent those that use a name which came later.
	added, dependent int
	// subject holds the words of the fix's title, and laterSubject is set if one of them is a name which came later.
	subject      []string
	laterSubject bool
}

// reason is empty if three places in four are old, and four added lines in five could have been written in the earlier
// commit. A fix to later code often touches some old lines as well.
func (t tally) reason() Reason {
	switch {
	case t.old+t.recent == 0:
		return NoSource
	case t.old < 3*t.recent:
		return NewCode
	case 5*t.dependent > t.added || t.laterSubject:
		return LaterCause
	}
	return ""
}

// add counts the hunks of one file, which have no context. Parent is the commit just before the fix.
func (t *tally) add(ctx context.Context, repo *git.Repo, base *snapshot.Snapshot, parent string, file patch.File) error {
	data, err := repo.History(parent).File(ctx, parent, file.From)
	if err != nil {
		return err
	}
	before := strings.Split(strings.TrimSuffix(snapshot.Decode(data), "\n"), "\n")
	var hunks [][]int
	var ranges [][2]int
	for i, span := range file.Spans() {
		if suspects := suspectsOf(file.Hunks[i], span, before); len(suspects) > 0 {
			hunks = append(hunks, suspects)
			ranges = append(ranges, [2]int{max(suspects[0]-margin, 1), min(suspects[len(suspects)-1]+margin, len(before))})
		}
	}
	places, err := repo.Trace(ctx, base.Commit(), parent, file.From, ranges)
	if err != nil {
		return err
	}
	for _, suspects := range hunks {
		var present []Line
		for _, number := range suspects {
			if line, err := find(ctx, base, before[number-1], places[number]); err != nil {
				return err
			} else if line.Number > 0 {
				present = append(present, line)
			}
		}
		if 2*len(present) > len(suspects) {
			t.old, t.faults = t.old+1, append(t.faults, present...)
		} else {
			t.recent++
		}
	}
	return t.addDependent(ctx, base, file, before)
}

// addDependent counts the added lines that use a name which their file had before the fix, and which is nowhere in
// base. Such a line could not have been written then, so it most likely serves the later code. So does a fix whose title
// has such a name.
func (t *tally) addDependent(ctx context.Context, base *snapshot.Snapshot, file patch.File, before []string) error {
	added, had := editOf(file).added, words(slices.DeleteFunc(slices.Clone(before), func(line string) bool { return !isCode(line) })...)
	then, err := base.Text(ctx, file.From) // most names are here, which saves a search
	if _, exists := base.Stat(file.From); exists && err != nil && !snapshot.Unreadable(err) {
		return err
	}
	var later []string
	for _, name := range slices.Concat(names(added...), t.subject) {
		if !slices.Contains(had, name) || strings.Contains(then, name) {
			continue
		}
		found, err := base.Search(ctx, snapshot.Query{Pattern: name, Literal: true, Limit: 1})
		if err != nil {
			return err
		}
		if len(found.Matches) == 0 {
			later, t.laterSubject = append(later, name), t.laterSubject || slices.Contains(t.subject, name)
		}
	}
	t.added += len(added)
	for _, line := range added {
		if slices.ContainsFunc(names(line), func(name string) bool { return slices.Contains(later, name) }) {
			t.dependent++
		}
	}
	return nil
}

// suspectsOf returns the numbers of the lines of code that a hunk removes. If it only adds, the fault is a missing step,
// and the suspects are the nearest code on each side. A new top-level declaration has none: it could have gone anywhere.
func suspectsOf(hunk patch.Hunk, span [2]int, before []string) (suspects []int) {
	last := span[1]
	if hunk[0].Op == patch.Add { // with no context, git numbers an insertion by the line before it
		last++
	}
	last = min(last, len(before))
	for number := span[0]; hunk[0].Op == patch.Remove && number <= last; number++ {
		if isCode(before[number-1]) {
			suspects = append(suspects, number)
		}
	}
	first := slices.IndexFunc(hunk, func(l patch.Line) bool { return isCode(l.Text) })
	if len(suspects) > 0 || first < 0 || strings.TrimLeft(hunk[first].Text, " \t") == hunk[first].Text {
		return suspects
	}
	for i, line := range slices.Backward(before[:last]) {
		if isCode(line) {
			suspects = append(suspects, i+1)
			break
		}
	}
	if next := slices.IndexFunc(before[last:], isCode); next >= 0 {
		suspects = append(suspects, last+next+1)
	}
	return suspects
}

// find returns a traced line as it is in base, or the zero Line if it is not there. It looks for the text, because a
// line that was traced along an older branch may have moved or gone since.
func find(ctx context.Context, base *snapshot.Snapshot, want string, traced git.Place) (nearest Line, err error) {
	if _, exists := base.Stat(traced.Path); !exists {
		return nearest, nil
	}
	text, err := base.Text(ctx, traced.Path)
	if snapshot.Unreadable(err) || (err == nil && snapshot.Generated(traced.Path, text)) {
		return nearest, nil
	}
	distance := func(number int) int { return max(number-traced.Line, traced.Line-number) }
	want = squeeze(want)
	for i, line := range strings.Split(text, "\n") {
		if (nearest.Number == 0 || distance(i+1) < distance(nearest.Number)) && squeeze(line) == want {
			nearest = Line{traced.Path, i + 1, line}
		}
	}
	return nearest, err
}
