package decision

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/record"
)

const (
	// MaxSeveral is the most findings that one answer covers. With their effects they fit in one commit.
	MaxSeveral = 20
	// followUpFor is how long DecideAll goes on starting follow-ups. The sweeper does the rest.
	followUpFor = 3 * time.Second
)

// ErrTooMany refuses an answer to more than MaxSeveral findings.
var ErrTooMany = fmt.Errorf("one answer covers at most %d findings", MaxSeveral)

// cacher is Builds that can avoid repeating its look-ups for each of several findings.
type cacher interface{ Cached() Builds }

// ForSeveral returns a decider for one request about several findings. It must not be kept, or shared between goroutines.
func (d Decider) ForSeveral() Decider {
	if builds, ok := d.Builds.(cacher); ok {
		d.Builds = builds.Cached()
	}
	return d
}

// Recorded reports whether a finding already has this very reply, as it does when a form is sent twice.
func (r Reply) Recorded(f *record.Finding) bool {
	return f.Decision != nil && f.Answers == r.Round && f.Decision.Answer == r.Answer && f.Decision.Note == tidy(r.Note)
}

func tidy(note string) string { return strings.TrimSpace(strings.ReplaceAll(note, "\r\n", "\n")) }

// DecideAll records replies by finding id in one commit: if any is refused, as by Decide, none is recorded.
// Each reply must give its round. One that is already recorded is passed over, so the call is safe to repeat.
func (d Decider) DecideAll(ctx context.Context, replies map[string]Reply) error {
	nonce := rand.Text()
	caused, err := updateAll(ctx, d, replies, func(tx *record.Tx, f *record.Finding, reply Reply) error {
		switch reply.Note = tidy(reply.Note); {
		case reply.Round < 1:
			return ErrOfferChanged
		case reply.Recorded(f):
			return nil
		}
		return d.answer(ctx, tx, f, reply, nonce)
	})
	for began := time.Now(); len(caused) > 0 && time.Since(began) < followUpFor; caused = caused[1:] {
		d.Effects.Attempt(ctx, caused[0])
	}
	return err
}

// UndoAll is Undo in one commit, for findings by id with the round in which each was shown. If any has been answered
// since, it returns ErrRoundOver and undoes nothing. One that is already undone is passed over.
func (d Decider) UndoAll(ctx context.Context, rounds map[string]int) error {
	_, err := updateAll(ctx, d, rounds, func(tx *record.Tx, f *record.Finding, round int) error {
		if round != f.Round() {
			return ErrRoundOver
		}
		if err := reopen(tx, f); !errors.Is(err, ErrNotRejected) {
			return err
		}
		return nil
	})
	return err
}

func updateAll[T any](ctx context.Context, d Decider, byID map[string]T, change func(*record.Tx, *record.Finding, T) error) ([]*record.Effect, error) {
	if len(byID) > MaxSeveral {
		return nil, ErrTooMany
	}
	if err := switches.Allow(ctx, d.Switches, switches.Approval); err != nil {
		return nil, err
	}
	var caused []*record.Effect
	err := d.DB.Update(ctx, func(tx *record.Tx) error {
		for id, given := range byID {
			f, err := record.Get[record.Finding](ctx, d.DB, id)
			if err != nil {
				return err
			}
			if err := change(tx, f, given); err != nil {
				return err
			}
		}
		caused = tx.Effects()
		return nil
	})
	if err != nil {
		return nil, err
	}
	return caused, nil
}
