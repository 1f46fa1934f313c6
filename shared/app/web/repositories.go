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
func (b *dashboardVisit) shown() []*record.Repo {
	return slices.DeleteFunc(slices.Clone(b.repos), func(r *record.Repo) bool { return b.repo != "" && r.ID != b.repo })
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
func repositoriesPanel(ctx context.Context, b *dashboardVisit) (page, error) {
	findings, err := b.Env.DB.Findings(ctx, "", finding.Waiting)
	waiting := map[string]int{}
	for _, f := range findings {
		waiting[f.Repo]++
	}
	search := strings.TrimSpace(b.query("q"))
	repos := slices.DeleteFunc(slices.Clone(b.repos), func(r *record.Repo) bool {
		return !strings.Contains(strings.ToLower(r.Name+" "+r.ID), strings.ToLower(search))
	})
	slices.SortFunc(repos, func(x, y *record.Repo) int {
		return cmp.Or(cmp.Compare(waiting[y.ID], waiting[x.ID]), cmp.Compare(x.Name, y.Name), cmp.Compare(x.ID, y.ID))
	})
	rows := paginate(b, repos, func(r *record.Repo) repoRow {
		return repoRow{r, b.names[r.ID], b.to("", url.Values{"repo": {record.Tag(r.ID)}}), waiting[r.ID], len(coverage.Queue(r.Topics, b.now))}
	})
	return show("Repositories", "repositories.html", repoList{rows, b.token, search, b.to("", url.Values{"repo": {allRepos}})}), err
}

type topicRow struct {
	coverage.TopicDue
	Place, Standing, Period string
	Late                    bool
}

// topicsPanel lists the most overdue first.
func topicsPanel(_ context.Context, b *dashboardVisit) (page, error) {
	var rows []topicRow
	for _, repo := range b.shown() {
		for _, turn := range repo.Topics {
			rows = append(rows, topicRow{TopicDue: turn, Place: b.label(repo.ID)})
		}
	}
	lateness := func(row topicRow) time.Duration {
		if row.Done.IsZero() {
			return math.MaxInt64
		}
		return row.Overdue(b.now)
	}
	slices.SortStableFunc(rows, func(x, y topicRow) int {
		return cmp.Or(cmp.Compare(lateness(y), lateness(x)), cmp.Compare(y.Priority, x.Priority))
	})
	return show("Topics", "topics.html", paginate(b, rows, func(row topicRow) topicRow {
		row.Standing, row.Late, row.Period = dueText(row.TopicDue, b.now), row.Due(b.now), "every run"
		if row.Every > 0 {
			row.Period = "every " + strings.TrimPrefix(roughly(row.Every), "1 ")
		}
		return row
	})), nil
}

func dueText(t coverage.TopicDue, now time.Time) string {
	switch overdue := t.Overdue(now); {
	case t.Done.IsZero() && t.Read > 0:
		return "Part way"
	case t.Done.IsZero():
		return "Not yet studied"
	case !t.Due(now):
		return "Due in " + roughly(-overdue)
	case t.Every == 0 || overdue < 24*time.Hour:
		return "Due now"
	default:
		return roughly(overdue) + " overdue"
	}
}
