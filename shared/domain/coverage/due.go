// Package coverage records which lines each topic has read, and which topic is due.
package coverage

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/domain/topic"
)

// slack keeps a topic from missing its week because the last run ended an hour later in the day.
const slack = 6 * time.Hour

// TopicDue says when a topic is due, and how far its reading has come.
type TopicDue struct {
	Topic    string        `json:"topic"`
	Every    time.Duration `json:"every"`
	Priority int           `json:"priority,omitempty"`
	// Gathers is set for a digest. Heard is the key of what the topic has had from outside sources.
	Gathers bool   `json:"gathers,omitempty"`
	Heard   string `json:"heard,omitempty"`

	// Done is when every file had last been read.
	Done time.Time `json:"done,omitzero"`
	// Brief is the hash of the brief that the files were read under. Under another brief they are read again.
	Brief string `json:"digest,omitempty"`
	// Yielded is when an unfinished pass last sent the topic to the back of the queue.
	Yielded  time.Time `json:"yielded,omitzero"`
	Failures int       `json:"failures,omitempty"`

	// WithoutYes counts the paid passes that have been finished since CountedFrom with no Yes to the topic's findings.
	WithoutYes  int       `json:"without_yes,omitempty"`
	CountedFrom time.Time `json:"counted_from,omitzero"`

	// Coverage is the key of the topic's Coverage, which holds Read of the Files in its scope.
	Coverage string `json:"coverage,omitempty"`
	Read     int    `json:"read"`
	Files    int    `json:"files"`
}

// passesToSlow is how many paid passes with no Yes double a topic's interval.
const passesToSlow = 3

// Interval is Every, doubled up to twice for a topic that keeps costing money without a Yes.
func (t TopicDue) Interval() time.Duration { return t.Every << min(t.WithoutYes/passesToSlow, 2) }

// Slowed says why the topic comes round less often than its brief asks. It is empty if it does not.
func (t TopicDue) Slowed() string {
	if t.Interval() == t.Every {
		return ""
	}
	return fmt.Sprintf("%s now runs every %d days, since %d paid passes led to no Yes; a Yes to one of its findings restores it",
		t.Topic, t.Interval()/(24*time.Hour), t.WithoutYes)
}

// Overdue is how long ago the topic fell due; it is negative before that. It has no meaning while Done is zero.
func (t TopicDue) Overdue(now time.Time) time.Duration { return now.Sub(t.Done.Add(t.Interval())) }

// Due reports whether the topic needs a pass.
func (t TopicDue) Due(now time.Time) bool {
	return t.Done.IsZero() || t.Misdated(now) || t.Overdue(now) > -slack
}

// Misdated reports whether the topic was last run on a day that has yet to come, as under a clock that was set wrong.
func (t TopicDue) Misdated(now time.Time) bool {
	tomorrow := now.Add(24 * time.Hour)
	return t.Done.After(tomorrow) || t.Yielded.After(tomorrow)
}

// Standing says in a few words whether the topic is due.
func (t TopicDue) Standing(now time.Time) string {
	days := int(t.Overdue(now).Round(24*time.Hour) / (24 * time.Hour))
	switch {
	case t.Misdated(now):
		return "due; its last run is dated in the future, so check the clock"
	case t.Failures > 0:
		return "due; its last pass failed"
	case !t.Yielded.IsZero():
		return "due; part way through"
	case t.Done.IsZero():
		return "due; never run"
	case days > 0:
		return fmt.Sprintf("%dd overdue", days)
	case t.Due(now):
		return "due"
	default:
		return fmt.Sprintf("due in %dd", max(-days, 1))
	}
}

// Finish records a whole pass over a scope.
func (t *TopicDue) Finish(now time.Time) {
	t.Done, t.Yielded, t.Failures = now, time.Time{}, 0
}

// Yield records a pass that a cap cut short. The topic stays due, behind the others.
func (t *TopicDue) Yield(now time.Time) { t.Yielded, t.Failures = now, 0 }

// Fail records a pass that broke. The topic keeps its place once; one that always fails must not block the rest.
func (t *TopicDue) Fail(now time.Time) {
	if t.Failures++; t.Failures > 1 {
		t.Yielded = now
	}
}

// Sync returns one turn for each topic, keeping the history of those already known.
func Sync(turns []TopicDue, topics []topic.Topic) []TopicDue {
	synced := make([]TopicDue, len(topics))
	for i, t := range topics {
		if known := Find(turns, t.Name); known != nil {
			synced[i] = *known
		}
		synced[i].Topic, synced[i].Every, synced[i].Priority, synced[i].Gathers = t.Name, t.Every, t.Priority, t.Digest
	}
	return synced
}

// Find returns the turn of a topic, or nil.
func Find(turns []TopicDue, name string) *TopicDue {
	if i := slices.IndexFunc(turns, func(t TopicDue) bool { return t.Topic == name }); i >= 0 {
		return &turns[i]
	}
	return nil
}

// Order sorts topics most overdue first: those that never ran, then by how long each has waited.
func Order(turns []TopicDue) []TopicDue {
	return slices.SortedFunc(slices.Values(turns), func(a, b TopicDue) int {
		return cmp.Or(a.waitingSince().Compare(b.waitingSince()), cmp.Compare(b.Priority, a.Priority), cmp.Compare(b.stake(), a.stake()), cmp.Compare(a.Topic, b.Topic))
	})
}

// Queue lists the topics that are due, in Order.
func Queue(turns []TopicDue, now time.Time) []TopicDue {
	return slices.DeleteFunc(Order(turns), func(t TopicDue) bool { return !t.Due(now) })
}

func (t TopicDue) waitingSince() time.Time {
	if !t.Yielded.IsZero() || t.Done.IsZero() {
		return t.Yielded
	}
	return t.Done.Add(t.Interval())
}

// stake breaks a tie in favour of the topics whose defects cost most.
func (t TopicDue) stake() int { return slices.Index([]string{"security", "correctness"}, t.Topic) }

// BriefHash identifies the text of a topic's brief.
func BriefHash(t topic.Topic) string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(t.Brief))) }
