package score

import (
	"context"
	"errors"
	"sync"

	"github.com/saturday/saturday/shared/domain/money"
)

// ErrBudget means that going on could pass the dollar cap.
var ErrBudget = errors.New("the dollar cap is reached")

// Account is a wider cap, such as the month's, that several purses draw on.
type Account interface {
	// Reserve counts the most that some work may cost, or refuses it with an ErrBudget.
	Reserve(ctx context.Context, most money.Amount) error
	// Adjust adds what the work cost, less what was reserved. It is never refused: that money has gone.
	Adjust(ctx context.Context, change money.Amount) error
}

// Purse is one dollar cap, shared by work that runs in parallel.
type Purse struct {
	mu      sync.Mutex
	limit   money.Amount
	spent   money.Amount
	held    money.Amount
	settled chan struct{} // closed, and replaced, whenever a hold ends
	save    func(money.Amount) error
	account Account // may be nil
}

// NewPurse returns a purse that holds limit.
func NewPurse(limit money.Amount) *Purse {
	return &Purse{limit: limit, settled: make(chan struct{}), save: func(money.Amount) error { return nil }}
}

// Charge counts all work from now on in an account too.
func (p *Purse) Charge(account Account) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.account = account
}

// Resume adds what an earlier process spent. From now on save is told the total, holds included,
// before any work starts and after it ends, so work that is killed keeps its reservation.
func (p *Purse) Resume(spent money.Amount, save func(money.Amount) error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.spent, p.save = p.spent+spent, save
}

// Spent is what finished work has cost.
func (p *Purse) Spent() money.Amount {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.spent
}

// Left is the cap, less what finished work has cost.
func (p *Purse) Left() money.Amount { return max(p.limit-p.Spent(), 0) }

// Spend holds most while work runs, then keeps what work says it cost, even if it failed.
// It waits while other holds are in the way, and returns ErrBudget if most can never fit. Calls must not nest.
func (p *Purse) Spend(ctx context.Context, most money.Amount, work func() (money.Amount, error)) error {
	for {
		wait, err := p.hold(ctx, most)
		if err != nil {
			return err
		}
		if wait == nil {
			cost, err := work()
			return errors.Join(err, p.settle(ctx, most, cost))
		}
		select {
		case <-wait:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (p *Purse) hold(ctx context.Context, most money.Amount) (wait <-chan struct{}, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.spent+most > p.limit:
		return nil, ErrBudget
	case most == 0:
		return nil, nil
	case p.spent+p.held+most > p.limit:
		return p.settled, nil
	}
	if p.account != nil {
		// Work under way may hand back enough of what it has reserved.
		if err := p.account.Reserve(ctx, most); errors.Is(err, ErrBudget) && p.held > 0 {
			return p.settled, nil
		} else if err != nil {
			return nil, err
		}
	}
	if err := p.save(p.spent + p.held + most); err != nil {
		return nil, errors.Join(err, p.adjust(ctx, -most))
	}
	p.held += most
	return nil, nil
}

func (p *Purse) settle(ctx context.Context, most, cost money.Amount) error {
	if most == 0 && cost == 0 {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.held, p.spent = p.held-most, p.spent+cost
	close(p.settled)
	p.settled = make(chan struct{})
	return errors.Join(p.adjust(ctx, cost-most), p.save(p.spent+p.held))
}

func (p *Purse) adjust(ctx context.Context, change money.Amount) error {
	if p.account == nil {
		return nil
	}
	return p.account.Adjust(context.WithoutCancel(ctx), change)
}
