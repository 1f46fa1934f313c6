package web

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/flow"

	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
)

// The spend chart is as wide as its card, and measured in pixels from the top, so that its text never shrinks.
const (
	chartMonths = 6
	chartFloor  = 176
	chartHeight = 136
)

type charts struct {
	Spend  spend
	Shares []share
}

type spend struct {
	Months []column
	Now    column
	Cap    money.Amount
	CapY   int
}

// column is a month: what was spent and, above it, what work under way may still spend.
type column struct {
	Month       time.Time
	Spent, Held money.Amount
	// Left and Middle are percentages of the width.
	Left, Middle                           int
	SpentY, SpentHeight, HeldY, HeldHeight int
}

// share is how the owner answered one topic's findings.
type share struct {
	Topic         string
	Yes, Answered int
}

func (s share) Percent() int { return (100*s.Yes + s.Answered/2) / s.Answered }

func chartsPanel(ctx context.Context, d *dashboardVisit) (page, error) {
	year, month, _ := d.now.UTC().Date()
	months := make([]column, chartMonths)
	for i := range months {
		start := time.Date(year, month-time.Month(chartMonths-1-i), 1, 0, 0, 0, 0, time.UTC)
		ledger, err := d.Env.DB.Ledger(ctx, record.Month(start))
		if err != nil {
			return page{}, err
		}
		months[i] = column{Month: start, Spent: ledger.Spent, Held: ledger.Committed() - ledger.Spent}
	}
	yields, err := d.Env.TopicYields(ctx, d.repo)
	return show("Spend", "charts.html", charts{plot(months, d.Caps.Month), shares(yields)}), err
}

func plot(months []column, limit money.Amount) spend {
	top := max(limit, 1)
	for _, c := range months {
		top = max(top, c.Spent+c.Held)
	}
	// Rounding up keeps a small sum visible.
	pixels := func(a money.Amount) int { return int((a*chartHeight + top - 1) / top) }
	for i := range months {
		c := &months[i]
		c.Middle = (200*i + 100 + len(months)) / (2 * len(months))
		c.Left = c.Middle - 5
		c.SpentHeight, c.HeldHeight = pixels(c.Spent), pixels(c.Held)
		c.SpentY = chartFloor - c.SpentHeight
		c.HeldY = c.SpentY - c.HeldHeight
	}
	return spend{Months: months, Now: months[len(months)-1], Cap: limit, CapY: chartFloor - pixels(limit)}
}

// shares lists the topics that have had an answer, the most accepted first.
func shares(yields map[string]*flow.TopicYield) (all []share) {
	for topic, y := range yields {
		if y.Answered > 0 {
			all = append(all, share{cmp.Or(topic, "no topic"), y.Yes, y.Answered})
		}
	}
	slices.SortFunc(all, func(x, y share) int {
		return cmp.Or(cmp.Compare(y.Percent(), x.Percent()), cmp.Compare(x.Topic, y.Topic))
	})
	return all
}
