// Package decision records the owner's answer to a finding and carries it out: a build, an issue or a remembered No.
package decision

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/stage/decide"
)

// MaxNote is the longest reason or note, in characters.
const MaxNote = 4_000

// Why an answer is not taken. A kill switch gives a *switches.OffError.
var (
	ErrDecided      = errors.New("this finding is no longer waiting for an answer")
	ErrNoteNeeded   = errors.New("the answer Other needs a note")
	ErrNoteTooLong  = fmt.Errorf("a note may have up to %d characters", MaxNote)
	ErrOfferChanged = errors.New("what this answer does has changed since it was shown; read it again before you confirm")
	ErrRoundOver    = errors.New("this finding has been answered since it was shown, and waits again")
	ErrNotRejected  = errors.New("this finding is neither a remembered No nor closed")
)

// Builds turns an accepted finding into a change.
type Builds interface {
	// Offer says whether a build can take the finding. It is asked for a page, so it does not open the code.
	Offer(ctx context.Context, repo *record.Repo, f finding.Finding) (decide.Build, error)
	// Queue adds the build of a finding, whose evidence holds at commit, to a transaction that also stores f.
	Queue(ctx context.Context, tx *record.Tx, f *record.Finding, commit string) error
}

// Decider takes the owner's answers.
type Decider struct {
	flow.Env
	// Builds and Tracker are nil where they are not set up.
	Builds  Builds
	Tracker Tracker
	// Effects performs what an answer causes. Whatever fails is left for Sweep.
	Effects flow.Effects
}

// Reply is an answer as the owner gave it.
type Reply struct {
	Answer finding.Answer
	Note   string
	Via    string
	// Shown is the route that the owner was promised, if they were shown one.
	Shown finding.Route
	// Terms is the decide.Offer.Terms of the page that the owner confirmed, if any.
	Terms string
	// Round is the finding's round when it was shown, so that a form that is posted twice does not count as a new answer.
	Round int
	// Disclose allows a sensitive finding to be described in a public repository.
	Disclose bool
}

// Offer says what an answer to a finding would do. It changes nothing.
func (d Decider) Offer(ctx context.Context, f *record.Finding, answer finding.Answer) (decide.Offer, error) {
	facts := decide.Facts{
		Build:     decide.Build{Says: "Builds are not set up."},
		Issues:    d.Tracker != nil && d.Tracker.Tracks(f.Repo),
		HasIssue:  issueOf(f) != "",
		Sensitive: f.Sensitive(),
	}
	if answer == finding.Yes && d.Builds != nil {
		repo, err := d.DB.Repo(ctx, f.Repo)
		if err != nil {
			return decide.Offer{}, err
		}
		repo.Branch = f.Branch
		if facts.Build, err = d.Builds.Offer(ctx, repo, f.Finding); err != nil {
			return decide.Offer{}, err
		}
	}
	return decide.OfferFor(answer, facts), nil
}

func issueOf(f *record.Finding) string {
	if f.Decision != nil && f.Decision.Route == finding.ToIssue {
		return f.URL
	}
	return f.Issue
}

// Decide records an answer, attempts what follows from it, and returns the finding as it then stands.
// Of any number of answers to one finding the first wins; the rest get the finding and ErrDecided.
// After Other it can be answered again, in a later round.
func (d Decider) Decide(ctx context.Context, id string, reply Reply) (*record.Finding, error) {
	reply.Note = tidy(reply.Note)
	if err := switches.Allow(ctx, d.Switches, switches.Approval); err != nil {
		return nil, err
	}
	nonce := rand.Text()
	var f *record.Finding
	var caused []*record.Effect
	err := d.DB.Update(ctx, func(tx *record.Tx) (err error) {
		if f, err = record.Get[record.Finding](ctx, d.DB, id); err != nil || (f.Decision != nil && f.Decision.Nonce == nonce) {
			return err
		}
		err = d.answer(ctx, tx, f, reply, nonce)
		caused = tx.Effects()
		return err
	})
	if err != nil {
		return f, err
	}
	d.Effects.Attempt(ctx, caused...)
	if latest, err := record.Get[record.Finding](ctx, d.DB, id); err == nil {
		f = latest
	}
	return f, nil
}

func (d Decider) answer(ctx context.Context, tx *record.Tx, f *record.Finding, reply Reply, nonce string) error {
	if err := reply.check(f); err != nil {
		return err
	}
	// The issue of an earlier answer is written from that answer, so it must be opened first.
	if opening, err := record.Find[record.Effect](ctx, d.DB, record.EffectKey(record.OpenIssue, f.ID)); opening != nil || err != nil {
		return cmp.Or(err, ErrDecided)
	}
	offer, err := d.Offer(ctx, f, reply.Answer)
	if err != nil {
		return err
	}
	if (reply.Shown != "" && reply.Shown != offer.Route) || (reply.Terms != "" && reply.Terms != offer.Terms(f.Finding)) {
		return ErrOfferChanged
	}
	if f.Issue = issueOf(f); f.State == finding.Noted {
		f.Note = f.Decision.Note
	}
	f.Decision = &record.Decision{
		Answer: reply.Answer, Route: offer.Route, Most: offer.Most, Merges: offer.Merges, Note: reply.Note, Via: reply.Via, At: d.Now(), Nonce: nonce,
		Pull: offer.Pull, Disclose: reply.Disclose,
	}
	f.Answers++
	f.Build, f.URL = "", f.Issue // any build belongs to an earlier Yes that did not lead to a fix
	tx.Put(f)
	switch {
	case reply.Answer == finding.Yes:
		f.State, f.Outcome = finding.Accepted, "Saturday is checking the finding against today's code."
		tx.Put(record.NewEffect(record.Accept, f.Repo, f.ID, d.Now()))
	case reply.Answer == finding.No:
		f.State, f.Outcome = finding.Declined, "Saturday will not raise this again."
	case reply.Answer == finding.Fixed:
		f.Close(finding.Outdated, "You said that it is already fixed. If it comes back, Saturday will report it.", record.Closure{At: d.Now(), Answered: true})
	case offer.Route == finding.ToIssue:
		f.State = finding.Noted
		queueIssue(d.Env, tx, f)
	default:
		f.State, f.Outcome = finding.Noted, "Your note is kept on this finding."
	}
	return nil
}

func (r Reply) check(f *record.Finding) error {
	// A Yes that was given while builds were not possible may be repeated, to start the build.
	buildsAfterAll := f.Unbuilt() && r.Answer == finding.Yes && r.Shown == finding.ToBuild
	fixedByOwner := r.Answer == finding.Fixed && f.State == finding.Accepted && f.Decision.Route != finding.ToBuild
	switch {
	case !slices.Contains([]finding.Answer{finding.Yes, finding.No, finding.Other, finding.Fixed}, r.Answer):
		return fmt.Errorf("%q is not an answer; say yes, no, other or fixed", r.Answer)
	case !f.Answerable() && !buildsAfterAll && !fixedByOwner:
		return ErrDecided
	case f.State == finding.Noted && r.Round != 0 && r.Round != f.Round():
		return ErrDecided
	case r.Round != 0 && r.Round != f.Round():
		return ErrRoundOver
	case r.Answer == finding.Other && r.Note == "":
		return ErrNoteNeeded
	case utf8.RuneCountInString(r.Note) > MaxNote:
		return ErrNoteTooLong
	}
	return nil
}

// Undo forgets a No, or reopens a finding that was closed. The finding waits for an answer again.
func (d Decider) Undo(ctx context.Context, id string) (f *record.Finding, err error) {
	if err := switches.Allow(ctx, d.Switches, switches.Approval); err != nil {
		return nil, err
	}
	err = d.DB.Update(ctx, func(tx *record.Tx) (err error) {
		if f, err = record.Get[record.Finding](ctx, d.DB, id); err != nil {
			return err
		}
		return reopen(tx, f)
	})
	return f, err
}

func reopen(tx *record.Tx, f *record.Finding) error {
	if f.State != finding.Declined && !f.Closed() {
		return ErrNotRejected
	}
	if f.Closure != nil {
		f.LookedAt = cmp.Or(f.Closure.Commit, f.Closure.Fix) // or the next scout would close it for the same reason
	}
	f.Issue = issueOf(f)
	f.State, f.Decision, f.Outcome, f.Closure, f.Build, f.URL = finding.Waiting, nil, "", nil, "", f.Issue
	tx.Put(f)
	return nil
}
