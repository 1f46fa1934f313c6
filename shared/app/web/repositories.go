package web

import (
	"cmp"
	"context"
	"math"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
)

// shown returns a copy of the list of repositories that the page is about.
func (d *dashboardVisit) shown() []*record.Repo {
	return slices.DeleteFunc(slices.Clone(d.repos), func(r *record.Repo) bool { return d.repo != "" && r.ID != d.repo })
}

type repoRow struct {
	*record.Repo
	Label, URL   string
	Waiting, Due int
}

type repoList struct {
	paged[repoRow]
	Action, Search, All string
}

// repositoriesPanel lists those with the most waiting findings first.
func repositoriesPanel(ctx context.Context, d *dashboardVisit) (page, error) {
	findings, err := d.Env.DB.Findings(ctx, "", finding.Waiting)
	waiting := map[string]int{}
	for _, f := range findings {
		waiting[f.Repo]++
	}
	search := strings.TrimSpace(d.query("q"))
	repos := slices.DeleteFunc(slices.Clone(d.repos), func(r *record.Repo) bool {
		return !strings.Contains(strings.ToLower(r.Name+" "+r.ID), strings.ToLower(search))
	})
	slices.SortFunc(repos, func(x, y *record.Repo) int {
		return cmp.Or(cmp.Compare(waiting[y.ID], waiting[x.ID]), cmp.Compare(x.Name, y.Name), cmp.Compare(x.ID, y.ID))
	})
	rows := paginate(d, repos, func(r *record.Repo) repoRow {
		return repoRow{r, d.names[r.ID], d.to("", url.Values{"repo": {record.Tag(r.ID)}}), waiting[r.ID], len(coverage.Queue(r.Topics, d.now))}
	})
	return show("Repositories", "repositories.html", repoList{rows, d.token, search, d.to("", url.Values{"repo": {allRepos}})}), err
}

type topicRow struct {
	coverage.TopicDue
	Place, Standing, Period string
	Late                    bool
}

// topicsPanel lists the most overdue first.
func topicsPanel(_ context.Context, d *dashboardVisit) (page, error) {
	var rows []topicRow
	for _, repo := range d.shown() {
		for _, due := range repo.Topics {
			rows = append(rows, topicRow{TopicDue: due, Place: d.label(repo.ID)})
		}
	}
	lateness := func(row topicRow) time.Duration {
		if row.Done.IsZero() {
			return math.MaxInt64
		}
		return row.Overdue(d.now)
	}
	slices.SortStableFunc(rows, func(x, y topicRow) int {
		return cmp.Or(cmp.Compare(lateness(y), lateness(x)), cmp.Compare(y.Priority, x.Priority))
	})
	return show("Topics", "topics.html", paginate(d, rows, func(row topicRow) topicRow {
		row.Standing, row.Late, row.Period = dueText(row.TopicDue, d.now), row.Due(d.now), "every run"
		if row.Every > 0 {
			row.Period = "every " + strings.TrimPrefix(roughly(row.Every), "1 ")
		}
		return row
	})), nil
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
