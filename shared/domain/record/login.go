package record

import (
	"context"
	"time"
)

// After a few free guesses the wait doubles from a minute to an hour. A day with no guess resets the count.
const (
	freeGuesses = 5
	longestWait = time.Hour
	guessMemory = 24 * time.Hour
	guardKey    = "passphrase"
)

// LoginAttempts counts guesses at the owner's passphrase, from all devices together.
type LoginAttempts struct {
	Meta
	// Of identifies the passphrase, so that setting a new one ends the wait.
	Of      string    `json:"of"`
	Guesses int       `json:"guesses"`
	Last    time.Time `json:"last"`
}

func (*LoginAttempts) partition() string { return "guard" }
func (*LoginAttempts) key() string       { return guardKey }

func (g *LoginAttempts) wait(now time.Time) time.Duration {
	if g.Guesses < freeGuesses {
		return 0
	}
	delay := min(time.Minute<<min(g.Guesses-freeGuesses, 10), longestWait)
	return max(g.Last.Add(delay).Sub(now), 0)
}

// CountGuess counts a guess at the passphrase with this hash, or returns how long the guesser must wait.
// Call it before checking the guess, so that guesses made at once are all counted.
func (db *DB) CountGuess(ctx context.Context, hash string, now time.Time) (wait time.Duration, err error) {
	err = db.Update(ctx, func(tx *Tx) error {
		guard, err := Find[LoginAttempts](ctx, db, guardKey)
		if err != nil {
			return err
		}
		if guard == nil {
			guard = &LoginAttempts{}
		}
		if of := digest(8, hash); guard.Of != of || now.Sub(guard.Last) > guessMemory {
			guard.Of, guard.Guesses = of, 0
		}
		if wait = guard.wait(now); wait == 0 {
			guard.Guesses, guard.Last = guard.Guesses+1, now
			tx.Put(guard)
		}
		return nil
	})
	return wait, err
}

// ForgetGuesses starts the count again, after a guess that was right.
func (db *DB) ForgetGuesses(ctx context.Context) error {
	return db.Update(ctx, func(tx *Tx) error {
		guard, err := Find[LoginAttempts](ctx, db, guardKey)
		if guard != nil {
			guard.Guesses = 0
			tx.Put(guard)
		}
		return err
	})
}
