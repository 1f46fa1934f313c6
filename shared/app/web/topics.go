package web

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/flow"
)

type topicRow struct {
	coverage.TopicDue
	Place, Standing, Period string
	Late, NeedsModel        bool
	Yield                   flow.TopicYield
	repo                    string
}

// topicsPanel lists each repository's topics in the order of their turns, with what each has cost and found.
func topicsPanel(ctx context.Context, d *dashboardVisit) (page, error) {
	var rows []topicRow
	for _, repo := range d.shown() {
		for _, due := range coverage.Order(repo.Topics) {
			rows = append(rows, topicRow{TopicDue: due, repo: repo.ID})
		}
	}
	shown := paginate(d, rows, d.describeTopic)
	yields := map[string]map[string]*flow.TopicYield{}
	for i, row := range shown.Items {
		if yields[row.repo] == nil {
			var err error
			if yields[row.repo], err = d.Env.TopicYields(ctx, row.repo); err != nil {
				return page{}, err
			}
		}
		shown.Items[i].Yield = *cmp.Or(yields[row.repo][row.Topic], &flow.TopicYield{})
	}
	// Work that has no turn, such as the review of changes or a one-off question, comes last.
	for _, name := range slices.Sorted(maps.Keys(yields[d.repo])) {
		if shown.Next == "" && !slices.ContainsFunc(rows, func(row topicRow) bool { return row.Topic == name }) {
			shown.Items = append(shown.Items, topicRow{TopicDue: coverage.TopicDue{Topic: cmp.Or(name, "no topic")}, Yield: *yields[d.repo][name]})
		}
	}
	return show("Topics", "topics.html", shown), nil
}

func (d *dashboardVisit) describeTopic(row topicRow) topicRow {
	row.Place, row.NeedsModel = d.label(row.repo), d.NoModel && row.Topic != topic.Drift
	row.Standing, row.Late, row.Period = dueText(row.TopicDue, d.now), row.Due(d.now), "every run"
	if row.Every > 0 {
		row.Period = "every " + strings.TrimPrefix(roughly(row.Interval()), "1 ")
	}
	return row
}

func dueText(t coverage.TopicDue, now time.Time) string {
	switch overdue := t.Overdue(now); {
	case t.Done.IsZero() && t.Read > 0:
		return "Partly read"
	case t.Done.IsZero():
		return "Not yet audited"
	case !t.Due(now):
		return "Due in " + roughly(-overdue)
	case t.Every == 0 || overdue < 24*time.Hour:
		return "Due now"
	default:
		return roughly(overdue) + " overdue"
	}
}
