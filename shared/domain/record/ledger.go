package record

import (
	"context"
	"time"

	"github.com/saturday/saturday/shared/domain/money"
)

// Ledger is one calendar month's spend over all repositories. Each run or job reserves its whole cap here before its
// first call, so the month's cap is kept however many workers run at once, and even if one dies.
type Ledger struct {
	Meta
	Month string       `json:"month"`
	Spent money.Amount `json:"spent"`
	// Held is what each run or job under way may still spend, by its id.
	Held map[string]money.Amount `json:"held,omitempty"`
	// Warned is set once the owner has heard that the cap is near.
	Warned bool `json:"warned,omitempty"`
}

func (*Ledger) partition() string { return "ledger" }
func (l *Ledger) key() string     { return l.Month }

// Month names the ledger of an instant, in UTC.
func Month(t time.Time) string { return t.UTC().Format("2006-01") }

// Ledger reads a month's ledger, which starts empty.
func (db *DB) Ledger(ctx context.Context, month string) (*Ledger, error) {
	ledger, err := Find[Ledger](ctx, db, month)
	if ledger == nil && err == nil {
		ledger = &Ledger{Month: month}
	}
	return ledger, err
}

// Committed is what has been spent or is held.
func (l *Ledger) Committed() money.Amount {
	sum := l.Spent
	for _, held := range l.Held {
		sum += held
	}
	return sum
}

// Hold sets aside up to want for id, as far as limit allows, and returns what id holds. Repeating it holds no more.
func (l *Ledger) Hold(id string, want, limit money.Amount) money.Amount {
	if l.Held == nil {
		l.Held = map[string]money.Amount{}
	}
	if more := min(want-l.Held[id], limit-l.Committed()); more > 0 {
		l.Held[id] += more
	}
	return l.Held[id]
}

// Settle replaces what id holds with what it spent. Repeating it changes nothing.
func (l *Ledger) Settle(id string, spent money.Amount) {
	if _, held := l.Held[id]; held {
		delete(l.Held, id)
		l.Spent += spent
	}
}
