package edit

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/improve/score"
)

const (
	// UsualGrowth is how much longer than the incumbent's a file may be, in percent.
	UsualGrowth = 50
	// newBytes is the size limit of a file that is new or was empty.
	newBytes = 4000
	// copiedWords is how many words in a row count as copied from a case.
	copiedWords = 8
)

// ErrLeak refuses a candidate that copies from a case. It never says which case or words, since a proposer reads it.
var ErrLeak = errors.New("it copies eight words in a row from a case; state the general rule instead")

// Screen refuses unacceptable candidates before any money is spent on scoring them.
type Screen struct {
	Incumbent []harness.File
	// Cases are those of every split.
	Cases []score.Case
	// Growth overrides UsualGrowth. It is measured from the incumbent, so several rounds cannot each add that much.
	Growth int
	// MayAdd lets a candidate add files anywhere, and Folders only in these. Each ends in a slash.
	MayAdd  bool
	Folders []string
}

// Check says why a candidate is refused, in words that a proposer may see.
func (s Screen) Check(candidate []harness.File) error {
	changed := Changed(s.Incumbent, candidate)
	if s.leaks(changed) {
		return ErrLeak
	}
	for _, f := range s.Incumbent {
		if _, ok := Text(candidate, f.Path); !ok {
			return fmt.Errorf("it deletes %s", f.Path)
		}
	}
	for _, f := range changed {
		old, existed := Text(s.Incumbent, f.Path)
		if !existed && !s.MayAdd && !Within(s.Folders, f.Path) {
			return fmt.Errorf("%s is not one of the files that may vary", f.Path)
		}
		if err := cmp.Or(WellFormed(old, f), s.grown(old, f)); err != nil {
			return err
		}
	}
	return nil
}

// WellFormed checks that a file is text, keeps the locked sections of its old text, and parses if it is a topic.
func WellFormed(old string, f harness.File) error {
	if !utf8.ValidString(f.Text) || strings.ContainsRune(f.Text, 0) {
		return fmt.Errorf("%s is not UTF-8 text", f.Path)
	}
	if !slices.Equal(locked(old), locked(f.Text)) {
		return fmt.Errorf("it changes a locked section of %s", f.Path)
	}
	if isTopic(f.Path) {
		if _, err := topic.Parse(f.Path, f.Text); err != nil {
			// Not wrapped: this is the candidate's mistake, not one in the owner's configuration.
			return errors.New("the topic no longer parses: " + err.Error())
		}
	}
	return nil
}

func (s Screen) grown(old string, f harness.File) error {
	room := len(old) * (100 + cmp.Or(s.Growth, UsualGrowth)) / 100
	if strings.TrimSpace(old) == "" {
		room = newBytes
	}
	if len(f.Text) > room {
		return fmt.Errorf("it grows %s from %d to %d bytes, and the limit is %d; replace text instead of adding to it", f.Path, len(old), len(f.Text), room)
	}
	return nil
}

type phrase [copiedWords]string

// leaks reports whether the changed files add a phrase that occurs in a case.
func (s Screen) leaks(changed []harness.File) bool {
	added := map[phrase]bool{}
	for _, f := range changed {
		for _, p := range phrases(f.Text) {
			added[p] = true
		}
	}
	for _, f := range s.Incumbent {
		for _, p := range phrases(f.Text) {
			delete(added, p)
		}
	}
	return len(added) > 0 && slices.ContainsFunc(s.Cases, func(c score.Case) bool {
		return slices.ContainsFunc(slices.Concat(phrases(c.Text), phrases(c.Solution)), func(p phrase) bool { return added[p] })
	})
}

// phrases ignores case, punctuation and line breaks, which a copy easily changes.
func phrases(text string) []phrase {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) })
	var all []phrase
	for ; len(words) >= copiedWords; words = words[1:] {
		all = append(all, phrase(words))
	}
	return all
}

func isTopic(name string) bool {
	dir := path.Dir(name) + "/"
	return path.Ext(name) == ".md" && (dir == harness.BuiltinDir || dir == harness.TopicDir)
}
