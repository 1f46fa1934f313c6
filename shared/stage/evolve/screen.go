package evolve

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"unicode"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/improve/score"
)

const (
	// minGrowthBytes is how many bytes even the shortest file may grow by.
	minGrowthBytes = 200
	// sameWording is the share of common words from which two edits count as the same edit reworded.
	sameWording = 0.7
)

// Rejection is a change that a person turned down, and why.
type Rejection struct {
	Edits  []edit.Edit `json:"edits"`
	Reason string      `json:"reason"`
	// Barred is set while the change may not be proposed again.
	Barred bool `json:"barred"`
}

// Screen refuses unacceptable edits before any money is spent on scoring them.
type Screen struct {
	Incumbent []harness.File
	// Places are the only ones at which an edit may start a file. The cases could not measure any other, and a new
	// topic would replace the built-in one of its name.
	Places harness.Places
	// Cases are those of every split.
	Cases    []score.Case
	Rejected []Rejection
}

// Check returns the harness with the edits made, or says why not, in words that a proposer may see.
func (s Screen) Check(edits ...edit.Edit) ([]harness.File, error) {
	if len(edits) == 0 || len(edits) > 2 {
		return nil, errors.New("a change has one edit, or two")
	}
	files, err := Apply(s.Incumbent, edits...)
	if err != nil {
		return nil, err
	}
	growth := edit.UsualGrowth
	for _, e := range edits {
		if !s.covers(e.Path) {
			return nil, fmt.Errorf("this search cannot measure %s; edit one of the files that you were shown", e.Path)
		}
		for _, r := range s.Rejected {
			if r.Barred && r.matches(e) {
				return nil, fmt.Errorf("the owner rejected this change: %s", r.Reason)
			}
		}
		if old, _ := edit.Text(s.Incumbent, e.Path); old != "" {
			growth = max(growth, 100*minGrowthBytes/len(old))
		}
	}
	return files, edit.Screen{Incumbent: s.Incumbent, Cases: s.Cases, Growth: growth, MayAdd: true}.Check(files)
}

func (s Screen) covers(name string) bool {
	_, has := edit.Text(s.Incumbent, name)
	return has || name == s.Places.Instructions || edit.IsSkill(name) && path.Dir(path.Dir(name)) == s.Places.Skills
}

// matches reports whether e repeats a rejected edit, even if it is lightly reworded or goes in another file or section.
func (r Rejection) matches(e edit.Edit) bool {
	for _, was := range r.Edits {
		if e.Kind == edit.Remove && was.Kind == edit.Remove && was.Path == e.Path && overlap(was.Heading+" x", e.Heading+" x") == 1 {
			return true
		}
		if e.Kind != edit.Remove && overlap(was.Text, e.Text) >= sameWording {
			return true
		}
	}
	return false
}

// overlap is the share of two texts' words that both have.
func overlap(a, b string) float64 {
	const inBoth = 1 | 2
	in := map[string]int{}
	for i, text := range []string{a, b} {
		for _, word := range strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N) }) {
			in[word] |= 1 << i
		}
	}
	shared := 0
	for _, where := range in {
		if where == inBoth {
			shared++
		}
	}
	return float64(shared) / float64(max(len(in), 1))
}
