package budget

import (
	"context"
	"errors"
	"sync"

	"github.com/saturday/saturday/shared/domain/money"
)

// ErrExceeded means that going on could pass the dollar cap.
var ErrExceeded = errors.New("the dollar cap is reached")

// Account is a wider cap, such as the month's, that several budgets draw on.
type Account interface {
	// Reserve records the most that some work may cost, or refuses it with an error that wraps ErrExceeded.
	Reserve(ctx context.Context, most money.Amount) error
	// Adjust corrects a reservation to the real cost. It is never refused, because the money is already spent.
	Adjust(ctx context.Context, change money.Amount) error
}

// Shared is one dollar cap, shared by work that runs in parallel.
type Shared struct {
	mu      sync.Mutex
	limit   money.Amount
	spent   money.Amount
	held    money.Amount
	settled chan struct{} // closed, and replaced, whenever a hold ends
	save    func(money.Amount) error
	account Account // may be nil
}

// NewShared returns a budget of limit dollars.
func NewShared(limit money.Amount) *Shared {
	return &Shared{limit: limit, settled: make(chan struct{}), save: func(money.Amount) error { return nil }}
}

// Charge counts all work from now on in an account too.
func (s *Shared) Charge(account Account) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.account = account
}

// Resume adds what an earlier process spent. From then on it calls save with the total, reservations included, before
// and after each piece of work. Work that is killed therefore stays counted at its full reservation.
func (s *Shared) Resume(spent money.Amount, save func(money.Amount) error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.spent, s.save = s.spent+spent, save
}

// Spent is what finished work has cost.
func (s *Shared) Spent() money.Amount {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.spent
}

// Left is the cap, less what finished work has cost.
func (s *Shared) Left() money.Amount { return max(s.limit-s.Spent(), 0) }

// Spend reserves most, runs work, and then keeps the cost that work reports, even if it failed. It waits while other
// reservations leave too little room, and returns ErrExceeded if most can never fit. Calls must not nest.
func (s *Shared) Spend(ctx context.Context, most money.Amount, work func() (money.Amount, error)) error {
	for {
		wait, err := s.hold(ctx, most)
		if err != nil {
			return err
		}
		if wait == nil {
			cost, err := work()
			return errors.Join(err, s.settle(ctx, most, cost))
		}
		select {
		case <-wait:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *Shared) hold(ctx context.Context, most money.Amount) (wait <-chan struct{}, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.spent+most > s.limit:
		return nil, ErrExceeded
	case most == 0:
		return nil, nil
	case s.spent+s.held+most > s.limit:
		return s.settled, nil
	}
	if s.account != nil {
		// Work under way may hand back enough of what it has reserved.
		if err := s.account.Reserve(ctx, most); errors.Is(err, ErrExceeded) && s.held > 0 {
			return s.settled, nil
		} else if err != nil {
			return nil, err
		}
	}
	if err := s.save(s.spent + s.held + most); err != nil {
		return nil, errors.Join(err, s.adjust(ctx, -most))
	}
	s.held += most
	return nil, nil
}

func (s *Shared) settle(ctx context.Context, most, cost money.Amount) error {
	if most == 0 && cost == 0 {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.held, s.spent = s.held-most, s.spent+cost
	close(s.settled)
	s.settled = make(chan struct{})
	return errors.Join(s.adjust(ctx, cost-most), s.save(s.spent+s.held))
}

func (s *Shared) adjust(ctx context.Context, change money.Amount) error {
	if s.account == nil {
		return nil
	}
	return s.account.Adjust(context.WithoutCancel(ctx), change)
}
