// Package readplan decides what a model reads, and in which order. It cuts a topic's unread files into slices that
// belong together and fit one conversation, and puts the riskiest first. It calls no model.
package readplan

import (
	"context"
	"errors"
	"strings"

	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/repo/history"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// Request is what is to be read.
type Request struct {
	Code *snapshot.Snapshot
	// Files are those that Read does not cover whole.
	Files coverage.Scope
	Read  coverage.Coverage
	// Changes is set to plan how the files changed, in place of their whole text.
	Changes *Changes
	// Activity is how often each file has changed lately. It may be nil.
	Activity map[string]history.FileActivity
	// SliceBytes is how much source one conversation opens with.
	SliceBytes int
}

// Plan is the slices to read, riskiest first.
type Plan struct {
	Slices []coverage.Slice
	// Unreadable are the files that cannot be shown whole.
	Unreadable []coverage.Unread
}

// LongLine is the reason given for a text file that has a line too long for any slice.
const LongLine = "has a line too long to show"

const (
	// numberBytes is what a line's number adds, and headerBytes a file's heading besides its path.
	numberBytes = 5
	headerBytes = 50
	// A line may be longer than a slice by this factor, as in a notebook. It then gets a slice to itself.
	longLineFactor = 3
)

// file is what the planner keeps of one file, in place of its text.
type file struct {
	path    string
	tier    tier
	risk    float64
	imports []string
	parts   []coverage.Part
}

// Make reads the files once, and plans their reading.
func Make(ctx context.Context, r Request) (Plan, error) {
	var plan Plan
	var files []*file
	text := make(map[string]bool, len(r.Files))
	err := r.Code.Each(ctx, r.Files, func(e snapshot.Entry, source string) error {
		text[e.Path] = true
		if snapshot.Generated(e.Path, source) {
			plan.Unreadable = append(plan.Unreadable, coverage.Unread{Path: e.Path, Reason: "generated"})
			return nil
		}
		f := &file{path: e.Path, tier: tierOf(e.Path), risk: riskOf(e.Path, source, r.Activity[e.Path]), imports: importsOf(source)}
		part, isChange, err := r.changeOf(ctx, e, source)
		whole := true
		if f.parts = []coverage.Part{part}; !isChange {
			f.parts, whole = split(e.Path, source, r.Read.Left(e), r.SliceBytes)
		}
		if !whole {
			plan.Unreadable = append(plan.Unreadable, coverage.Unread{Path: e.Path, Reason: LongLine})
		}
		files = append(files, f)
		return err
	})
	if err != nil {
		return Plan{}, err
	}
	for _, e := range r.Files {
		if !text[e.Path] {
			plan.Unreadable = append(plan.Unreadable, coverage.Unread{Path: e.Path, Reason: whyNotText(ctx, r.Code, e.Path)})
		}
	}
	deleted, err := r.deletions(ctx, files)
	plan.Slices = group(append(files, deleted...), r.SliceBytes)
	return plan, err
}

func whyNotText(ctx context.Context, code *snapshot.Snapshot, name string) string {
	_, err := code.Text(ctx, name)
	if errors.Is(err, snapshot.ErrUnavailable) {
		return strings.TrimPrefix(err.Error(), name+": ")
	}
	return "not a text file"
}

// split cuts the wanted lines of a file, or all if there are none, into parts that each fit a slice.
// It reports false if it had to leave out a line.
func split(name, source string, wanted []coverage.Span, limit int) (parts []coverage.Part, whole bool) {
	source = strings.TrimSuffix(source, "\n")
	count, header := strings.Count(source, "\n")+1, len(name)+headerBytes
	size := len(source) + count*numberBytes
	if len(wanted) == 0 && size+header <= limit {
		return []coverage.Part{{Read: coverage.Read{Path: name, From: 1, To: count, Lines: count}, Bytes: size + header}}, true
	}
	if len(wanted) == 0 {
		wanted = []coverage.Span{{From: 1, To: count}}
	}
	even := size/(size/limit+1) + 1 // so that the last part is no scrap
	lines, whole := strings.Split(source, "\n"), true
	for _, span := range wanted {
		for from, last := span.From, min(span.To, count); from <= last; {
			if len(lines[from-1]) > longLineFactor*limit {
				from, whole = from+1, false
				continue
			}
			to, bytes := partEnd(lines[:last], from, even, limit)
			parts = append(parts, coverage.Part{Read: coverage.Read{Path: name, From: from, To: to, Lines: count}, Bytes: bytes + header})
			from = to + 1
		}
	}
	return parts, whole
}

// partEnd finds the last line of a part. Once the part is large enough, it ends before a declaration if one comes in time.
func partEnd(lines []string, from, enough, limit int) (to, bytes int) {
	for to = from; ; to++ {
		if bytes += len(lines[to-1]) + numberBytes; to == len(lines) {
			return to, bytes
		}
		next := lines[to]
		declaration := lines[to-1] == "" && next != "" && !strings.HasPrefix(next, "\t\t") && !strings.HasPrefix(next, "     ")
		if bytes+len(next)+numberBytes > limit || (bytes >= enough && declaration) {
			return to, bytes
		}
	}
}
