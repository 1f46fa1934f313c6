package learn

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/check/nonfinding"
	"github.com/saturday/saturday/shared/domain/correction"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/improve/transcript"
	"github.com/saturday/saturday/shared/safety/escape"
)

// Batch is what one import brings. It is read whole before any of it is stored.
type Batch struct {
	// Given are corrections already. Of the Turns and Comments, only those that correct are kept.
	Given []correction.Given
	Turns []transcript.Turn
	// Comments are by the number of their pull request.
	Comments map[int][]codehost.Comment
}

// Imported counts a batch's corrections.
type Imported struct{ Added, Known int }

// Import stores the corrections in a batch.
func (h Collector) Import(ctx context.Context, repo string, batch Batch) (Imported, error) {
	key, err := h.PeopleKey(ctx)
	if err != nil {
		return Imported{}, err
	}
	builds, err := h.DB.Builds(ctx, repo)
	if err != nil {
		return Imported{}, err
	}
	stored, err := h.DB.Corrections(ctx, repo)
	if err != nil {
		return Imported{}, err
	}
	all := append(inTurns(repo, batch.Turns), h.inGiven(repo, batch.Given, key, stored)...)
	for pull, comments := range batch.Comments {
		// A comment on a build's pull request must be the same record as the one that Collect makes of it.
		subject := finding.Finding{Repo: repo}
		if i := slices.IndexFunc(builds, func(b *record.Build) bool { return b.Change.Pull == pull }); i >= 0 {
			subject = builds[i].Finding
		}
		for _, comment := range byMembers(comments) {
			if asksForChange(comment) {
				all = append(all, inComment(subject, comment, key))
			}
		}
	}
	// A resumed conversation repeats its turns, and a repeat within the batch was not known before it.
	distinct := map[string]bool{}
	for _, c := range all {
		distinct[c.ID] = true
	}
	added, err := h.add(ctx, all)
	return Imported{added, len(distinct) - added}, err
}

// inGiven gives each line the id that it came with, unless another correction has that id. Two exports often both
// count from 1.
func (h Collector) inGiven(repo string, given []correction.Given, peopleKey string, stored []correction.Correction) (all []correction.Correction) {
	holders := map[string]correction.Correction{}
	for _, c := range stored {
		holders[c.ID] = c
	}
	for _, g := range given {
		c := correction.Correction{
			ID: record.NewID(repo, "import", g.ID), Repo: repo, Source: correction.Imported, At: g.At,
			Person: correction.HashPerson(peopleKey, g.Person), Text: g.Text, Path: g.Path, Label: g.Label,
		}
		// An export may give the same correction again with its text edited, or with a later time.
		if holder, taken := holders[c.ID]; !taken {
			holders[c.ID] = c
		} else if holder.Person != c.Person || (!holder.At.Equal(c.At) && h.gist(holder) != h.gist(c)) {
			c.ID = record.NewID(repo, "import", g.ID, c.Person, c.At.Format(time.RFC3339))
		}
		all = append(all, c)
	}
	return all
}

// gist is the same for a correction before it is stored and after.
func (h Collector) gist(c correction.Correction) string {
	return escape.Cut(h.Mask.Mask(c.Text), maxQuote)
}

// inTurns keeps the turns that correct. They are the owner's, so like the owner's answers they name no person.
func inTurns(repo string, turns []transcript.Turn) (all []correction.Correction) {
	for _, t := range turns {
		if (correction.Remark{Text: t.Text, Stopped: t.Stopped, Reply: t.Reply}).Corrects() {
			all = append(all, correction.Correction{
				ID: record.NewID(repo, "transcript", t.ID), Repo: repo, Source: correction.Transcript, At: t.At, Text: t.Text, Path: t.Edited,
			})
		}
	}
	return all
}

var (
	quotation = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\s*>.*$`) })
	assent    = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^\W*(lgtm|done|fixed|addressed|thanks?|nice|neat|great|good|love|cool|agreed|ok)\b(\W+\w+){0,4}\W*$|^\PL*$`)
	})
)

// asksForChange picks the corrections among a pull request's comments. One that opens a thread on a line, or requests
// changes, counts unless it only approves. The rest are conversation, and are judged like the turns of a transcript.
func asksForChange(c codehost.Comment) bool {
	text := strings.TrimSpace(quotation().ReplaceAllString(c.Body, ""))
	if strings.HasPrefix(text, "<!-- saturday:") { // under a personal token, Saturday comments as a member
		return false
	}
	if (correction.Remark{Text: text}).Corrects() {
		return true
	}
	class, _ := nonfinding.Judge(text)
	return (c.RequestsChanges || (c.Path != "" && !c.Reply)) && class != nonfinding.Plain && !assent().MatchString(text)
}
